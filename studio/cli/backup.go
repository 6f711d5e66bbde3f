package cli

import (
	"context"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace/backup"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Save the whole workspace, while it runs, as one .tar.gz file",
		Long: "Saves the settings, the catalog, data/ and the state. " +
			"The file holds every row and the signing key, so guard it as you do the workspace.",
		Args: cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			summary, err := ask(ctx, a, daemon.Backup, absolute(args[0]))
			if err != nil {
				return err
			}
			for _, note := range summary.Notes {
				a.say("%s", message.Terminal.Say(note))
			}
			return a.show(summary, func() {
				a.printf("Saved %s of %s to %s.\n", count(summary.Files, "file"),
					humanize.IBytes(uint64(summary.Bytes)), summary.File)
			})
		}),
	}
}

func (a *app) restoreCommand() *cobra.Command {
	var options backup.RestoreOptions
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Make a workspace from a backup",
		Long: "Makes the workspace at -w from a backup. " +
			"Plans that were open are expired, and browsers must sign in again.",
		Args: cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			done, err := daemon.Restore(ctx, args[0], a.root(), options)
			if err != nil {
				return err
			}
			if done.ActiveGrants > 0 {
				a.say("Grants that work again: %d, with any that were revoked since the backup. "+
					"Check `flash grant list`, or restore with --revoke-grants.", done.ActiveGrants)
			}
			return a.show(done, func() {
				a.printf("Restored %s as of %s. Expired %s and revoked %s.\n", a.root(),
					done.CreatedAt.Format(time.RFC3339), count(done.ExpiredPlans, "open plan"),
					count(done.RevokedGrants, "Grant"))
				if done.MovedTo != "" {
					a.printf("What was there before is in %s.\n", done.MovedTo)
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&options.RevokeGrants, "revoke-grants", false,
		"revoke every Grant, since those revoked after the backup would work again")
	cmd.Flags().BoolVar(&options.Replace, "replace", false, "move an existing workspace aside, into a folder within it")
	return cmd
}
