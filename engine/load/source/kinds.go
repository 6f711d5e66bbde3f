package source

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// Zip is the kind of reader for an archive, whose members have kinds of their own.
const Zip = "zip"

var kindsByExtension = map[string]string{
	".csv": "csv", ".tsv": "tsv", ".tab": "tsv",
	".xlsx": "xlsx", ".xlsm": "xlsx", ".xls": "xls", ".ods": "ods",
	".json": "json", ".jsonl": "json", ".ndjson": "json",
	".parquet": "parquet",
	".arrow":   "arrow", ".arrows": "arrow", ".feather": "arrow", ".ipc": "arrow",
	".zip": Zip,
}

// IsWorkbook reports whether files of a kind have sheets.
func IsWorkbook(kind string) bool { return kind == "xlsx" || kind == "xls" || kind == "ods" }

// HasExtension reports whether a name ends in the extension, in any letter case.
func HasExtension(name, extension string) bool {
	return strings.EqualFold(filepath.Ext(name), extension)
}

func withoutGzip(path string) string {
	if HasExtension(path, ".gz") {
		return path[:len(path)-len(".gz")]
	}
	return path
}

// KindOf returns the reader's kind for a file, or "" if it is no table.
func KindOf(path string) string {
	return kindsByExtension[strings.ToLower(filepath.Ext(withoutGzip(path)))]
}

// TableNameOf returns the name that a file gives its table: its own, less the extensions of its kind and packing.
func TableNameOf(path string) string {
	name := filepath.Base(withoutGzip(path))
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	if HasExtension(name, ".zip") && KindOf(stem) != "" {
		return TableNameOf(stem)
	}
	return strings.TrimSpace(stem)
}

// KnownExtensions lists those of tables, for a message.
func KnownExtensions() phrase.Phrase {
	return phrase.Of("source/known_extensions", message.Commas(slices.Sorted(maps.Keys(kindsByExtension))))
}

// ReaderFor returns the reader of one file in the workspace. Its Kind is "" if the file is no table.
func ReaderFor(path string, options catalog.ReadOptions) catalog.Reader {
	return catalog.Reader{Kind: KindOf(path), Files: catalog.Patterns{path}, ReadOptions: options}
}
