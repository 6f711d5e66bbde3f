package metric

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// A planner chooses, for each state of a query's metrics, the smallest table that gives its exact value.
type planner struct {
	catalog.Query
	// view has the rollups that the user's row filters fit.
	view    *access.View
	metrics []bound
	// shift is how far back the query compares, as far as is known before its grain is.
	shift *catalog.Shift
	scans []scan
}

// A scan is a branch that is being built: a source's rows or one of its rollups, with one metric's time column.
type scan struct {
	table      *access.Table
	metric     bound
	aggregates map[int]typed.Aggregate
}

// compile returns the tree for a request, to be run on view, and the metrics that it asks for.
func compile(view *access.View, req Request) (*sql.Query, []bound, error) {
	if len(req.Metrics) == 0 || len(req.Metrics) > MaxMetrics {
		return nil, nil, message.Error(engine.CodeInvalidArgument, "metric/count", MaxMetrics)
	}
	p := &planner{view: view}
	for _, id := range req.Metrics {
		found, err := find(view, id)
		if err != nil {
			return nil, nil, err
		}
		p.metrics = append(p.metrics, found)
	}
	var err error
	p.Query, p.shift, err = req.typed(p.metrics)
	if err != nil {
		return nil, nil, err
	}
	// Aggregates come first, as a formula reads only what is before it.
	var shown []catalog.Measure
	for _, metric := range p.metrics {
		formula, err := p.formula(metric)
		if err != nil {
			return nil, nil, err
		}
		shown = append(shown, catalog.Measure{Name: metric.ID, Formula: formula})
		if p.shift != nil {
			for _, show := range []string{"previous", "change", "growth"} {
				compared := catalog.Measure{Name: metric.ID + "_" + show, Show: show, Of: metric.ID, Since: p.shift}
				shown = append(shown, compared)
			}
		}
	}
	p.Measures = append(p.Measures, shown...)
	p.Query, err = typed.WithNames(p.Query)
	if err != nil {
		return nil, nil, err
	}
	tree, err := (&typed.Shape{Query: p.Query, Branches: p.branches, TypeOf: func(i int) sql.Type {
		found, _ := p.field(p.metrics[0], p.Dimensions[i].Field) // formula has found it
		return found.Type
	}}).Tree()
	return tree, p.metrics, message.WithoutPosition(err)
}

// field finds a column of a metric's source.
func (p *planner) field(metric bound, name string) (typed.Field, error) {
	if first := p.metrics[0]; first.hasTime() && metric.hasTime() && strings.EqualFold(name, first.time.Name) {
		return metric.time, nil
	}
	return typed.FieldOf(metric.table, name)
}

func (p *planner) formula(metric bound) (string, error) {
	names := slices.Concat(
		engine.Map(p.Dimensions, func(d catalog.Dimension) string { return d.Field }),
		engine.Map(p.Filters, func(f catalog.Filter) string { return f.Field }),
	)
	for _, name := range names {
		if _, err := p.field(metric, name); err != nil {
			return "", err
		}
	}
	tables := map[string]*access.Table{}
	for _, name := range slices.Sorted(maps.Keys(metric.states)) {
		tables[name] = p.smallestRollup(metric, metric.states[name])
		if tables[name] != nil {
			continue
		}
		if !metric.keepsRows() {
			return "", p.missingRollup(metric, metric.states[name])
		}
		clear(tables) // the rows are read anyway
		break
	}
	return typed.Bind(metric.Expression, func(name string) (string, error) {
		table := cmp.Or(tables[strings.ToLower(name)], metric.table)
		add := func(agg typed.Aggregate) string { return p.add(table, metric, agg) }
		return metric.states[strings.ToLower(name)].formula(table.Rollup, add)
	})
}

// add puts an aggregate into the scan of a table, once, and returns the name of its measure.
func (p *planner) add(table *access.Table, metric bound, agg typed.Aggregate) string {
	at := slices.IndexFunc(p.scans, func(s scan) bool { return s.table == table && s.metric.time == metric.time })
	if at < 0 {
		at = len(p.scans)
		p.scans = append(p.scans, scan{table: table, metric: metric, aggregates: map[int]typed.Aggregate{}})
	}
	for i, other := range p.scans[at].aggregates {
		if other.SQL == agg.SQL && slices.Equal(other.Args, agg.Args) {
			return sql.QuoteName(p.Measures[i].Name)
		}
	}
	name := fmt.Sprint(" s", len(p.Measures))
	p.scans[at].aggregates[len(p.Measures)] = agg
	p.Measures = append(p.Measures, catalog.Measure{Name: name, Aggregate: "state", Hidden: true})
	return sql.QuoteName(name)
}

