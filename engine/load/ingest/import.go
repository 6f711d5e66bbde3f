package ingest

import (
	"context"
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
	return s.change(ctx, progress, guess.Seek, func(c *change) error {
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
			c.deliver(ctx, req, d)
		}
		return ctx.Err()
	})
}

// deliver makes one version of a table from its files. Those of one folder or workbook stand or fall together. Of any
// others, one that fails is left out.
func (c *change) deliver(ctx context.Context, req ImportRequest, d delivery) {
	isWhole := req.Name != "" && !req.Append || req.AllSheets
	for len(d.files) > 0 && ctx.Err() == nil {
		culprit, err := c.importTable(ctx, req, d)
		if err == nil {
			return
		}
		if culprit < 0 || isWhole {
			failed := d.files[max(culprit, 0)]
			if culprit < 0 && failed.folder != "" && len(d.files) > 1 {
				failed.path = failed.folder
			}
			c.report.fail(failed.path, err)
			return
		}
		c.report.fail(d.files[culprit].path, err)
		d.files = slices.Delete(d.files, culprit, culprit+1)
	}
}

// importTable builds a table from staged copies of its new files. After a failure, culprit is the place of the file
// that is to blame, or -1.
func (c *change) importTable(ctx context.Context, req ImportRequest, d delivery) (culprit int, err error) {
	declaration, err := sourceFor(&c.snapshot.Catalog, req.Ontology, d.table)
	if err != nil {
		return -1, err
	}
	v, err := c.newVersion(declaration)
	if err != nil {
		return -1, err
	}
	defer v.discard()
	v.isImport = true
	a, err := c.newAttachment(v, req)
	if err != nil {
		return -1, err
	}
	copies := make([]string, len(d.files))
	for i, file := range d.files {
		copies[i], err = a.attach(ctx, file)
		if err != nil {
			return i, err
		}
	}
	if err := v.run(ctx, c.snapshot); err != nil {
		return slices.Index(copies, v.blamed), err
	}
	if err := c.makeReady(ctx, v); err != nil {
		return -1, err
	}
	c.declareSource(v.source)
	return -1, nil
}
