package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) filesCommand() *cobra.Command {
	var req ingest.TableRequest
	cmd := &cobra.Command{
		Use:   "files TABLE",
		Short: "Show a table's files, and how each is read",
		Long: "Lists each file with the options that it was given and what was found in it.\n" +
			"To correct one, import its path again with --name TABLE and the right flags.",
		Args: cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			req.Name = args[0]
			files, err := ask(ctx, a, daemon.Files, req)
			if err != nil {
				return err
			}
			return a.show(files, func() {
				columns := []column{left("File"), right("Rows"), left("Given"), left("Found")}
				a.printTable(columns, engine.Map(files, fileRow))
			})
		}),
	}
	cmd.Flags().StringVar(&req.Ontology, "ontology", "", "ontology of TABLE, where two have one of that name")
	return cmd
}

func fileRow(file ingest.FileStatus) []string {
	rows := ""
	if file.Rows != nil {
		rows = strconv.FormatInt(*file.Rows, 10)
	}
	given, found := file.Settings()
	return []string{file.File, rows, strings.Join(given, ", "), strings.Join(found, ", ")}
}
