package authoring

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// A Choice is the fields of a sample that a person picked. Only those whose values may be shown have examples.
type Choice struct{ Fields []ingest.Field }

// A BeginRequest is a CreateRequest with the Fields to use and, apart from that, those whose values may be Shown.
type BeginRequest struct {
	CreateRequest
	Fields, Shown []string
	// KeepRows makes the source keep its rows, so that it can be asked, and any metric be filtered by any field.
	KeepRows bool
}

// Begin makes the baseline for a person. A new source drops the fields that were not chosen.
// One that reads the sample already keeps its columns and all its files.
func (s *Service) Begin(ctx context.Context, caller engine.Caller, req BeginRequest) (Draft, error) {
	profile, err := s.Profile(ctx, caller, req.Sample, 0, req.Shown)
	if err != nil {
		return Draft{}, err
	}
	var chosen Choice
	var dropped []string
	for _, field := range profile.Fields {
		if slices.Contains(req.Fields, field.Name) {
			chosen.Fields = append(chosen.Fields, field)
		} else {
			dropped = append(dropped, field.Name)
		}
	}
	if len(chosen.Fields) == 0 {
		return Draft{}, message.Error(engine.CodeInvalidArgument, "authoring/no_field_chosen")
	}
	created, err := s.Create(ctx, caller, req.CreateRequest)
	if err != nil {
		return Draft{}, err
	}
	d, err := s.change(caller, created.DraftID, func(d *draft) error {
		d.chosen = chosen
		source, before := d.catalog.Source(d.sourceID), d.before.Source(d.sourceID)
		if req.KeepRows && source.Retain == catalog.RetainAggregates {
			source.Retain = catalog.RetainRows
		}
		switch {
		case before == nil && len(dropped) > 0:
			source.Transforms = []catalog.Transform{{Kind: "drop", Columns: dropped}}
		case before != nil && before.Reader.Files.Cover(req.Path):
			source.Reader, d.reader = before.Reader, before.Reader
		}
		return nil
	})
	return s.show(d), err
}

// A Guide is a draft with what a person needs in order to work on it.
type Guide struct {
	Draft
	Choice
	SamplePath, SourceID string
	// Reviewed says that this revision has been previewed.
	Reviewed bool
	// Removals must be confirmed before the draft is applied.
	Removals []string
}

func (s *Service) guide(d draft) Guide {
	return Guide{
		Draft:      s.show(d),
		Choice:     d.chosen,
		SamplePath: d.sample.Path,
		SourceID:   d.sourceID,
		Reviewed:   d.reviewToken != "",
		Removals:   d.removals(),
	}
}

// Guide returns one of the caller's drafts.
func (s *Service) Guide(caller engine.Caller, id string) (Guide, error) {
	d, err := s.get(caller, id)
	if err != nil {
		return Guide{}, err
	}
	return s.guide(d), nil
}

// Guides lists the caller's drafts, by their sources.
func (s *Service) Guides(caller engine.Caller) (guides []Guide, err error) {
	if _, err := s.rights(caller); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.drafts.List(caller.GrantID) {
		guides = append(guides, s.guide(*d))
	}
	slices.SortFunc(guides, func(a, b Guide) int { return strings.Compare(a.SourceID+a.DraftID, b.SourceID+b.DraftID) })
	return guides, nil
}

// Columns are the chosen fields as the source's transforms leave them. A derived one has no type.
func (g Guide) Columns() []ingest.Field {
	columns, source := slices.Clone(g.Fields), g.Catalog.Source(g.SourceID)
	if source == nil {
		return nil
	}
	for _, t := range source.Transforms {
		name := cmp.Or(t.Column, t.Name)
		at := slices.IndexFunc(columns, func(f ingest.Field) bool { return strings.EqualFold(f.Name, name) })
		switch {
		case t.Kind == "derive" && at < 0:
			columns = append(columns, ingest.Field{Name: t.Name})
		case t.Kind == "rename" && at >= 0:
			columns[at].Name = t.To
		case t.Kind == "cast" && at >= 0:
			columns[at].SQLDataType = strings.ToUpper(t.Type)
		case t.Kind == "drop":
			columns = slices.DeleteFunc(columns, func(f ingest.Field) bool {
				return slices.Contains(t.Columns, f.Name)
			})
		}
	}
	return columns
}

// Own returns what the draft declares on its sampled source:
// processors, metrics, and the dashboards that chart those.
func (g Guide) Own() catalog.Catalog {
	own := catalog.New()
	own.Processors.Processors = g.Catalog.ProcessorsOf(g.SourceID)
	for _, metric := range g.Catalog.Metrics.Metrics {
		if source := g.Catalog.SourceOfMetric(metric); source != nil && source.ID == g.SourceID {
			own.Metrics.Metrics = append(own.Metrics.Metrics, metric)
		}
	}
	for _, dashboard := range g.Catalog.Dashboards.Dashboards {
		charts := false
		dashboard.EachTile("", func(_ string, tile catalog.Tile) { charts = charts || own.Metric(tile.Metric) != nil })
		if charts {
			own.Dashboards.Dashboards = append(own.Dashboards.Dashboards, dashboard)
		}
	}
	return own
}
