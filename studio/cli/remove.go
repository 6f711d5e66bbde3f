package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) removeCommand() *cobra.Command {
	var req load.RemoveRequest
	var file ingest.FileRequest
	var cmd *cobra.Command
	// An empty --file, as from an unset variable, must not remove the whole table.
	isPartial := func() bool { return cmd.Flags().Changed("file") || cmd.Flags().Changed("sheet") }
	cmd = &cobra.Command{
		Use:   "remove NAME",
		Short: "Remove a table, one of its files, or a document; the files stay in data/",
		Args:  cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			req.Name = args[0]
			if isPartial() {
				file.TableRequest = ingest.TableRequest{Name: req.Name, Ontology: req.Ontology}
				return a.removeFile(ctx, file)
			}
			removal, err := ask(ctx, a, daemon.Remove, req)
			if err != nil {
				return err
			}
			return a.show(removal, func() {
				if len(removal.KeptFiles) == 0 {
					a.say("Removed %s from %s.", removal.Name, removal.Ontology)
					return
				}
				a.say("Removed %s from %s. Left in place: %s.", removal.Name,
					removal.Ontology, strings.Join(removal.KeptFiles, ", "))
			})
		}),
	}
	cmd.Flags().StringVar(&req.Ontology, "ontology", "", "ontology of NAME, where two have one of that name")
	cmd.Flags().StringVar(&req.KnowledgeBase, "knowledge-base", "", "knowledge base of the document NAME")
	cmd.Flags().BoolVar(&req.Cascade, "cascade", false,
		"also remove the processors, metrics, filters, views and tiles that need a table")
	cmd.Flags().StringVar(&file.File, "file", "", "take only this file's rows out of the table")
	cmd.Flags().StringVar(&file.Sheet, "sheet", "", "take out only this sheet of --file")
	cmd.MarkFlagsMutuallyExclusive("file", "cascade")
	cmd.MarkFlagsMutuallyExclusive("file", "knowledge-base")
	return cmd
}

func (a *app) removeFile(ctx context.Context, req ingest.FileRequest) error {
	if req.File == "" {
		return usageError("--file needs the name of one of the table's files")
	}
	req.File = asTheOwnerKnows(req.File)
	report, err := ask(ctx, a, daemon.RemoveFile, req)
	if err != nil {
		return err
	}
	return a.showReport(load.Report{Report: report})
}

// asTheOwnerKnows makes a path that starts at the working folder absolute. Any other may be the end of a longer one.
func asTheOwnerKnows(file string) string {
	if strings.HasPrefix(file, "./") || strings.HasPrefix(file, "../") {
		return absolute(file)
	}
	return file
}
