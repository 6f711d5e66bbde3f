package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/studio/daemon"
)

// savedCommand returns a command that runs an Op as a user. fill puts its arguments into the request.
func savedCommand[Res any](
	a *app, use, short string, op daemon.Op[daemon.SavedRequest, Res],
	fill func(req *daemon.SavedRequest, args []string) error, show func(Res) error,
) *cobra.Command {
	var req daemon.SavedRequest
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(strings.Count(use, " "))}
	cmd.RunE = does(func(ctx context.Context, args []string) error {
		if err := fill(&req, args); err != nil {
			return err
		}
		result, err := ask(ctx, a, op, req)
		if err != nil {
			return err
		}
		return show(result)
	})
	actorFlags(cmd, &req.Actor)
	return cmd
}

// idAndText takes as many of the two as there are arguments.
func idAndText(req *daemon.SavedRequest, args []string) error {
	args = append(args, "", "")
	req.ID, req.Text = args[0], args[1]
	return nil
}

func titleAndQuestion(req *daemon.SavedRequest, args []string) error {
	req.Text, req.Question = args[0], args[1]
	return nil
}

func (a *app) savedCommands() *cobra.Command {
	return group("saved", "Keep, share, rename and remove a user's answers and reports",
		savedCommand(a, "list", "List those that the user keeps or was given",
			daemon.ListSaved, idAndText, a.showSaved),
		savedCommand(a, "add TITLE QUESTION", "Save the query that answers a question",
			daemon.SaveAnswer, titleAndQuestion, a.tellSaved("Saved")),
		savedCommand(a, "show ID", "Run an answer or open a report, under the user's own rules",
			daemon.OpenSaved, idAndText, a.showOpened),
		a.shareCommand(),
		savedCommand(a, "rename ID TITLE", "Give one another title",
			daemon.RenameSaved, idAndText, a.tellSaved("Renamed")),
		savedCommand(a, "remove ID", "Delete one, for everyone", daemon.RemoveSaved, idAndText, a.tellSaved("Removed")),
	)
}

func (a *app) shareCommand() *cobra.Command {
	var audience analysis.Audience
	var nobody bool
	fill := func(req *daemon.SavedRequest, args []string) error {
		if audience.IsZero() != nobody {
			return usageError("give --with, --group or --everyone, or else --nobody")
		}
		req.ID, req.Audience = args[0], audience
		return nil
	}
	cmd := savedCommand(a, "share ID", "Say who else can run one, in place of those before", daemon.ShareSaved, fill,
		func(saved analysis.Saved) error {
			return a.show(saved, func() {
				a.say("%q is shared with %s.", saved.Title, saved.SharedWith)
				a.sayWarnings(saved.Warnings)
			})
		})
	cmd.Flags().StringSliceVar(&audience.Users, "with", nil, "these `USERS`")
	cmd.Flags().StringArrayVar(&audience.Groups, "group", nil, "the members of this group; may be repeated")
	cmd.Flags().BoolVar(&audience.Everyone, "everyone", false, "all who can read the ontology")
	cmd.Flags().BoolVar(&nobody, "nobody", false, "stop sharing it")
	return cmd
}

func (a *app) tellSaved(done string) func(analysis.Saved) error {
	return func(saved analysis.Saved) error {
		return a.show(saved, func() { a.say("%s the %s %s.", done, saved.Kind, saved.ID) })
	}
}

func (a *app) showSaved(list []analysis.Saved) error {
	return a.show(wholeList(list), func() {
		columns := []column{left("Id"), left("Kind"), left("Title"), left("Owner"), left("Shared with"), left("Made")}
		a.printTable(columns, engine.Map(list, func(saved analysis.Saved) []string {
			title, audience := saved.Title, ""
			if saved.Withheld {
				title = "(withheld)"
			}
			if saved.IsOwn {
				audience = saved.SharedWith.String()
			}
			return []string{saved.ID, saved.Kind, title, saved.Owner, audience, saved.CreatedAt.Format(time.DateTime)}
		}))
	})
}

func (a *app) showOpened(opened daemon.Opened) error {
	if report := opened.Report; report != nil {
		return a.show(report, func() {
			a.printf("%s\n\n", printable(report.Title))
			a.printAnalysis(analysis.Result{Status: report.Status, Findings: report.Findings})
		})
	}
	return a.show(opened.Answer, func() {
		a.printf("%s\n", printable(opened.Answer.Title))
		a.say("Read as: %s", printable(opened.Answer.ReadAs))
		a.printRows(opened.Answer.Result)
	})
}

func (a *app) retireCommand() *cobra.Command {
	var reason string
	fill := func(req *daemon.SavedRequest, args []string) error {
		req.ID, req.Text = args[0], reason
		return nil
	}
	cmd := savedCommand(a, "retire ARTIFACT", "Plan to take a published dashboard, answer or model out of use",
		daemon.Retire, fill, func(status artifact.Status) error {
			return a.show(status, func() {
				a.printf("%s\n", status.ID)
				if status.Status == approval.Applied {
					a.say("Retired.")
				} else {
					a.say("It is retired once an admin runs `flash approve %s --user NAME`.", status.ID)
				}
			})
		})
	cmd.Flags().StringVar(&reason, "reason", "", "a note for the approver")
	return cmd
}
