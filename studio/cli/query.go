package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) queryCommand() *cobra.Command {
	var req daemon.QueryRequest
	var output string
	cmd := &cobra.Command{
		Use:   "query SQL",
		Short: "Run a read-only query as a user",
		Long: "Runs one Doris SELECT as the dfc_table tool does, except that * stands for the columns that the user\n" +
			"may see. Give - to read it from standard input, and put -- before a query that starts with a comment.",
		Args: cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			req.SQL = args[0]
			if req.SQL == "-" {
				text, err := io.ReadAll(io.LimitReader(a.stdin, sql.MaxQueryBytes+1))
				if err != nil {
					return fmt.Errorf("read the query from stdin: %w", err)
				}
				req.SQL = string(text)
			}
			if output != "" {
				return a.export(ctx, req, output)
			}
			result, err := ask(ctx, a, daemon.Query, req)
			if err != nil {
				return err
			}
			return a.show(result, func() {
				a.printRows(result)
				a.say("%s; receipt %s", count(result.RowCount, "row"), result.Receipt.ID)
			})
		}),
	}
	actorFlags(cmd, &req.Actor)
	cmd.Flags().IntVar(&req.MaxRows, "max-rows", query.DefaultMaxRows, "most rows to show, up to 200")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the whole answer to a .csv, .xlsx or .parquet `FILE`")
	cmd.MarkFlagsMutuallyExclusive("max-rows", "output")
	return cmd
}

func actorFlags(cmd *cobra.Command, actor *daemon.Actor) {
	cmd.Flags().StringVar(&actor.User, "user", access.AdminName, "user whose permissions apply")
	cmd.Flags().StringVar(&actor.Ontology, "ontology", "", "ontology to use, where there are several")
}

func (a *app) export(ctx context.Context, req daemon.QueryRequest, output string) error {
	format := query.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(output), ".")))
	if format != query.CSV && format != query.XLSX && format != query.Parquet {
		return usageError("--output must end in .csv, .xlsx or .parquet")
	}
	exported, err := ask(ctx, a, daemon.Export, daemon.ExportRequest{
		QueryRequest: req, Output: absolute(output), Format: format,
	})
	if err != nil {
		return err
	}
	return a.show(exported, func() {
		a.sayWarnings(exported.Warnings)
		a.say("Wrote %s to %s.", count(exported.Rows, "row"), output)
	})
}
