package cli

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) doctorCommand() *cobra.Command {
	var repair bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check every stored file, and with --repair build again what can be",
		Long: "Reads the state file, the audit chain, the tables' files and the passage index against their " +
			"checksums. It exits with 1 while anything is damaged.",
		Args: cobra.NoArgs,
		RunE: does(func(ctx context.Context, _ []string) error {
			checkup, err := a.checkUp(ctx, repair)
			if err == nil {
				err = a.show(checkup, func() { a.printCheckup(checkup) })
			}
			if err == nil && !checkup.OK {
				return errReported
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&repair, "repair", false,
		"build damaged tables, documents and the index again from their sources")
	return cmd
}

func (a *app) checkUp(ctx context.Context, repair bool) (checkup workspace.Checkup, err error) {
	var mended error
	if repair {
		if mended, err = daemon.MendHeader(a.root()); err != nil {
			return checkup, err
		}
	}
	checkup, err = ask(ctx, a, daemon.Doctor, repair)
	if mended != nil {
		checkup.Findings = slices.Insert(checkup.Findings, 0, workspace.Finding{
			Kind: workspace.DamagedState, Name: store.StateFile, Problem: message.Candid(mended), Repaired: true,
		})
	}
	return checkup, err
}

func (a *app) printCheckup(checkup workspace.Checkup) {
	for _, found := range checkup.Findings {
		problem := message.Terminal.Error(found.Problem)
		if found.Repaired {
			a.printf("Repaired: %s\n", problem.Message)
			if found.RowsBefore != nil {
				a.printf("  Its source has changed: the table had %s, and now has %d.\n",
					count(int(*found.RowsBefore), "row"), *found.RowsAfter)
			}
			continue
		}
		a.printf("Damaged: %s\n", problem.Message)
		if found.RepairError != nil {
			problem = message.Terminal.Error(found.RepairError)
			a.printf("  Not repaired: %s\n", problem.Message)
		}
		if problem.Remediation != "" {
			a.printf("  %s\n", problem.Remediation)
		}
	}
	if checkup.OK {
		a.printf("The state file, the audit chain, the index and %s are whole.\n",
			count(checkup.TableFiles, "table file"))
	}
}

func (a *app) compactCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "compact",
		Short: "Delete what is past its retention, and give the freed space back to the disk",
		Long:  "Queries go on meanwhile, and changes wait. It needs room for a copy of what state/flash.db holds.",
		Args:  cobra.NoArgs,
		RunE: does(func(ctx context.Context, _ []string) error {
			done, err := ask(ctx, a, daemon.Compact, daemon.None{})
			if err != nil {
				return err
			}
			return a.show(done, func() {
				a.printf("state/ took %s, and now takes %s.\n",
					humanize.IBytes(uint64(done.BytesBefore)), humanize.IBytes(uint64(done.BytesAfter)))
			})
		}),
	}
}
