package web

import (
	"slices"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// A tableState is a table with its freshness. Path is empty for one that has no rows to show.
type tableState struct {
	Name, Ontology, State, Path string
	At                          time.Time
}

// A systemWork is a business system with the number of items that wait there.
type systemWork struct {
	store.System
	Items int
}

type homePage struct {
	Tables  []tableState
	Failing []ingest.SourceStatus
	// Bases are listed for an admin, who can run them.
	Bases  []knowledge.BaseStatus
	Work   []systemWork
	Grants []access.GrantInfo
	// HasDocuments says that there is something to ask about, even without tables.
	HasDocuments bool
}

// Behind reports whether a run would change anything.
func (p homePage) Behind() bool {
	return slices.ContainsFunc(p.Tables, func(h tableState) bool { return tone(h.State) != "good" }) ||
		slices.ContainsFunc(p.Bases, func(b knowledge.BaseStatus) bool { return b.Freshness != knowledge.Fresh })
}

func (s *Studio) showHome(v *visit) (err error) {
	p := homePage{Failing: s.failingSources(v)}
	p.Grants, err = s.Access.Connections(v.User.Name)
	if err != nil {
		return err
	}
	for _, ontology := range v.Frame.Ontologies {
		view, err := s.Access.View(v.caller, engine.OntologyRef{ID: ontology.ID})
		if err != nil {
			return err
		}
		tables, err := s.tableStates(v, view, p.Failing)
		if err != nil {
			return err
		}
		p.Tables = append(p.Tables, tables...)
		p.HasDocuments = p.HasDocuments || len(view.KnowledgeBases) > 0
	}
	if v.IsAdmin() {
		p.Bases, _, err = s.Knowledge.Status()
		if err != nil {
			v.Failure = v.Worded(err) // a catalog that was broken by hand must not hide the rest
		}
	}
	p.Work, err = s.pendingWork(v)
	if err != nil {
		return err
	}
	return v.page("home", p)
}

// failing is the state of a table whose source failed at its last run. Only an admin is told so.
const failing = "failing"

// failingSources lists none for a catalog that cannot be read, of which the start page tells by itself.
func (s *Studio) failingSources(v *visit) []ingest.SourceStatus {
	if !v.IsAdmin() {
		return nil
	}
	sources, _ := s.Ingest.SourceStatuses()
	return slices.DeleteFunc(sources, func(source ingest.SourceStatus) bool { return !source.Failing })
}

// tableStates lists the sources of a view. For an admin that includes those which have never run.
func (s *Studio) tableStates(v *visit, view *access.View, failed []ingest.SourceStatus) ([]tableState, error) {
	sources, err := everyPage(func(paging engine.Paging) (engine.List[metric.Freshness], error) {
		return s.Metrics.Freshness(v.caller, engine.OntologyRef{ID: view.Ontology.ID}, paging)
	})
	return engine.Map(sources, func(f metric.Freshness) tableState {
		h := tableState{Name: f.Source, Ontology: view.Ontology.Name, State: f.State, At: f.IngestedAt}
		if source := view.Ontology.Analytics.Catalog.Source(f.Source); source != nil {
			h.Name = source.TableName()
			if slices.ContainsFunc(failed, func(status ingest.SourceStatus) bool { return status.Feeds(source.ID) }) {
				h.State = failing
			}
		}
		if table := view.TableNamed(h.Name); table != nil {
			h.Path = pathIn(view.Ontology.ID, "tables/"+table.ID.String())
		}
		return h
	}), err
}

func everyPage[T any](list func(engine.Paging) (engine.List[T], error)) (all []T, err error) {
	for number := 1; ; number++ {
		page, err := list(engine.Paging{Page: number, PageSize: engine.MaxPageSize})
		all = append(all, page.Items...)
		if err != nil || !page.HasMore {
			return all, err
		}
	}
}

func (s *Studio) revokeGrant(v *visit) error {
	if _, err := s.Access.RevokeAs(v.User, v.r.PathValue("id")); err != nil {
		return err
	}
	return v.done(v.next(), "revoked")
}
