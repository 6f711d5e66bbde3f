package ingest

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/meaning/guess"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// An ImportRequest asks to copy files into the workspace, declare them and ingest them.
type ImportRequest struct {
	// Paths are absolute paths of files or folders.
	Paths    []string `json:"paths"`
	Ontology string   `json:"ontology,omitempty"`
	// Name also makes one table of all the files in a folder, or of all the sheets of a workbook.
	Name string `json:"name,omitempty"`
	// Replace or Append says what another file does to a table whose name is taken.
	Replace bool `json:"replace,omitzero"`
	Append  bool `json:"append,omitzero"`
	// File limits Replace to one of the table's files.
	File      string `json:"file,omitempty"`
	AllSheets bool   `json:"allSheets,omitzero"`
	// DryRun reads the files and tells what would come of them, and changes nothing.
	DryRun  bool                `json:"dryRun,omitzero"`
	Options catalog.ReadOptions `json:"options"`
}

// IsOneFolder reports whether the request is for one table made of one folder's files.
func (req ImportRequest) IsOneFolder() bool {
	if req.Name == "" || len(req.Paths) != 1 {
		return false
	}
	info, err := os.Stat(req.Paths[0])
	return err == nil && info.IsDir()
}

// WouldAppend reports whether an import was refused only because it said neither Append nor Replace.
func WouldAppend(err error) bool {
	refusal, isRefused := errors.AsType[*engine.Error](err)
	return isRefused && refusal.Phrase.ID == "ingest/name_taken"
}

// Import imports files as tables. A file that fails changes nothing.
func (s *Service) Import(ctx context.Context, req ImportRequest, progress engine.Reporter) (Report, error) {
	if err := checkOptions(req.Options); err != nil {
		return Report{}, err
	}
	files, skipped, err := listArrivals(req)
	switch {
	case err != nil:
		return Report{}, err
	case req.File != "" && (!req.Replace || len(files) > 1 || req.AllSheets):
		return Report{}, message.Error(engine.CodeInvalidArgument, "parts/one_file_for_one")
	case req.Name != "" && len(files) > 1 && !req.Append && !req.IsOneFolder():
		return Report{}, message.Error(engine.CodeInvalidArgument, "ingest/one_name_for_many", len(files))
	}
	var apart []delivery
	report, err := s.change(ctx, progress, guess.Seek, func(c *change) error {
		c.report.Skipped, c.report.DryRun = skipped, req.DryRun
		hasColumnFolders := func(file arrival) bool { return len(source.FolderColumns(file.within())) > 0 }
		if req.Name == "" && slices.ContainsFunc(files, hasColumnFolders) {
			c.report.Notes = append(c.report.Notes, phrase.Of("parts/folders_need_a_name"))
		}
		if req.AllSheets {
			files, err = c.bySheet(ctx, files)
			if err != nil {
				return err
			}
		}
		for _, d := range deliveries(req.Name, files) {
			switch err := c.importTable(ctx, req, d); {
			case err == nil:
			case len(d.files) == 1 || req.AllSheets:
				c.report.fail(d.files[0].path, err)
			case req.IsOneFolder() && !req.Append:
				c.report.fail(req.Paths[0], err)
			default:
				apart = append(apart, d)
			}
		}
		return ctx.Err()
	})
	for i := 0; i < len(apart) && err == nil; i++ {
		err = s.importOneByOne(ctx, req, apart[i], &report, progress)
	}
	return report, err
}

// importOneByOne imports files that failed together, so that only those at fault are left out.
func (s *Service) importOneByOne(
	ctx context.Context, req ImportRequest, d delivery, report *Report, progress engine.Reporter,
) error {
	for _, file := range d.files {
		one, err := s.change(ctx, progress, guess.Seek, func(c *change) error {
			c.report.DryRun = req.DryRun
			if err := c.importTable(ctx, req, delivery{table: d.table, files: []arrival{file}}); err != nil {
				c.report.fail(file.path, err)
			}
			return ctx.Err()
		})
		if err != nil {
			return err
		}
		report.Tables = append(report.Tables, one.Tables...)
		report.Failures = append(report.Failures, one.Failures...)
		report.Losses = append(report.Losses, one.Losses...)
		req.Replace = req.Replace && len(one.Tables) == 0 // it speaks of earlier imports, not of this one's other files
	}
	return nil
}

// importTable builds a table's next version from staged copies of its new files.
func (c *change) importTable(ctx context.Context, req ImportRequest, d delivery) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	declaration, err := sourceFor(&c.snapshot.Catalog, req.Ontology, d.table)
	if err != nil {
		return err
	}
	v, err := c.newVersion(declaration)
	if err != nil {
		return err
	}
	defer v.discard()
	v.isImport = true
	a, err := c.newAttachment(v, req)
	if err != nil {
		return err
	}
	for _, file := range d.files {
		if err := a.attach(ctx, file); err != nil {
			return err
		}
	}
	if err := v.run(ctx, c.snapshot); err != nil {
		return err
	}
	if err := c.makeReady(ctx, v); err != nil {
		return err
	}
	c.declareSource(v.source)
	return nil
}
