package studio

import (
	"cmp"
	"io"
	"log/slog"
	"mime"
	"net/http"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/query"
)

type sqlPage struct {
	SQL    string
	Tables []engine.Table
	Result *figure
}

func (s *Studio) showSQL(v *visit) error {
	p := sqlPage{SQL: v.text("sql"), Tables: v.view.Tables}
	if table, err := v.view.Table(idOf(v.Value("table"))); err == nil {
		p.SQL = query.SelectAll(*table)
	}
	return v.page("sql", p)
}

func (s *Studio) runSQL(v *visit) error {
	result, err := s.Query.Run(v.r.Context(), v.caller, query.Request{Ontology: v.ontology(), SQL: v.text("sql"), MaxRows: query.MaxRows})
	if err != nil {
		return v.again(s.showSQL, err)
	}
	drawn := figure{Chart: cmp.Or(v.Value("chart"), "table"), Result: &result, Dimensions: len(result.Columns)}
	// The numbers at the end are the measures. The first column is a dimension even if it is a number, such as a year.
	for drawn.Dimensions > 1 && numericType.MatchString(result.Columns[drawn.Dimensions-1].SQLDataType) {
		drawn.Dimensions--
	}
	return v.page("sql", sqlPage{SQL: v.text("sql"), Tables: v.view.Tables, Result: &drawn})
}

// export streams a whole answer as CSV.
func (s *Studio) export(v *visit) error {
	file := &download{w: v.w, name: cmp.Or(v.trimmed("name"), "query") + ".csv"}
	_, err := s.Query.Export(v.r.Context(), v.caller, query.Request{Ontology: v.ontology(), SQL: v.text("sql")}, query.CSV, file)
	switch {
	case err == nil:
		return nil
	case !file.begun:
		return v.again(s.showSQL, err)
	}
	// A broken connection is the only way left to tell the browser that the file is not whole.
	slog.Warn("an export was cut short", "error", err)
	panic(http.ErrAbortHandler)
}

// A download sends its headers with its first bytes, so that an earlier failure can still be a page.
type download struct {
	w     http.ResponseWriter
	name  string
	begun bool
}

// byteOrderMark makes spreadsheets read the file as UTF-8.
const byteOrderMark = "\uFEFF"

func (d *download) Write(data []byte) (int, error) {
	if !d.begun {
		d.begun = true
		d.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		d.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": d.name}))
		if _, err := io.WriteString(d.w, byteOrderMark); err != nil {
			return 0, err
		}
	}
	return d.w.Write(data)
}
