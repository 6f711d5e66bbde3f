package ingest

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/guess"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A TableRequest names a table, and its ontology where two have a table of that name.
type TableRequest struct {
	Name     string `json:"name"`
	Ontology string `json:"ontology,omitempty"`
	// IfVersion is the version that the caller has seen. A change is refused if the table has another by now.
	IfVersion store.ID `json:"ifVersion,omitzero"`
}

// A FileRequest names one of a table's files: by its path in the workspace, the path that it was imported from,
// or the end of either. Sheet limits it to one sheet.
type FileRequest struct {
	TableRequest
	File  string `json:"file"`
	Sheet string `json:"sheet,omitempty"`
}

// versionOf starts the next version of a table that is made of files.
func (c *change) versionOf(req TableRequest) (*versionBuild, error) {
	declaration, err := findSource(&c.snapshot.Catalog, req.Ontology, req.Name)
	if err != nil {
		return nil, err
	}
	if declaration.IsLive() {
		return nil, message.Error(CodeUnsupported, "ingest/live_table_has_no_files", req.Name)
	}
	if declaration.IsCopied() {
		return nil, message.Error(CodeUnsupported, "connection/table_has_no_files", req.Name)
	}
	dir, err := c.DB.Directory()
	if err != nil {
		return nil, err
	}
	if table, _ := dir.TableOf(declaration.ID); req.IfVersion != 0 && req.IfVersion != table.Current.Number {
		return nil, message.Error(engine.CodeInvalidArgument, "parts/changed_meanwhile", declaration.TableName())
	}
	return c.newVersion(*declaration)
}

// RemoveFile takes one file's rows out of a table. The file stays in data/.
func (s *Service) RemoveFile(ctx context.Context, req FileRequest, progress engine.Reporter) (Report, error) {
	return s.change(ctx, progress, guess.Seek, func(c *change) error {
		v, err := c.versionOf(req.TableRequest)
		if err != nil {
			return err
		}
		origins, err := c.originsOf(v.source.ID)
		if err != nil {
			return err
		}
		if _, err := v.takeOut(req.File, req.Sheet, origins); err != nil {
			return err
		}
		if left, err := v.source.Reader.Paths(c.Root); err == nil && len(left) == 0 {
			return message.Error(engine.CodeInvalidArgument, "parts/only_file", req.File, v.source.TableName())
		}
		v.drops.isReplace = true
		if err := v.runWithoutLostTypes(ctx, c.snapshot); err != nil {
			return err
		}
		c.declareSource(v.source)
		return c.makeReady(ctx, v)
	})
}

// runWithoutLostTypes builds a version, and forgets the fixed types of columns that no file has any more.
func (v *versionBuild) runWithoutLostTypes(ctx context.Context, snapshot catalog.Snapshot) error {
	for {
		err := v.run(ctx, snapshot)
		refusal, isRefused := errors.AsType[*engine.Error](err)
		if !isRefused || refusal.Phrase.ID != "ingest/type_for_no_column" {
			return err
		}
		v.source.Reader.Types = maps.Clone(v.source.Reader.Types)
		delete(v.source.Reader.Types, refusal.Phrase.Args[0].Text)
	}
}

// takeOut stops the source from reading a file or a sheet, and returns the place that the file had in its list, or -1.
func (v *versionBuild) takeOut(named, sheet string, origins map[string]store.Origin) (int, error) {
	reader := &v.source.Reader
	file, err := v.service.findFile(v.source, named, origins)
	if err != nil {
		return 0, err
	}
	if sheet == "" {
		return reader.Drop(file), nil
	}
	readings := reader.ReadingsOf(file)
	sheets := engine.Map(readings, func(r catalog.FileReading) string { return r.Sheet })
	at := engine.IndexFold(sheets, sheet)
	switch {
	case at < 0:
		return 0, message.Error(engine.CodeInvalidArgument, "parts/no_such_sheet", file, sheet)
	case len(readings) == 1:
		return reader.Drop(file), nil
	}
	reader.SetReadings(file, slices.Delete(readings, at, at+1)...)
	return -1, nil
}

// findFile returns the path in the workspace of the one file of a source that a name can mean.
func (s *Service) findFile(declaration catalog.Source, named string, origins map[string]store.Origin) (string, error) {
	paths, err := declaration.Reader.Paths(s.Root)
	if err != nil {
		return "", err
	}
	// A file that is listed but missing can be taken out too.
	for _, listed := range declaration.Reader.Files {
		if !strings.ContainsAny(listed, "*?[{") && !slices.Contains(paths, listed) {
			paths = append(paths, listed)
		}
	}
	named = filepath.Clean(named)
	if slices.Contains(paths, named) {
		return named, nil
	}
	isMeant := func(path string) bool { return strings.HasSuffix("/"+path, "/"+named) || path == named }
	meant := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !isMeant(s.path(path)) })
	for origin, known := range origins {
		if isMeant(origin) && slices.Contains(paths, known.Copy) && !slices.Contains(meant, known.Copy) {
			meant = append(meant, known.Copy)
		}
	}
	slices.Sort(meant)
	switch {
	case len(meant) == 1:
		return meant[0], nil
	case len(meant) > 1:
		return "", message.Error(engine.CodeInvalidArgument, "parts/several_files", named, someOf(meant))
	}
	return "", message.Error(engine.CodeInvalidArgument, "parts/no_such_file",
		declaration.TableName(), named, someOf(paths))
}
