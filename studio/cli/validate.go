package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) validateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "validate",
		Short: "Check the settings and the catalog",
		Args:  cobra.NoArgs,
		RunE: does(func(ctx context.Context, _ []string) error {
			// A running owner read its settings when it started, so the file is checked here.
			if _, err := daemon.LoadSettings(a.root()); err != nil {
				return err
			}
			summary, err := ask(ctx, a, daemon.Validate, daemon.None{})
			if err != nil {
				return err
			}
			return a.show(summary, func() {
				for _, warning := range summary.Warnings {
					a.say("Warning: %s:%d: %s", warning.File, warning.Line, message.Terminal.Say(warning.Message))
				}
				a.printf("The catalog is valid: %s, %s.\n",
					count(summary.Ontologies, "ontology"), count(summary.Sources, "source"))
			})
		}),
	}
}
