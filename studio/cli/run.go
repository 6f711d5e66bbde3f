package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) runCommand() *cobra.Command {
	var req ingest.RunRequest
	cmd := &cobra.Command{
		Use:   "run [SOURCE]",
		Short: "Ingest what changed in the catalog, in data/, and in databases and buckets",
		Args:  cobra.MaximumNArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			req.Source, req.Secrets = strings.Join(args, ""), a.shellSecrets()
			report, err := ask(ctx, a, daemon.Run, req)
			if err != nil {
				return err
			}
			return a.showReport(report)
		}),
	}
	cmd.Flags().BoolVar(&req.Force, "force", false, "ingest even what has not changed, and copy tables with a cursor whole")
	cmd.Flags().StringVar(&req.Ontology, "ontology", "", "ontology of SOURCE, where two have a table of that name")
	return cmd
}

// showReport tells what an import or a run did, and fails if any part of it did.
func (a *app) showReport(report load.Report) error {
	// Under --json a failed command prints an error's fields, here beside the rest of the report.
	result := struct {
		load.Report   `json:",inline"`
		*engine.Error `json:",inline"`
	}{Report: report}
	if len(report.Failures) > 0 {
		result.Error = message.Terminal.Final(report.Failures[0].Error)
	}
	err := a.show(result, func() {
		for _, table := range report.Tables {
			a.showTableReport(table)
		}
		a.showDocumentReports(report.Documents)
		for _, name := range report.Removed {
			a.printf("%s: removed, as the catalog no longer declares it or its file is gone\n", name)
		}
		for _, loss := range report.Losses {
			for _, sentence := range loss.Sentences() {
				a.say("%s", message.Terminal.Say(sentence))
			}
		}
		for _, note := range report.Notes {
			a.say("%s", message.Terminal.Say(note))
		}
		for _, path := range report.Skipped {
			if source.IsSQLite(path) {
				a.say("Skipped %s: a database is imported by itself.", path)
			} else {
				a.say("Skipped %s: not a kind of file that Flash imports.", path)
			}
		}
		for _, failed := range report.Failures {
			a.sayError(failed.Name, failed.Error)
		}
		if report.DryRun {
			a.say("This was a dry run: nothing was changed.")
		}
	})
	if err == nil && len(report.Failures) > 0 {
		return errReported
	}
	return err
}

func (a *app) showTableReport(table ingest.TableReport) {
	if table.Unchanged {
		a.printf("%s: unchanged at version %s\n", table.Name, table.Version)
		return
	}
	size := count(table.Rows, "row")
	if table.Live {
		size = string(ingest.Live)
	}
	if table.Version != 0 { // a dry run makes none
		size += ", version " + table.Version.String()
	}
	a.printf("%s: %s, in ontology %s\n", table.Name, size, table.Ontology)
	a.printTable([]column{left("Column"), left("Type")},
		engine.Map(table.Columns, func(c ingest.ColumnReport) []string { return []string{c.Name, c.Type} }))
	if table.Rollups > 0 {
		a.printf("Read %s, and built %d of %s.\n", count(table.ReadFiles, "file"),
			table.BuiltRollups, count(table.Rollups, "rollup"))
	}
	for _, sentence := range slices.Concat(table.Decisions, table.Guesses.Sentences()) {
		a.printf("%s\n", message.Terminal.Say(sentence))
	}
	a.printf("\n")
}
