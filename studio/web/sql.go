package web

import (
	"cmp"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
)

type sqlPage struct {
	SQL    string
	Tables []access.Table
	Views  []sql.View
	Result *figure
}

func (s *Studio) showSQL(v *visit) error {
	p := sqlPage{SQL: v.text("sql"), Tables: v.view.Tables, Views: sql.Views(v.view)}
	if table, err := v.view.Table(idOf(v.Value("table"))); err == nil {
		p.SQL = query.SelectAll(*table)
	}
	return v.page("sql", p)
}

// maxAddress is the longest address that the server and usual proxies take.
const maxAddress = 8000

func (s *Studio) runSQL(v *visit) error {
	form := url.Values{"sql": {v.text("sql")}, "chart": {v.Value("chart")}}
	if address := v.In("sql") + "?" + form.Encode(); len(address) <= maxAddress {
		v.address = address
	}
	req := query.Request{Ontology: v.ontology(), SQL: v.text("sql"), MaxRows: query.MaxRows, Stars: true}
	chart := cmp.Or(v.Value("chart"), "table")
	if chart != "table" && chart != "pie" {
		req.MaxRows = query.RowsToDraw(v.caller, req.MaxRows)
	}
	result, err := s.Query.Run(v.r.Context(), v.caller, req)
	if err != nil {
		return v.again(s.showSQL, err)
	}
	drawn := figure{Chart: chart, Result: &result, Dimensions: dimensionsOf(result)}
	if isTotal := chart == "table" && len(result.Rows) == 1 && len(result.Columns) == 1; isTotal {
		drawn.Dimensions = 0
	}
	return v.page("sql", sqlPage{SQL: v.text("sql"), Tables: v.view.Tables, Views: sql.Views(v.view), Result: &drawn})
}

// dimensionsOf takes the numbers at the end for measures. The first column is a dimension even if it is a number,
// such as a year, and so is a whole number in the middle of three, where the first column repeats.
func dimensionsOf(result engine.TableResult) int {
	count := len(result.Columns)
	for count > 1 && numericType.MatchString(result.Columns[count-1].SQLDataType) {
		count--
	}
	if count == 1 && len(result.Columns) == 3 && strings.Contains(result.Columns[1].SQLDataType, "INT") {
		firsts := map[string]bool{}
		for _, row := range result.Rows {
			firsts[text(row[0])] = true
		}
		if len(firsts) < len(result.Rows) {
			return 2
		}
	}
	return count
}

// export streams a whole answer as CSV, or as a workbook.
func (s *Studio) export(v *visit) error {
	format := query.CSV
	if v.Value("format") == string(query.XLSX) {
		format = query.XLSX
	}
	file := &download{w: v.w, name: cmp.Or(v.trimmed("name"), "query") + "." + string(format)}
	req := query.Request{Ontology: v.ontology(), SQL: v.text("sql"), Stars: true}
	_, err := s.Query.Export(v.r.Context(), v.caller, req, format, file)
	return file.end(v, s.showSQL, err)
}

// end shows a page again with the failure of a download, if there was one and that is still possible.
func (d *download) end(v *visit, show func(*visit) error, err error) error {
	switch {
	case err == nil && !d.begun:
		_, err = d.Write(nil)
		return err
	case err == nil:
		return nil
	case !d.begun:
		return v.again(show, err)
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

// MarkStale puts the warning into the file's name, which is all that a browser shows of a download.
func (d *download) MarkStale() {
	extension := path.Ext(d.name)
	d.name = strings.TrimSuffix(d.name, extension) + " (stale data)" + extension
}

// byteOrderMark makes spreadsheets read the file as UTF-8.
const byteOrderMark = "\uFEFF"

func (d *download) Write(data []byte) (int, error) {
	if !d.begun {
		d.begun = true
		kind, start := "application/jsonl; charset=utf-8", ""
		switch path.Ext(d.name) {
		case ".csv":
			kind, start = "text/csv; charset=utf-8", byteOrderMark
		case ".xlsx":
			kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
		}
		d.w.Header().Set("Content-Type", kind)
		d.w.Header().Set("Content-Disposition",
			mime.FormatMediaType("attachment", map[string]string{"filename": d.name}))
		if _, err := io.WriteString(d.w, start); err != nil {
			return 0, err
		}
	}
	return d.w.Write(data)
}
