package metric

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// maxLinkedDimensions bounds those that are listed. The others can be asked for all the same.
const maxLinkedDimensions = 40

// An Info describes a metric.
type Info struct {
	ID          string   `json:"id"`
	Label       string   `json:"label,omitempty"`
	Description string   `json:"description,omitempty"`
	Unit        string   `json:"unit,omitempty"`
	Format      string   `json:"format,omitempty"`
	Synonyms    []string `json:"synonyms,omitempty"`

	Expression string           `json:"expression"`
	Filter     string           `json:"filter,omitempty"`
	OverTime   catalog.OverTime `json:"overTime,omitempty"`
	// ReleaseID is set for a measure of a published model.
	ReleaseID string `json:"releaseId,omitempty"`
	// Problem says why it cannot be answered. Only admins are shown such a metric.
	Problem *engine.Error `json:"problem,omitempty"`

	// Dimensions are those that its processor groups by or, without one, the categories of its table.
	// OtherDimensions are that table's other columns, and LinkedDimensions the categories of the
	// rows that it belongs to.
	Dimensions       []string  `json:"dimensions"`
	OtherDimensions  []string  `json:"otherDimensions,omitempty"`
	LinkedDimensions []string  `json:"linkedDimensions,omitempty"`
	TimeColumn       string    `json:"timeColumn,omitempty"`
	Grains           []string  `json:"grains"`
	Freshness        Freshness `json:"freshness"`

	// Metric is what is described.
	Metric *meaning.Metric `json:"-"`
	// TableID is that of the first table that it aggregates, or zero if it has a Problem.
	TableID store.ID `json:"-"`
}

// Visible describes the metrics of a view, less their freshness.
func Visible(view *access.View) []Info { return Describe(meaning.Of(view)) }

// Describe describes the metrics of a model, less their freshness.
func Describe(model *meaning.Model) []Info {
	return engine.Map(model.Metrics(), newDescriber(model).info)
}

// List describes the caller's metrics that hold every word of search.
func (s *Service) List(
	caller engine.Caller, ontology engine.OntologyRef, search string, paging engine.Paging,
) (engine.List[Info], error) {
	view, err := s.Access.View(caller, ontology, query.Scopes...)
	if err != nil {
		return engine.List[Info]{}, err
	}
	model := meaning.Of(view)
	lacksWord := func(m *meaning.Metric) bool { return !holds(m, search) }
	page := engine.Paginate(slices.DeleteFunc(slices.Clone(model.Metrics()), lacksWord), paging)
	items := engine.Map(page.Items, newDescriber(model).info)
	for i := range items {
		items[i].Freshness = s.freshnessOf(model, items[i].Metric)
	}
	return engine.List[Info]{Items: items, Total: page.Total, HasMore: page.HasMore}, nil
}

// holds reports whether a metric's names, description and unit hold every word of search between them.
func holds(m *meaning.Metric, search string) bool {
	text := strings.ToLower(strings.Join(append([]string{m.ID, m.Label, m.Description, m.Unit}, m.Synonyms...), " "))
	for word := range strings.FieldsSeq(strings.ToLower(search)) {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

type describer struct {
	model *meaning.Model
	// above holds each table that has been looked at, and then those that its rows belong to.
	above map[*meaning.Table][]*meaning.Table
}

func newDescriber(model *meaning.Model) describer {
	return describer{model: model, above: map[*meaning.Table][]*meaning.Table{}}
}

func (d describer) info(m *meaning.Metric) Info {
	info := Info{
		ID: m.ID, Label: m.Label, Description: m.Description, Unit: m.Unit, Format: m.Format, Synonyms: m.Synonyms,
		Expression: m.Expression, Filter: m.Filter, OverTime: m.OverTime,
		Dimensions: []string{}, Grains: []string{}, Metric: m,
	}
	if m.Publication != nil {
		info.ReleaseID = m.Publication.Ref.RevisionID
	}
	if m.Problem != nil {
		info.Problem = message.Public(m.Problem)
		return info
	}
	home := m.Tables()[0]
	info.TableID = home.ID
	d.addOwnDimensions(&info, m)
	d.addLinkedDimensions(&info, m)
	if date := m.Time(); date != nil {
		info.TimeColumn = date.Path()
		if date.Table == home {
			info.TimeColumn = date.Name
		}
		info.Grains = slices.DeleteFunc(slices.Clone(catalog.Grains), func(grain string) bool {
			return !d.offers(m, grain)
		})
	}
	return info
}

func isCategory(c *meaning.Column) bool {
	return c.Role == catalog.RoleDimension || c.Role == catalog.RoleFlag
}

// addOwnDimensions lists the columns that can be named bare: those that each table of the metric has, unless those
// tables are linked.
func (d describer) addOwnDimensions(info *Info, m *meaning.Metric) {
	tables := m.Tables()
	processor := d.model.Catalog().Processor(m.Processor)
	for _, column := range tables[0].Columns {
		differs := func(other *meaning.Table) bool {
			return other.Column(column.Name) == nil || d.belongs(other, tables[0]) || d.belongs(tables[0], other)
		}
		switch {
		case slices.ContainsFunc(tables[1:], differs):
		case processor != nil && engine.IndexFold(processor.GroupBy, column.Name) >= 0:
			info.Dimensions = append(info.Dimensions, column.Name)
		case !tables[0].KeepsRows():
			if processor == nil && d.isKept(column) && column != m.Time() {
				info.Dimensions = append(info.Dimensions, column.Name)
			}
		case processor == nil && isCategory(column):
			info.Dimensions = append(info.Dimensions, column.Name)
		case column != m.Time():
			info.OtherDimensions = append(info.OtherDimensions, column.Name)
		}
	}
}

// isKept reports whether a rollup of a column's table groups by it.
func (d describer) isKept(column *meaning.Column) bool {
	processors := d.model.Catalog().ProcessorsOf(column.Table.Source().ID)
	return slices.ContainsFunc(processors, func(p catalog.Processor) bool {
		return engine.IndexFold(p.GroupBy, column.Name) >= 0
	})
}

func (d describer) addLinkedDimensions(info *Info, m *meaning.Metric) {
	tables := m.Tables()
	for _, table := range d.upFrom(tables[0]) {
		isBeyond := func(home *meaning.Table) bool { return !d.belongs(home, table) || !home.KeepsRows() }
		if slices.ContainsFunc(tables, isBeyond) || len(tables) == 1 && table == tables[0] {
			continue
		}
		for _, column := range table.Columns {
			if isCategory(column) && len(info.LinkedDimensions) < maxLinkedDimensions {
				info.LinkedDimensions = append(info.LinkedDimensions, column.Path())
			}
		}
	}
}

func (d describer) upFrom(table *meaning.Table) []*meaning.Table {
	if d.above[table] == nil {
		d.above[table] = append([]*meaning.Table{table}, d.model.Parents(table)...)
	}
	return d.above[table]
}

func (d describer) belongs(table, to *meaning.Table) bool {
	return slices.Contains(d.upFrom(table), to)
}

// offers reports whether a metric's rows, or else the periods that its rollup keeps, are fine enough for a grain.
func (d describer) offers(m *meaning.Metric, grain string) bool {
	if grain == "hour" && m.Time().Type.Kind == sql.Date {
		return false
	}
	return m.Tables()[0].KeepsRows() || typed.MovesWhole(catalog.Shift{Count: 1, Grain: grain}, finestGrain(d.model, m))
}
