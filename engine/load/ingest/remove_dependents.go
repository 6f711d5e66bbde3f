package ingest

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// A cascade takes out of a catalog what needs one source: what is declared on it, and
// what works in the model with its table but not in the model without. So it
// also finds what reads the table through a link, another metric or a view.
type cascade struct {
	*catalog.Catalog
	source        catalog.Source
	with, without *meaning.Model
	// removed names each thing that was taken out, but for processors and tiles.
	removed []phrase.Phrase
}

func (s *Service) newCascade(c *catalog.Catalog, source catalog.Source) (*cascade, error) {
	// The models read a copy of the catalog of their own, from the store.
	if err := s.declare(c); err != nil {
		return nil, err
	}
	dir, err := s.DB.Directory()
	if err != nil {
		return nil, err
	}
	ontology, _ := dir.OntologyNamed(source.OntologyName())
	with := &access.View{Ontology: ontology}
	if at := slices.IndexFunc(dir.Users, func(u store.User) bool { return u.Role == store.RoleAdmin }); at >= 0 {
		with, err = s.Access.ViewAt(dir.Users[at].ID, ontology.ID, nil)
	}
	if err != nil {
		return nil, err
	}
	isRemoved := func(t access.Table) bool { return strings.EqualFold(t.Name, source.TableName()) }
	without := *with
	without.Tables = slices.DeleteFunc(slices.Clone(with.Tables), isRemoved)
	without.Aggregated = slices.DeleteFunc(slices.Clone(with.Aggregated), isRemoved)
	return &cascade{Catalog: c, source: source, with: meaning.Of(with), without: meaning.Of(&without)}, nil
}

func (c *cascade) run() {
	c.removeMetrics()
	c.Processors.Processors = slices.DeleteFunc(c.Processors.Processors, func(p catalog.Processor) bool {
		return c.isSource(p.Source)
	})
	ontology := c.Ontology(c.source.OntologyName())
	ontology.Filters = slices.DeleteFunc(ontology.Filters, func(f catalog.NamedFilter) bool {
		isLost := c.with.Filter(f.ID) != nil && c.without.Filter(f.ID) == nil
		return c.note(c.isSource(f.Source) || isLost, phrase.Of("remove/filter", f.ID))
	})
	ontology.Views = slices.DeleteFunc(ontology.Views, func(v catalog.View) bool {
		return c.note(c.with.Table(v.ID) != nil && c.without.Table(v.ID) == nil, phrase.Of("remove/view", v.ID))
	})
	for _, table := range c.without.Tables {
		other := c.Table(ontology.ID, table.Name)
		isLost := other != nil && other.Time != "" && table.Time == nil && c.with.Table(table.Name).Time != nil
		if c.note(isLost, phrase.Of("remove/time", table.Name)) {
			other.Time = ""
		}
	}
}

func (c *cascade) isSource(id string) bool { return strings.EqualFold(id, c.source.ID) }

// note returns isRemoved, and keeps the name if that is true.
func (c *cascade) note(isRemoved bool, name phrase.Phrase) bool {
	if isRemoved {
		c.removed = append(c.removed, name)
	}
	return isRemoved
}

func (c *cascade) removeMetrics() {
	gone := c.WithMetricsOver(func(m catalog.Metric) bool {
		source := c.SourceOfMetric(m)
		return source != nil && (c.isSource(source.ID) || c.isOwn(source.OntologyName()) && c.losesMetric(m))
	})
	c.Metrics.Metrics = slices.DeleteFunc(c.Metrics.Metrics, func(m catalog.Metric) bool {
		return c.note(gone[strings.ToLower(m.ID)], phrase.Of("remove/metric", m.ID))
	})
}

// removeTiles follows run. It also removes the dashboards that are left empty.
func (c *cascade) removeTiles() {
	var kept []catalog.Dashboard
	for _, dashboard := range c.Dashboards.Dashboards {
		isOwn := c.with.View.Ontology.Analytics.DashboardIDs[strings.ToLower(dashboard.ID)] != 0
		isLost := func(t catalog.Tile) bool {
			return t.Metric != "" && c.Metric(t.Metric) == nil ||
				isOwn && metric.CheckTile(c.without, t) != nil && metric.CheckTile(c.with, t) == nil
		}
		before, after := 0, 0
		for i, page := range dashboard.Pages {
			before += len(page.Tiles)
			dashboard.Pages[i].Tiles = slices.DeleteFunc(page.Tiles, isLost)
			after += len(dashboard.Pages[i].Tiles)
		}
		if after > 0 || before == 0 {
			kept = append(kept, dashboard)
		}
	}
	c.Dashboards.Dashboards = kept
}

func (c *cascade) isOwn(ontology string) bool {
	return strings.EqualFold(ontology, c.source.OntologyName())
}

func (c *cascade) losesMetric(m catalog.Metric) bool {
	before, err := c.with.Metric(m.ID)
	if err != nil {
		return false
	}
	after, err := c.without.Metric(m.ID)
	return err != nil || m.Time != "" && before.Time() != nil && after.Time() == nil
}
