package web

import (
	"slices"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// A holding is a table with its freshness. Path is empty for one that has no rows to show.
type holding struct {
	Name, Ontology, State, Path string
	At                          time.Time
}

// A desk is a business system with the number of items that wait there.
type desk struct {
	store.System
	Items int
}

type homePage struct {
	Tables []holding
	// Bases are listed for an admin, who can run them.
	Bases  []knowledge.BaseStatus
	Desks  []desk
	Grants []access.GrantInfo
	// HasDocuments says that there is something to ask about, even without tables.
	HasDocuments bool
}

// Behind reports whether a run would change anything.
func (p homePage) Behind() bool {
	return slices.ContainsFunc(p.Tables, func(h holding) bool { return tone(h.State) != "good" }) ||
		slices.ContainsFunc(p.Bases, func(b knowledge.BaseStatus) bool { return b.Freshness != knowledge.Fresh })
}

func (s *Studio) showHome(v *visit) (err error) {
	var p homePage
	if p.Grants, err = s.Access.Connections(v.User.Name); err != nil {
		return err
	}
	for _, ontology := range v.Frame.Ontologies {
		view, err := s.Access.View(v.caller, engine.OntologyRef{ID: ontology.ID})
		if err != nil {
			return err
		}
		tables, err := s.holdings(v, view)
		if err != nil {
			return err
		}
		p.Tables, p.HasDocuments = append(p.Tables, tables...), p.HasDocuments || len(view.KnowledgeBases) > 0
	}
	if v.IsAdmin() {
		if p.Bases, _, err = s.Knowledge.Status(); err != nil {
			v.Failure = v.Worded(err) // a catalog that was broken by hand must not hide the rest
		}
	}
	if p.Desks, err = s.desks(v); err != nil {
		return err
	}
	return v.page("home", p)
}

// holdings lists the sources of a view. For an admin that includes those which have never run.
func (s *Studio) holdings(v *visit, view *access.View) ([]holding, error) {
	sources, err := everyPage(func(paging engine.Paging) (engine.List[metric.Freshness], error) {
		return s.Metrics.Freshness(v.caller, engine.OntologyRef{ID: view.Ontology.ID}, paging)
	})
	return engine.Map(sources, func(f metric.Freshness) holding {
		h := holding{Name: f.Source, Ontology: view.Ontology.Name, State: f.State, At: f.IngestedAt}
		if source := view.Ontology.Analytics.Catalog.Source(f.Source); source != nil {
			h.Name = source.TableName()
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
		if all = append(all, page.Items...); err != nil || !page.HasMore {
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
