package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) undoCommand() *cobra.Command {
	var req ingest.TableRequest
	cmd := &cobra.Command{
		Use:   "undo TABLE",
		Short: "Give a table the rows and files that it had before its last change",
		Long: "Goes back to the version before the last import, removal or run that changed the table, while that\n" +
			"version is retained. Another undo goes back further.",
		Args: cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			req.Name = args[0]
			report, err := ask(ctx, a, daemon.Undo, req)
			if err != nil {
				return err
			}
			return a.showReport(load.Report{Report: report})
		}),
	}
	cmd.Flags().StringVar(&req.Ontology, "ontology", "", "ontology of TABLE, where two have one of that name")
	return cmd
}
