package web

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// typePrefix starts the name of a field that fixes a column's type.
const typePrefix = "type."

// previewRows is how many rows show what a reading gave.
const previewRows = 10

// readOptions reads the fields of the template "options".
func (v *visit) readOptions() (catalog.ReadOptions, error) {
	options := catalog.ReadOptions{
		Encoding:  v.trimmed("encoding"),
		Delimiter: v.Value("delimiter"),
		Decimal:   v.Value("decimal"),
		DateOrder: v.Value("date_order"),
		Sheet:     v.Value("sheet"),
		Member:    v.trimmed("member"),
		Escape:    v.Value("escape"),
		PadRows:   v.Value("pad_rows") != "",
	}
	var footer int
	counts := map[string]*int{"header_row": &options.HeaderRow, "first_row": &options.FirstRow, "footer_rows": &footer}
	for name, into := range counts {
		typed := v.trimmed(name)
		count, err := strconv.Atoi(cmp.Or(typed, "0"))
		if err != nil {
			return options, v.mistake("options.number", typed)
		}
		*into = count
	}
	if v.trimmed("footer_rows") != "" {
		options.FooterRows = &footer
	}
	for name := range v.r.Form {
		if column, isType := strings.CutPrefix(name, typePrefix); isType && v.trimmed(name) != "" {
			if options.Types == nil {
				options.Types = map[string]string{}
			}
			options.Types[column] = v.trimmed(name)
		}
	}
	return options, nil
}

// A typedColumn is a column with the type that it has, and the one that it was given.
type typedColumn struct{ Name, Type, Fixed string }

type readingPage struct {
	Source  catalog.Source
	Options catalog.ReadOptions
	Columns []typedColumn
	Rows    *engine.TableResult
	Outcome *outcome
	Files   []fileLine
	// HasOwnReadings says that a file can be corrected alone, and Chosen is the one whose options the form shows.
	HasOwnReadings bool
	Chosen         *ingest.FileStatus
	Undo           ingest.UndoOffer
}

func (s *Studio) showReading(v *visit) error { return s.showReadingAfter(v, nil) }

func (s *Studio) showReadingAfter(v *visit, done *outcome) error {
	source, err := s.Ingest.Source(v.view.Ontology.Name, v.Value("table"))
	if err != nil {
		return err
	}
	p := readingPage{Source: source, Options: source.Reader.ReadOptions, Outcome: done}
	if err := s.listFiles(v, &p); err != nil {
		return err
	}
	view, err := s.Access.View(v.caller, v.ontology())
	if err != nil {
		return err
	}
	for _, table := range slices.Concat(view.Tables, view.Aggregated) {
		if table.Name == source.TableName() {
			p.Columns = engine.Map(table.Columns, func(c access.Column) typedColumn {
				return typedColumn{Name: c.Name, Type: c.Type}
			})
		}
	}
	for name, fixed := range p.Options.Types {
		at := slices.IndexFunc(p.Columns, func(c typedColumn) bool { return strings.EqualFold(c.Name, name) })
		if at >= 0 {
			p.Columns[at].Fixed = fixed
		} else {
			p.Columns = append(p.Columns, typedColumn{Name: name, Fixed: fixed})
		}
	}
	if table := view.TableNamed(source.TableName()); table != nil {
		req := query.Request{Ontology: v.ontology(), SQL: query.SelectAll(*table), MaxRows: previewRows}
		if rows, err := s.Query.Run(v.r.Context(), v.caller, req); err == nil {
			p.Rows = &rows
		}
	}
	return v.page("reading", p)
}

func (s *Studio) reread(v *visit) error {
	options, err := v.readOptions()
	if err != nil {
		return v.again(s.showReading, err)
	}
	var table ingest.TableReport
	var failure error
	req := ingest.FileRequest{TableRequest: v.table(), File: v.Value("file"), Sheet: v.Value("of_sheet")}
	if req.File == "" {
		table, failure = s.Ingest.Reread(v.r.Context(), req.Ontology, req.Name, options)
	} else {
		table, failure = s.Ingest.RereadFile(v.r.Context(), req, options)
	}
	return s.showChange(v, "data.reread", req.Name, ingest.Report{Tables: []ingest.TableReport{table}}, failure)
}

// showChange audits a change to a table's files, and shows what came of it.
func (s *Studio) showChange(v *visit, action, subject string, report ingest.Report, failure error) error {
	done, err := s.outcomeOf(v, action, subject, load.Report{Report: report}, failure)
	switch {
	case err != nil:
		return err
	case failure != nil:
		return v.again(s.showReading, failure)
	}
	return s.showReadingAfter(v, &done)
}

func (s *Studio) remove(v *visit) error {
	_, failure := s.Load.Remove(v.r.Context(), load.RemoveRequest{
		RemoveRequest: ingest.RemoveRequest{
			Name:     v.Value("name"),
			Ontology: v.view.Ontology.Name,
			Cascade:  v.Value("cascade") != "",
		},
		KnowledgeBase: v.Value("base"),
	})
	if _, err := s.outcomeOf(v, "data.remove", v.Value("name"), load.Report{}, failure); err != nil {
		return err
	}
	if failure != nil && v.Value("table") != "" {
		return v.again(s.showReading, failure)
	} else if failure != nil {
		return v.again(s.showData, failure)
	}
	return v.done(v.In("data"), "removed")
}
