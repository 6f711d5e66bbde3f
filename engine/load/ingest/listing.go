package ingest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/grid"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/phrase"
)

// An arrival is a file to import, or one sheet of it.
type arrival struct {
	path string
	// folder is the imported folder that it was found in, if any.
	folder string
	sheet  string
}

// within is the file's path from the imported folder, with any key=value folders that lead to that.
func (a arrival) within() string {
	top := a.folder
	if top == "" {
		top = filepath.Dir(a.path)
	}
	relative, _ := filepath.Rel(top, a.path) // it was found there
	return filepath.Join(source.ColumnFolders(top), relative)
}

// listArrivals expands folders, in which it passes over hidden files and lists those that are no tables.
func listArrivals(req ImportRequest) (files []arrival, skipped []string, err error) {
	for _, path := range req.Paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, nil, message.Error(engine.CodeFileUnavailable, "ingest/cannot_read", path, errors.Unwrap(err))
		case !info.IsDir():
			files = append(files, arrival{path: path})
			continue
		}
		found, others, err := listFolder(filepath.Clean(path), req.Name != "")
		if err != nil {
			return nil, nil, err
		}
		files, skipped = append(files, found...), append(skipped, others...)
	}
	if len(files) == 0 {
		return nil, nil, message.Error(CodeUnsupported, "ingest/nothing_to_import",
			message.Commas(req.Paths), source.KnownExtensions())
	}
	return files, skipped, nil
}

func listFolder(folder string, isOneTable bool) (files []arrival, skipped []string, err error) {
	// A partition, or Iceberg's data folder, belongs to the table above it.
	above := strings.TrimSuffix(folder, source.ColumnFolders(folder))
	if filepath.Base(above) == "data" {
		above = filepath.Dir(filepath.Clean(above))
	}
	if err := refuseLake(above); err != nil {
		return nil, nil, err
	}
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		path, base := filepath.Join(folder, name), filepath.Base(name)
		isHidden := name != "." && source.IsWritersOwn(base)
		switch {
		case isHidden && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
			return refuseLake(path)
		case isHidden:
		case source.KindOf(name) == "" || isOneTable && !source.IsTableAmong(name):
			skipped = append(skipped, path)
		default:
			files = append(files, arrival{path: path, folder: folder})
		}
		return nil
	})
	return files, skipped, err
}

func refuseLake(folder string) error {
	if format := source.LakeFormat(folder); format != "" {
		return message.Error(engine.CodeFileUnreadable, "parts/lake_folder", filepath.Clean(folder), format)
	}
	return nil
}

// bySheet puts each sheet with a table in the place of its workbook.
func (c *change) bySheet(ctx context.Context, files []arrival) (sheets []arrival, err error) {
	for _, file := range files {
		if !source.IsWorkbook(source.KindOf(file.path)) || isTextAsWorkbook(file.path) {
			sheets = append(sheets, file)
			continue
		}
		list, err := c.scratch.listSheets(ctx, input{name: filepath.Base(file.path), path: file.path})
		if err != nil {
			return nil, err
		}
		for _, name := range list.All {
			if slices.Contains(list.Tables, name) {
				sheets = append(sheets, arrival{path: file.path, folder: file.folder, sheet: name})
			} else {
				c.report.Notes = append(c.report.Notes, phrase.Of("parts/sheet_left_out", filepath.Base(file.path), name))
			}
		}
	}
	return sheets, nil
}

func isTextAsWorkbook(path string) bool {
	return source.HasExtension(path, ".xls") && grid.IsDelimited(path)
}

// A delivery is the files of one import that go to one table.
type delivery struct {
	table string
	files []arrival
}

func deliveries(name string, files []arrival) (all []delivery) {
	for _, file := range files {
		table := name
		if table == "" {
			table = strings.TrimSpace(file.sheet)
		}
		if table == "" {
			table = source.TableNameOf(file.path)
		}
		at := slices.IndexFunc(all, func(d delivery) bool { return strings.EqualFold(d.table, table) })
		if at < 0 {
			at, all = len(all), append(all, delivery{table: table})
		}
		all[at].files = append(all[at].files, file)
	}
	return all
}
