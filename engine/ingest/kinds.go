package ingest

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otflash/flash/store/catalog"
)

var readers = map[string]reader{
	"csv": readSheets(openDelimited(",")), "tsv": readSheets(openDelimited("\t")), "xlsx": readSheets(openWorkbook),
	"json": readSheets(openJSON), "jsonl": readSheets(openJSON),
	"parquet": describer(describeParquet).read, "arrow": describer(describeArrow).read,
	zipKind: nil, // unpack finds the kind of what it holds
}

var kindsByExtension = map[string]string{
	".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".xlsx": "xlsx", ".xlsm": "xlsx", ".json": "json", ".jsonl": "json", ".ndjson": "json",
	".parquet": "parquet", ".arrow": "arrow", ".arrows": "arrow", ".feather": "arrow", ".ipc": "arrow", ".zip": zipKind,
}

func withoutGzip(path string) string {
	if hasExtension(path, ".gz") {
		return path[:len(path)-len(".gz")]
	}
	return path
}

// kindOf returns the reader's kind for a file, or "" if it is no table.
func kindOf(path string) string {
	return kindsByExtension[strings.ToLower(filepath.Ext(withoutGzip(path)))]
}

func tableNameOf(path string) string {
	name := filepath.Base(withoutGzip(path))
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	if hasExtension(name, ".zip") && kindOf(stem) != "" {
		return tableNameOf(stem)
	}
	return strings.TrimSpace(stem)
}

func knownExtensions() string {
	return strings.Join(slices.Sorted(maps.Keys(kindsByExtension)), ", ") + ", or one of those with .gz"
}

// ReaderFor returns the reader of one file in the workspace. Its Kind is "" if the file is no table.
func ReaderFor(path string, options catalog.ReadOptions) catalog.Reader {
	return catalog.Reader{Kind: kindOf(path), Files: catalog.Patterns{path}, ReadOptions: options}
}
