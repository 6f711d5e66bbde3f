package catalog

import (
	"reflect"
	"strings"
)

// KindDoris is the reader of a table that lives in Doris and is queried in place.
const KindDoris = "doris"

// IsLive reports whether the source's rows stay in Doris.
func (s Source) IsLive() bool { return s.Reader.Kind == KindDoris }

func (s Source) checkReader(path string) (issues []Issue) {
	if r := s.Reader; r.Connection+r.Schema+r.Cursor+r.Overlap != "" {
		issues = append(issues, NewIssue(path+".reader", "connection/keys_need_database"))
	}
	if !s.IsLive() {
		if s.Reader.Table != "" {
			issues = append(issues, NewIssue(path+".reader.table", "catalog/table_needs_doris"))
		}
		issues = append(issues, s.Reader.checkPerFile(path+".reader")...)
		return append(issues, s.Reader.Files.check(path+".reader.files")...)
	}
	database, name, _ := strings.Cut(s.Reader.Table, ".")
	if !IsName(database) || !IsName(name) || strings.Contains(name, ".") {
		issues = append(issues, NewIssue(path+".reader.table", "catalog/bad_doris_table"))
	}
	readsFiles := len(s.Reader.Files)+len(s.Reader.PerFile) > 0 || !reflect.ValueOf(s.Reader.ReadOptions).IsZero()
	if readsFiles || len(s.Transforms) > 0 || s.Retain == RetainAggregates {
		issues = append(issues, NewIssue(path, "catalog/live_table_has_more"))
	}
	return issues
}
