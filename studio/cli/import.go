package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) importCommand() *cobra.Command {
	var req load.ImportRequest
	var connect ingest.ConnectRequest
	var types []string
	var footerRows int
	var kind string
	cmd := &cobra.Command{
		Use:   "import PATH... | URL",
		Short: "Copy files, folders, a database or a bucket into the workspace",
		Long: "Copies each file into data/, declares it in the catalog and ingests it. " +
			"A table is named by its file's " +
			"stem,\nand a document by its path within the imported folder, less the extension.\n" +
			"With --name, a folder of like files is one table, and - reads stdin.\n" +
			"The same path again is a new version. Rows count from 1, blank ones included.\n\n" +
			"A SQLite file, postgres://USER@HOST:PORT/DB or mysql://USER@HOST:PORT/DB is copied with its tables,\n" +
			"keys and comments. s3://BUCKET/PREFIX is copied like a folder. `flash run` copies either again.",
		Args: cobra.MinimumNArgs(1),
	}
	cmd.RunE = does(func(ctx context.Context, paths []string) (err error) {
		req.Options.Types, err = parseTypeFlags(types)
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("footer-rows") {
			req.Options.FooterRows = &footerRows
		}
		req.File = asTheOwnerKnows(req.File)
		switch isRemote := slices.ContainsFunc(paths, isConnection); {
		case isRemote && len(paths) > 1:
			return usageError("a database or a bucket is imported by itself")
		case isRemote:
			return a.importConnection(ctx, cmd.Flags(), connect, req, paths[0])
		}
		if err := refuseFlags(cmd.Flags(), "files", databaseFlags, bucketFlags, connectionFlags); err != nil {
			return err
		}
		switch {
		case cmd.Flags().Changed("file") && (req.File == "" || !req.Replace):
			return usageError("--file names the one file of the table that --replace is to replace")
		case slices.Contains(paths, "-"):
			return a.importStdin(ctx, req, paths, kind)
		case cmd.Flags().Changed("kind"):
			return usageError("--kind is for stdin; a file's extension tells its kind")
		}
		req.Paths = engine.Map(paths, absolute)
		report, err := a.importFiles(ctx, req)
		if err != nil {
			return err
		}
		return a.showReport(report)
	})
	flags := cmd.Flags()
	flags.StringVar(&req.Ontology, "ontology", "", "ontology to import into; a missing one is created")
	flags.StringVar(&req.KnowledgeBase, "knowledge-base", "",
		"knowledge base for the documents (default \"documents\"); a missing one is created")
	flags.StringVar(&req.Name, "name", "", "name to use instead of the file's stem")
	flags.BoolVar(&req.Replace, "replace", false, "if the name is taken, use this file instead")
	flags.BoolVar(&req.Append, "append", false, "if the name is taken, add this file's rows")
	flags.StringVar(&req.File, "file", "", "with --replace, replace only this one of the table's files")
	flags.BoolVar(&req.DryRun, "dry-run", false, "read the files and tell what would change, but change nothing")
	flags.BoolVar(&req.AllSheets, "all-sheets", false, "make a table of each sheet or, with --name, one of them all")
	flags.StringVar(&kind, "kind", "csv", "what stdin holds, as an extension such as jsonl, parquet or csv.gz")
	flags.StringVar(&req.Options.Encoding, "encoding", "",
		"text encoding, such as gbk or windows-1252 (default UTF-8, or what a BOM says)")
	flags.StringVar(&req.Options.Delimiter, "delimiter", "", "character between values, or the word tab")
	flags.StringVar(&req.Options.Decimal, "decimal", "", "decimal mark: . or ,")
	flags.StringVar(&req.Options.DateOrder, "date-order", "", "order of dates such as 01/02/2024: dmy, mdy or ymd")
	offer(cmd, "date-order", "dmy", "mdy", "ymd")
	flags.IntVar(&req.Options.HeaderRow, "header-row", 0, "row that holds the column names")
	flags.IntVar(&req.Options.FirstRow, "first-row", 0, "first row of data")
	flags.IntVar(&footerRows, "footer-rows", 0, "rows at the end that are not data")
	flags.StringVar(&req.Options.Sheet, "sheet", "",
		"worksheet to read, by name, place or pattern; or the key of a JSON document's list of records")
	flags.StringVar(&req.Options.Member, "member", "", "file to read in a zip archive, or a pattern for several")
	flags.BoolVar(&req.Options.PadRows, "pad-rows", false, "take a short row to lack its last values")
	flags.StringVar(&req.Options.Escape, "escape", "", "how a quote is written within a value: double or backslash")
	offer(cmd, "escape", "double", "backslash")
	flags.BoolVar(&req.Options.OtherColumns, "other-columns", false,
		"append a file though it both lacks columns of the table and has others")
	flags.StringArrayVar(&types, "type", nil, "fix a column's type, as `COL=TYPE`; may be repeated")
	addConnectionFlags(flags, &connect)
	cmd.MarkFlagsMutuallyExclusive("replace", "append")
	cmd.MarkFlagsMutuallyExclusive("sheet", "all-sheets")
	return cmd
}

func parseTypeFlags(flags []string) (map[string]string, error) {
	types := map[string]string{}
	for _, flag := range flags {
		at := strings.LastIndex(flag, "=")
		if at < 1 {
			return nil, usageError(fmt.Sprintf("--type %q is not COL=TYPE", flag))
		}
		types[strings.TrimSpace(flag[:at])] = strings.TrimSpace(flag[at+1:])
	}
	return types, nil
}

func (a *app) importFiles(ctx context.Context, req load.ImportRequest) (report load.Report, err error) {
	if !workspace.Exists(a.root()) && !req.DryRun {
		// A mistyped path should not leave a workspace behind.
		for _, path := range req.Paths {
			if _, err := os.Stat(path); err != nil {
				return report, err
			}
		}
		if err := a.createWorkspace(); err != nil {
			return report, err
		}
		a.say("Created a workspace at %s.", a.root())
	}
	return ask(ctx, a, daemon.Import, req)
}
