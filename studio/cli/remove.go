package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) removeCommand() *cobra.Command {
	var req load.RemoveRequest
	cmd := &cobra.Command{
		Use:   "remove NAME",
		Short: "Remove a table or a document; its files stay in data/",
		Args:  cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			req.Name = args[0]
			removal, err := ask(ctx, a, daemon.Remove, req)
			if err != nil {
				return err
			}
			return a.show(removal, func() {
				a.say("Removed %s from %s. Left in place: %s.", removal.Name,
					removal.Ontology, strings.Join(removal.KeptFiles, ", "))
			})
		}),
	}
	cmd.Flags().StringVar(&req.Ontology, "ontology", "", "ontology of NAME, where two have one of that name")
	cmd.Flags().StringVar(&req.KnowledgeBase, "knowledge-base", "", "knowledge base of the document NAME")
	cmd.Flags().BoolVar(&req.Cascade, "cascade", false,
		"also remove the processors, metrics, filters, views and tiles that need a table")
	return cmd
}