func (p *planner) rollupsWith(metric bound, s state) (rollups []*access.Table) {
	for i := range p.view.Tables {
		rollup := &p.view.Tables[i]
		missing := func(kept part) bool { return rollup.Column(kept.name()) == nil }
		if rollup.Rollup && rollup.ID == metric.table.ID && !slices.ContainsFunc(s.parts(), missing) {
			rollups = append(rollups, rollup)
		}
	}
	return rollups
}

func (p *planner) smallestRollup(metric bound, s state) (smallest *access.Table) {
	for _, rollup := range p.rollupsWith(metric, s) {
		if p.lacks(rollup, metric).IsZero() && (smallest == nil || rollup.Version.Rows < smallest.Version.Rows) {
			smallest = rollup
		}
	}
	return smallest
}

// column names the column of a rollup that stands in for one of the source's:
// the same, or its periods where those are fine enough.
func column(table *access.Table, of typed.Field, fits func(grain string) bool) string {
	if table.Column(of.Name) != nil {
		return of.Name
	}
	for _, grain := range catalog.Grains {
		if name := bucketName(of.Name, grain); table.Column(name) != nil && fits(grain) {
			return name
		}
	}
	return ""
}

func (p *planner) dimensionIn(table *access.Table, metric bound, d catalog.Dimension) string {
	found, _ := p.field(metric, d.Field) // formula has found it
	return column(table, found, func(kept string) bool {
		return d.Grain != "" && typed.MovesWhole(catalog.Shift{Count: 1, Grain: d.Grain}, kept)
	})
}

func (p *planner) filterIn(table *access.Table, metric bound, filter catalog.Filter) (string, typed.Field) {
	found, _ := p.field(metric, filter.Field) // formula has found it
	return column(table, found, func(kept string) bool {
		// A shift without a grain is by the query's own, which the dimension has passed. Years of weeks are 52 of them.
		even := p.shift == nil || p.shift.Grain == "" || found != metric.time ||
			typed.MovesWhole(catalog.Shift{Count: max(p.shift.Count, 1), Grain: p.shift.Grain}, kept)
		return even && typed.CutsBetween(filter, kept)
	}), found
}

// lacks says what keeps a rollup from answering, or says nothing.
func (p *planner) lacks(rollup *access.Table, metric bound) phrase.Phrase {
	for _, d := range p.Dimensions {
		if p.dimensionIn(rollup, metric, d) != "" {
			continue
		}
		if d.Grain == "" {
			return phrase.Of("metric/lacks_column", d.Field)
		}
		return phrase.Of("metric/lacks_grain", d.Field, d.Grain)
	}
	for _, filter := range p.Filters {
		if name, found := p.filterIn(rollup, metric, filter); name == "" && found == metric.time {
			return phrase.Of("metric/lacks_range", filter.Field)
		} else if name == "" {
			return phrase.Of("metric/lacks_filtered_column", filter.Field)
		}
	}
	return phrase.Phrase{}
}

func (p *planner) missingRollup(metric bound, s state) error {
	rollups, lack := p.rollupsWith(metric, s), phrase.Of("metric/lacks_rule_columns")
	if len(rollups) > 0 {
		lack = p.lacks(rollups[0], metric)
	} else if metric.table.RowFilter == "" {
		return runRequired(metric)
	}
	return message.Error(CodeNoRollup, "metric/no_rollup", metric.table.Name, metric.ID, lack)
}

func (p *planner) branches(shift *catalog.Shift) ([]typed.Branch, error) {
	var branches []typed.Branch
	for _, s := range p.scans {
		b := typed.Branch{From: sql.QuoteName(s.table.Name), Aggregates: s.aggregates}
		for _, d := range p.Dimensions {
			b.Dimensions = append(b.Dimensions, typed.Grained(sql.QuoteName(p.dimensionIn(s.table, s.metric, d)), d.Grain))
		}
		for _, filter := range p.Filters {
			name, found := p.filterIn(s.table, s.metric, filter)
			subject := sql.QuoteName(name)
			if shift != nil && found == s.metric.time {
				subject = "DATE_ADD(" + subject + ", " + typed.Interval(*shift) + ")"
			}
			holds, err := typed.Condition(subject, found.Type, filter)
			if err != nil {
				return nil, err
			}
			b.Where = append(b.Where, holds)
		}
		branches = append(branches, b)
	}
	return branches, nil
}
