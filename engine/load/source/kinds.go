package source

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otflash/flash/store/catalog"
)

var KindsByExtension = map[string]string{
	".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".xlsx": "xlsx", ".xlsm": "xlsx", ".json": "json", ".jsonl": "json", ".ndjson": "json",
	".parquet": "parquet", ".arrow": "arrow", ".arrows": "arrow", ".feather": "arrow", ".ipc": "arrow", ".zip": Zip,
}

func withoutGzip(path string) string {
	if HasExtension(path, ".gz") {
		return path[:len(path)-len(".gz")]
	}
	return path
}

// KindOf returns the reader's kind for a file, or "" if it is no table.
func KindOf(path string) string {
	return KindsByExtension[strings.ToLower(filepath.Ext(withoutGzip(path)))]
}

func TableNameOf(path string) string {
	name := filepath.Base(withoutGzip(path))
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	if HasExtension(name, ".zip") && KindOf(stem) != "" {
		return TableNameOf(stem)
	}
	return strings.TrimSpace(stem)
}

func KnownExtensions() string {
	return strings.Join(slices.Sorted(maps.Keys(KindsByExtension)), ", ") + ", or one of those with .gz"
}

// ReaderFor returns the reader of one file in the workspace. Its Kind is "" if the file is no table.
func ReaderFor(path string, options catalog.ReadOptions) catalog.Reader {
	return catalog.Reader{Kind: KindOf(path), Files: catalog.Patterns{path}, ReadOptions: options}
}

const Zip = "zip"

func HasExtension(name, extension string) bool { return strings.EqualFold(path.Ext(name), extension) }
