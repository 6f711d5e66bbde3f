package source

import (
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A FolderColumn is a column that a folder named key=value gives to the files below it.
type FolderColumn struct {
	Name string `json:"name"`
	// Value is empty for NULL.
	Value string `json:"value"`
}

// hiveNull is how Hive and Spark write a missing value in a folder's name.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// paddedNumber is a month, a day or an hour such as 07, which is the same kind of number as 10.
var paddedNumber = regexp.MustCompile(`^0\d$`)

func isColumnFolder(name string) bool { return strings.Index(name, "=") > 0 }

// FolderColumns returns the columns that the folders in a file's path give it.
func FolderColumns(path string) (columns []FolderColumn) {
	for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(path)), "/") {
		if !isColumnFolder(folder) {
			continue
		}
		name, value, _ := strings.Cut(folder, "=")
		if value == hiveNull || value == "NULL" {
			value = ""
		} else if paddedNumber.MatchString(value) {
			value = value[1:]
		}
		columns = append(columns, FolderColumn{Name: unescape(name), Value: unescape(value)})
	}
	return columns
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		text = plain
	}
	return strings.ToValidUTF8(text, "_")
}

// ColumnFolders returns the end of a folder's path that is made of key=value folders.
func ColumnFolders(folder string) (end string) {
	for ; isColumnFolder(filepath.Base(folder)); folder = filepath.Dir(folder) {
		end = filepath.Join(filepath.Base(folder), end)
	}
	return end
}

// IsWritersOwn reports whether a file or a folder is hidden, or is a writer's marker, lock or unfinished work.
func IsWritersOwn(name string) bool {
	return name == "_SUCCESS" || name == "_temporary" || strings.HasPrefix(name, "~$") || strings.HasPrefix(name, ".")
}

// IsTableAmong reports whether a file that lies among others holds rows. Writers start their notes with an underscore.
func IsTableAmong(path string) bool {
	isWritersOwn := slices.ContainsFunc(strings.Split(path, "/"), IsWritersOwn)
	return KindOf(path) != "" && !isWritersOwn && !strings.HasPrefix(filepath.Base(path), "_")
}

var lakeLogs = map[string]*regexp.Regexp{
	"Delta Lake": regexp.MustCompile(`(^|/)_delta_log/`),
	"Hudi":       regexp.MustCompile(`(^|/)\.hoodie/`),
	"Iceberg":    regexp.MustCompile(`(^|/)metadata/[^/]*\.metadata\.json(\.gz)?$`),
}

// LakeFormatOf is LakeFormat for the key of one object, which may be part of such a log.
func LakeFormatOf(key string) string {
	for format, log := range lakeLogs {
		if log.MatchString(key) {
			return format
		}
	}
	return ""
}

// LakeFormat names the table format that keeps a log in a folder, or returns "". The data files of such a table also
// hold rows that were deleted or replaced, so they cannot be read without the log.
func LakeFormat(folder string) string {
	has := func(pattern string) bool {
		found, _ := fs.Glob(os.DirFS(folder), pattern) // the patterns are valid
		return len(found) > 0
	}
	switch {
	case has("_delta_log"):
		return "Delta Lake"
	case has(".hoodie"):
		return "Hudi"
	case slices.ContainsFunc([]string{"metadata/*.metadata.json", "metadata/*.metadata.json.gz"}, has):
		return "Iceberg"
	}
	return ""
}
