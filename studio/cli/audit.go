package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/audit"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) auditCommand() *cobra.Command {
	var req audit.Request
	var verify bool
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Show the latest entries of the audit log, or check its chain",
		Args:  cobra.NoArgs,
		RunE: does(func(ctx context.Context, _ []string) error {
			if verify {
				return a.verifyAudit(ctx)
			}
			if req.Limit < 1 {
				return usageError("--limit must be at least 1")
			}
			lines, err := ask(ctx, a, daemon.ReadAudit, audit.Request{User: req.User, Limit: req.Limit + 1})
			if err != nil {
				return err
			}
			list := wholeList(lines[max(0, len(lines)-req.Limit):])
			list.HasMore = len(lines) > req.Limit
			return a.show(list, func() {
				columns := []column{
					right("Seq"), left("Time (UTC)"), left("User"), left("Action"), left("Outcome"), left("Subject"),
				}
				a.printTable(columns, engine.Map(list.Items, auditRow))
				if list.HasMore {
					a.say("There are earlier entries; raise --limit to see them.")
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&verify, "verify", false, "check that no entry was altered or removed")
	cmd.Flags().StringVar(&req.User, "user", "", "only this user's entries")
	cmd.Flags().IntVar(&req.Limit, "limit", 100, "how many entries; --json adds their queries")
	return cmd
}

func auditRow(line audit.Line) []string {
	who := "(operator)"
	if line.UserID != 0 {
		who = cmp.Or(line.User, "(user "+line.UserID.String()+")")
	} else if line.ErrorCode != "" {
		who = ""
	}
	return []string{
		line.Seq.String(), line.Time.Format(time.DateTime), who,
		line.Action, cmp.Or(line.ErrorCode, "ok"), line.Subject,
	}
}

func (a *app) verifyAudit(ctx context.Context) error {
	check, err := ask(ctx, a, daemon.VerifyAudit, daemon.None{})
	if err != nil {
		return err
	}
	return a.show(check, func() {
		a.printf("The chain is whole: %s, ending in %s\n", count(check.Entries, "entry"), cmp.Or(check.Head, "nothing"))
		if pruned := check.Checkpoint.Seq; pruned > 0 {
			a.printf("Entries up to %s were pruned behind a signed checkpoint.\n", pruned)
		}
	})
}
