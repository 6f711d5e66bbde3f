package studio

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/query"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

const (
	previewRows = 50
	searchHits  = 20
)

func (s *Studio) data(v *visit, at standpoint) error {
	documents, err := s.Knowledge.ListDocuments(at.view)
	if err != nil {
		return err
	}
	shown := engine.Paginate(documents, engine.Paging{Page: v.pageNumber()})
	return v.page("data", struct {
		*engine.View
		Documents []engine.Resource
		Pager     pager
	}{at.view, shown.Items, v.pager(shown.HasMore)})
}

// selectAll is the query for every column that the user may read.
func selectAll(table engine.Table) string {
	quote := func(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
	return "SELECT " + strings.Join(engine.Map(table.Columns, func(c engine.Column) string { return quote(c.Name) }), ", ") + " FROM " + quote(table.Name)
}

func (s *Studio) table(v *visit, at standpoint) error {
	table, err := at.view.Table(idOf(v.r.PathValue("id")))
	if err != nil {
		return err
	}
	shown := struct {
		query.TableDetail
		SQL    string
		Result *engine.TableResult
		Reader *catalog.Reader
	}{SQL: selectAll(*table)}
	if shown.TableDetail, err = s.Query.Describe(at.caller, at.ref, table.ID); err != nil {
		return err
	}
	if result, err := s.Query.Run(v.r.Context(), at.caller, query.Request{Ontology: at.ref, SQL: shown.SQL, MaxRows: previewRows}); !v.failed(err) {
		shown.Result = &result
	}
	if v.IsAdmin() {
		if source, err := s.source(v.Ontology, table.Name); !v.failed(err) && !source.IsLive() {
			shown.Reader = &source.Reader
		}
	}
	return v.page("table", shown)
}

func (s *Studio) document(v *visit, at standpoint) error {
	detail, err := s.Knowledge.Document(at.caller, at.ref, knowledge.Place{DocumentID: idOf(v.r.PathValue("id"))}, v.pageNumber())
	if err != nil {
		return err
	}
	shown := struct {
		knowledge.Detail
		Base  string
		Pager pager
	}{Detail: detail, Pager: v.pager(detail.HasMore)}
	if i := slices.IndexFunc(at.view.KnowledgeBases, func(b store.KnowledgeBase) bool { return b.ID == detail.Source.KnowledgeID }); i >= 0 {
		shown.Base = at.view.KnowledgeBases[i].Name
	}
	return v.page("document", shown)
}

func (s *Studio) search(v *visit, at standpoint) error {
	if v.Value("q") == "" {
		return v.page("search", nil)
	}
	found, err := s.Knowledge.Search(v.r.Context(), at.caller, at.ref, knowledge.SearchRequest{Query: v.Value("q"), TopK: searchHits})
	v.failed(err)
	return v.page("search", found.Hits)
}

func (s *Studio) sql(v *visit, at standpoint) error {
	shown := struct {
		SQL    string
		Tables []engine.Table
		Result *engine.TableResult
		Charts []string
	}{SQL: v.Value("sql"), Tables: at.view.Tables, Charts: []string{"table", "bar", "line", "area", "pie"}}
	if shown.SQL == "" && len(shown.Tables) > 0 {
		shown.SQL = selectAll(shown.Tables[0])
	}
	if !v.Revisitable() && v.Failure == nil {
		if result, err := s.Query.Run(v.r.Context(), at.caller, query.Request{Ontology: at.ref, SQL: shown.SQL, MaxRows: query.MaxRows}); !v.failed(err) {
			shown.Result = &result
		}
	}
	return v.page("sql", shown)
}

// export writes to a file first, so that a query that fails midway never looks like a whole download.
func (s *Studio) export(v *visit, at standpoint) error {
	folder, err := s.scratchFolder()
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	file, err := os.Create(filepath.Join(folder, "answer.csv"))
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := s.Query.Export(v.r.Context(), at.caller, query.Request{Ontology: at.ref, SQL: v.Value("sql")}, query.CSV, file); v.failed(err) {
		return s.sql(v, at)
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	v.w.Header().Set("Content-Disposition", `attachment; filename="answer.csv"`)
	// Excel reads UTF-8 only after a byte order mark.
	_, _ = io.Copy(v.w, io.MultiReader(strings.NewReader("\ufeff"), file)) // a client that has gone needs no answer
	return nil
}

func (s *Studio) scratchFolder() (string, error) {
	parent := filepath.Join(s.Root, store.TempDir)
	if err := os.Mkdir(parent, 0o700); err != nil && !os.IsExist(err) {
		return "", err
	}
	return os.MkdirTemp(parent, "studio")
}
