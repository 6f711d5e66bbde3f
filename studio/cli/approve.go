package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/studio/daemon"
)

// A signature is the flags of a command that a person signs with their password.
type signature struct {
	user, password string
	fromStdin      bool
}

func (s *signature) addFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&s.user, "user", "", "who decides")
	_ = cmd.MarkFlagRequired("user") // the flag exists
	passwordFlag(cmd, &s.fromStdin)
	return cmd
}

// askSigned runs an Op in the signer's name, reading their password the first time.
func askSigned[Req, Res any](
	ctx context.Context, a *app, s *signature, op daemon.Op[daemon.Signed[Req], Res], req Req,
) (result Res, err error) {
	if s.password == "" {
		s.password, err = a.readPassword(s.fromStdin, "Password of "+printable(s.user)+": ")
		if err != nil {
			return result, err
		}
	}
	return ask(ctx, a, op, daemon.Signed[Req]{User: s.user, Password: s.password, Request: req})
}

// A decision is a command in which a person reads something and then answers.
type decision[T any] struct {
	// question is asked at a terminal before deciding, unless it is empty.
	question, done string
	review         daemon.Op[daemon.Signed[string], T]
	print          func(T)
	decide         func() (T, error)
}

func (d *decision[T]) run(ctx context.Context, a *app, signer *signature, id string) error {
	asksFirst := d.question != "" && !signer.fromStdin && !a.json
	if asksFirst {
		subject, err := askSigned(ctx, a, signer, d.review, id)
		if err != nil {
			return err
		}
		d.print(subject)
		_, _ = fmt.Fprint(a.stderr, "\n"+d.question+" [y/N] ")
		answer, _ := bufio.NewReader(a.stdin).ReadString('\n')
		if !strings.HasPrefix(strings.ToLower(answer), "y") {
			return message.Error(engine.CodeCancelled, "cli/nothing_decided")
		}
	}
	subject, err := d.decide()
	if err != nil {
		return err
	}
	return a.show(subject, func() {
		if !asksFirst {
			d.print(subject)
		}
		a.say("%s", d.done)
	})
}

func (a *app) approveCommand() *cobra.Command {
	return a.decideCommand("approve", "Approve an agent's plan, after reading it", true)
}

func (a *app) rejectCommand() *cobra.Command {
	return a.decideCommand("reject", "Reject an agent's plan", false)
}

func (a *app) decideCommand(name, short string, approve bool) *cobra.Command {
	var signer signature
	verdict := approval.Verdict{Approve: approve}
	cmd := &cobra.Command{Use: name + " PLAN_ID", Short: short, Args: cobra.ExactArgs(1)}
	cmd.RunE = does(func(ctx context.Context, args []string) error {
		verdict.ID = args[0]
		d := decision[approval.Review]{done: "Rejected.", review: daemon.ReviewPlan, print: a.printPlan}
		d.decide = func() (approval.Review, error) {
			review, err := askSigned(ctx, a, &signer, daemon.Decide, verdict)
			if review.Status == approval.Applied {
				d.done = "Approved and applied."
			}
			return review, cmp.Or(err, conflictOf(review))
		}
		if approve {
			d.question, d.done = "Approve this?", "Approved. Nothing changes until the agent applies the plan."
		}
		return d.run(ctx, a, &signer, verdict.ID)
	})
	cmd.Flags().StringVar(&verdict.Reason, "reason", "", "a note that the agent can read")
	return signer.addFlags(cmd)
}

func conflictOf(review approval.Review) error {
	if review.Conflict == nil {
		return nil
	}
	return review.Conflict
}

func (a *app) printPlan(review approval.Review) {
	summary := review.Summary
	way, speaker := "through "+printable(review.Client), "The agent"
	if review.Personal {
		way, speaker = "in person", review.Requester
	}
	a.printf("%s\nAsked by  %s, %s\nHash      %s\nStatus    %s\nExpires   %s\n",
		printable(message.Terminal.Say(review.AsPhrase())), review.Requester, way,
		review.Hash, review.Status, review.ExpiresAt.Format(time.RFC3339))
	if obstacle := cmp.Or(review.Conflict, review.HeldUp); obstacle != nil {
		a.printf("Because   %s\n", printable(message.Terminal.Error(obstacle).Message))
	}
	if summary.Note != "" {
		a.printf("%s says: %s\n", speaker, printable(summary.Note))
	}
	a.printSide("Before", summary.Before)
	a.printSide("After", summary.After)
	for _, preview := range summary.Previews {
		a.printf("\n%s, as %s could see it at %s:\n",
			printable(preview.Title), review.Requester, review.CreatedAt.Format(time.RFC3339))
		a.printRows(preview.Result)
	}
}

// printSide prints one side of a plan's change, if it has that side.
func (a *app) printSide(title string, data []byte) {
	side := jsontext.Value(data).Clone()
	if side.Format(jsontext.WithIndent("  ")) == nil {
		a.printf("\n%s:\n%s\n", title, side)
	}
}

var publishModes = map[string]approval.Mode{"": "", "human": approval.HumanRequired, "auto": approval.PolicyAuto}

func (a *app) policyCommand() *cobra.Command {
	var publish string
	cmd := &cobra.Command{
		Use:   "policy ONTOLOGY",
		Short: "Show or set whether a person must approve what agents publish",
		Args:  cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			mode, known := publishModes[strings.ToLower(publish)]
			if !known {
				return usageError("--publish is human or auto")
			}
			policy, err := ask(ctx, a, daemon.SetPolicy, approval.Policy{Ontology: args[0], Mode: mode})
			if err != nil {
				return err
			}
			return a.show(policy, func() { a.printf("%s: %s\n", policy.Ontology, policy.Mode) })
		}),
	}
	cmd.Flags().StringVar(&publish, "publish", "", "human, or auto to let authors' plans through unread")
	offer(cmd, "publish", "human", "auto")
	return cmd
}
