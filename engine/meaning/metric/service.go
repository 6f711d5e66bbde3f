// Package metric answers the catalog's metrics, from rollups where those are exact.
package metric

import (
	"context"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A Service answers for metrics.
type Service struct {
	trust.Core
	query *query.Service
	// isStale reports whether a source's files or declaration have changed since a version was made.
	isStale func(catalog.Source, store.TableVersion) bool
}

// NewService returns a Service.
func NewService(
	core trust.Core, queries *query.Service, isStale func(catalog.Source, store.TableVersion) bool,
) *Service {
	return &Service{Core: core, query: queries, isStale: isStale}
}

// WarnStale says that a source's files or declaration have changed since the answer's rows were ingested.
const WarnStale engine.Code = "STALE_DATA"

// The states of a Freshness.
const (
	stateFresh  = "fresh"
	stateStale  = "stale"
	stateNotRun = "not_run"
)

// A Freshness says how a source's data stands to its files.
type Freshness struct {
	Source string `json:"source"`
	// State is fresh, stale or not_run.
	State      string    `json:"state"`
	Version    store.ID  `json:"version,omitzero"`
	IngestedAt time.Time `json:"ingestedAt,omitzero"`
}

func (s *Service) freshness(source catalog.Source, table *access.Table) Freshness {
	if table == nil {
		return Freshness{Source: source.TableName(), State: stateNotRun}
	}
	found := Freshness{
		Source: table.Name, State: stateFresh, Version: table.Version.Number, IngestedAt: table.Version.CreatedAt,
	}
	if s.isStale(source, table.Version) {
		found.State = stateStale
	}
	return found
}

// Freshness lists the sources that the caller can read. One whose rollups wait for a run is stale too.
func (s *Service) Freshness(
	caller engine.Caller, ontology engine.OntologyRef, paging engine.Paging,
) (engine.List[Freshness], error) {
	view, err := s.Access.View(caller, ontology, engine.ScopeMetadata)
	if err != nil {
		return engine.List[Freshness]{}, err
	}
	var all []Freshness
	for _, source := range declared(view).Pipelines.Sources {
		if table := tableOf(view, source); table != nil || view.User.Role == store.RoleAdmin {
			found := s.freshness(source, table)
			if table != nil && !source.IsLive() && !HasRollups(declared(view), source, table.Version) {
				found.State = stateStale
			}
			all = append(all, found)
		}
	}
	return engine.Paginate(all, paging), nil
}

// An Info describes a metric.
type Info struct {
	ID          string `json:"id"`
	Description string `json:"description,omitempty"`
	Unit        string `json:"unit,omitempty"`
	Expression  string `json:"expression"`
	// Dimensions are kept in its rollup. OtherDimensions are answered from the rows.
	Dimensions      []string  `json:"dimensions"`
	OtherDimensions []string  `json:"otherDimensions,omitempty"`
	TimeColumn      string    `json:"timeColumn,omitempty"`
	Grains          []string  `json:"grains"`
	Freshness       Freshness `json:"freshness"`
	// TableID is its source's, or zero before that has been run.
	TableID store.ID `json:"-"`
}

func (b bound) info() Info {
	info := Info{
		ID: b.ID, Description: b.Description, Unit: b.Unit, Expression: b.Expression,
		Dimensions: []string{}, Grains: []string{},
	}
	if b.table == nil {
		return info
	}
	info.TableID = b.table.ID
	for _, column := range b.table.Columns {
		switch {
		case engine.IndexFold(b.processor.GroupBy, column.Name) >= 0:
			info.Dimensions = append(info.Dimensions, column.Name)
		case b.keepsRows() && column.Name != b.time.Name:
			info.OtherDimensions = append(info.OtherDimensions, column.Name)
		}
	}
	if b.hasTime() {
		info.TimeColumn = b.time.Name
		for _, grain := range catalog.Grains {
			if b.offersGrain(grain) {
				info.Grains = append(info.Grains, grain)
			}
		}
	}
	return info
}

// offersGrain reports whether the metric's rows,
// or else the periods that its rollup keeps, are fine enough for a grain.
func (b bound) offersGrain(grain string) bool {
	if grain == "hour" && b.time.Type.Kind == sql.Date {
		return false
	}
	return b.keepsRows() || typed.MovesWhole(catalog.Shift{Count: 1, Grain: grain}, b.processor.Time.Finest())
}

// Visible describes the metrics of a view, less their freshness.
func Visible(view *access.View) []Info { return engine.Map(visible(view, every), bound.info) }

// List describes the caller's metrics that hold every word of search.
func (s *Service) List(
	caller engine.Caller, ontology engine.OntologyRef, search string, paging engine.Paging,
) (engine.List[Info], error) {
	view, err := s.Access.View(caller, ontology, query.Scopes...)
	if err != nil {
		return engine.List[Info]{}, err
	}
	page := engine.Paginate(visible(view, holding(search)), paging)
	items := engine.Map(page.Items, func(b bound) Info {
		info := b.info()
		info.Freshness = s.freshness(b.source, b.table)
		return info
	})
	return engine.List[Info]{Items: items, Total: page.Total, HasMore: page.HasMore}, nil
}

// holding matches the metrics whose id, description and unit hold every word of search between them.
func holding(search string) func(catalog.Metric) bool {
	return func(m catalog.Metric) bool {
		text := strings.ToLower(m.ID + " " + m.Description + " " + m.Unit)
		for word := range strings.FieldsSeq(strings.ToLower(search)) {
			if !strings.Contains(text, word) {
				return false
			}
		}
		return true
	}
}

// Query answers a request as caller.
func (s *Service) Query(
	ctx context.Context, caller engine.Caller, ontology engine.OntologyRef, req Request,
) (engine.TableResult, error) {
	view, err := s.Access.View(caller, ontology, query.Scopes...)
	if err != nil {
		return engine.TableResult{}, err
	}
	return s.Answer(ctx, caller, view, req)
}

// Answer is Query on a view that is the caller's, computed for this call with query.Scopes.
func (s *Service) Answer(
	ctx context.Context, caller engine.Caller, view *access.View, req Request,
) (engine.TableResult, error) {
	view = query.WithRollups(view)
	tree, metrics, err := compile(view, req)
	if err != nil {
		return engine.TableResult{}, err
	}
	remarks := query.Remarks{ConfigHash: view.Ontology.Analytics.ConfigHash, Warnings: s.staleness(metrics), Typed: true}
	result, err := s.query.RunRemarked(ctx, caller, view, tree, req.MaxRows, remarks)
	return result, message.WithoutPosition(err)
}

// staleness warns once of each stale source of the metrics.
func (s *Service) staleness(metrics []bound) (warnings []engine.Warning) {
	checked := map[store.ID]bool{}
	for _, metric := range metrics {
		if !checked[metric.table.ID] && s.isStale(metric.source, metric.table.Version) {
			warnings = append(warnings, message.Warning(WarnStale, "metric/stale", metric.table.Name))
		}
		checked[metric.table.ID] = true
	}
	return warnings
}

// Run answers a typed query on a view that is the caller's, computed for this call with query.Scopes.
func (s *Service) Run(
	ctx context.Context, caller engine.Caller, view *access.View, links []access.Link, q catalog.Query, maxRows int,
) (engine.TableResult, error) {
	tree, err := typed.Compile(view, links, q)
	if err != nil {
		return engine.TableResult{}, err
	}
	result, err := s.query.RunRemarked(ctx, caller, view, tree, maxRows, query.Remarks{Typed: true})
	return result, message.WithoutPosition(err)
}
