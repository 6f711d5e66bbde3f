package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/audit"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) auditCommand() *cobra.Command {
	var req audit.Request
	var verify bool
	var output string
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Search or export the audit log, or check its chain",
		Example: `  flash audit --user ana --table sales --since 2026-03-01
  flash audit --search "select sum(amount) from sales"
  flash audit --since 2026-03-01 --until 2026-03-31 --output march.csv`,
		Args: cobra.NoArgs,
		RunE: does(func(ctx context.Context, _ []string) error {
			if verify {
				return a.verifyAudit(ctx)
			}
			if output != "" {
				return a.exportAudit(ctx, req.Filter, output)
			}
			if req.Limit < 1 {
				return usageError("--limit must be at least 1")
			}
			lines, err := ask(ctx, a, daemon.ReadAudit, audit.Request{Filter: req.Filter, Limit: req.Limit + 1})
			if err != nil {
				return err
			}
			list := wholeList(lines[max(0, len(lines)-req.Limit):])
			list.HasMore = len(lines) > req.Limit
			return a.show(list, func() {
				if len(list.Items) == 0 {
					a.say("No entry matches.")
					return
				}
				columns := []column{
					right("Seq"), left("Time (UTC)"), left("User"), left("Client"),
					left("Action"), left("Outcome"), left("Subject"),
				}
				a.printTable(columns, engine.Map(list.Items, auditRow))
				if list.HasMore {
					a.say("There are earlier entries; raise --limit to see them.")
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&verify, "verify", false, "check that no entry was altered or removed")
	flags := cmd.Flags()
	flags.StringVar(&req.User, "user", "", "only this user's entries, even if they were removed")
	flags.StringVar(&req.Client, "client", "", "only those made through this client, token or Grant")
	flags.StringVar(&req.Table, "table", "", "only reads and changes of this table, and rules on it")
	flags.StringVar(&req.Since, "since", "", "only from this `DATE` or time, in UTC")
	flags.StringVar(&req.Until, "until", "", "only through this `DATE` or time, in UTC")
	flags.StringVar(&req.Text, "search", "", "only this query, in any spelling, or else entries with all these words")
	flags.IntVar(&req.Limit, "limit", 100, "how many entries; --json adds their queries")
	flags.StringVarP(&output, "output", "o", "", "write every entry that matches to a .csv or .jsonl `FILE`")
	cmd.MarkFlagsMutuallyExclusive("output", "limit")
	cmd.MarkFlagsMutuallyExclusive("output", "verify")
	return cmd
}

func auditRow(line audit.Line) []string {
	subject := line.Subject
	if line.Query != nil && len(line.Query.Tables) > 0 {
		subject += ": " + strings.Join(line.Query.Tables, ", ")
	}
	return []string{
		line.Seq.String(), line.Time.Format(time.DateTime), whoActed(line), cmp.Or(line.GrantName, line.Client),
		line.Action, cmp.Or(line.ErrorCode, "ok"), subject,
	}
}

func whoActed(line audit.Line) string {
	name := cmp.Or(line.User, "user "+line.UserID.String())
	switch {
	case line.Actor == audit.ByVisitor && line.UserID != 0:
		return "(visitor, as " + name + ")"
	case line.Actor != audit.ByUser:
		return "(" + string(line.Actor) + ")"
	case line.UserRemoved:
		return name + " (removed)"
	}
	return name
}

func (a *app) exportAudit(ctx context.Context, filter audit.Filter, output string) error {
	format := audit.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(output), ".")))
	if format != audit.CSV && format != audit.JSONLines {
		return usageError("--output must end in .csv or .jsonl")
	}
	req := daemon.AuditExport{Export: audit.Export{Filter: filter, Format: format}, Output: absolute(output)}
	exported, err := ask(ctx, a, daemon.ExportAudit, req)
	if err != nil {
		return err
	}
	return a.show(exported, func() { a.say("Wrote %s to %s.", count(exported.Entries, "entry"), output) })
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
