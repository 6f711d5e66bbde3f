package analysis

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

func (r *reader) fits(q catalog.Query) bool { return typed.Fits(r.model, q) }

// maySeeWhatItNames reports whether the reader can see every knowledge base that another's item cites, and every
// table, column, metric and value in its queries.
func (r *reader) maySeeWhatItNames(ctx context.Context, it item) (bool, error) {
	if !(&job.Shown{KnowledgeBases: it.bases}).IsWithin(r.view) {
		return false, nil
	}
	hidesRows := slices.ContainsFunc(r.model.Tables, (*meaning.Table).IsRowFiltered)
	var filters []catalog.Filter
	for _, q := range it.queries {
		if !r.fits(q) || hidesRows && slices.ContainsFunc(q.Measures, quotesText) {
			return false, nil
		}
		filters = append(filters, filtersOf(q)...)
	}
	for i := 0; i < len(filters) && hidesRows; i++ {
		if may, err := r.maySeeValuesOf(ctx, filters[i]); !may || err != nil {
			return false, err
		}
	}
	return true, nil
}

// quotesText reports SQL with a text in it, which may be a value of any column.
func quotesText(m catalog.Measure) bool { return strings.Contains(m.Expression+m.Formula, "'") }

// filtersOf lists every filter on a column, each with its table.
func filtersOf(q catalog.Query) (all []catalog.Filter) {
	var add func(table string, filters []catalog.Filter, links []catalog.Has)
	add = func(table string, filters []catalog.Filter, links []catalog.Has) {
		for _, f := range filters {
			f.Table = cmp.Or(f.Table, table)
			all = append(all, f)
		}
		for _, has := range links {
			add(has.Table, has.Filters, nil)
		}
	}
	add(q.Table, q.Filters, q.Has)
	for _, m := range q.Measures {
		add(cmp.Or(m.Table, q.Table), m.Filters, m.Has)
	}
	for _, f := range q.Having {
		at := slices.IndexFunc(q.Dimensions, func(d catalog.Dimension) bool {
			return strings.EqualFold(cmp.Or(d.Name, d.Field), f.Field)
		})
		if at >= 0 {
			f.Table, f.Field = q.Dimensions[at].Table, q.Dimensions[at].Field
			add(q.Table, []catalog.Filter{f}, nil)
		}
	}
	return all
}

// maySeeValuesOf reports whether each value that a filter names is in a row that the reader can see.
// A period and a threshold are the owner's choice, and no values of the data.
func (r *reader) maySeeValuesOf(ctx context.Context, f catalog.Filter) (bool, error) {
	values := f.Values
	if f.Value != nil {
		values = []catalog.Scalar{*f.Value}
	}
	if len(values) == 0 || f.Whose != "" || f.Field == catalog.OwnTime {
		return true, nil
	}
	table := r.model.Table(f.Table)
	if table == nil || table.Column(f.Field) == nil {
		// What is no column is a named filter, which is true or false.
		isNamed := func(named *meaning.Filter) bool { return strings.EqualFold(named.ID, f.Field) }
		return slices.ContainsFunc(r.model.Filters(), isNamed), nil
	}
	op, namesValues := probeFor(f.Op, table.Column(f.Field).Type)
	for i := 0; i < len(values) && namesValues && table.IsRowFiltered(); i++ {
		probe := catalog.Query{
			Table:      table.Name,
			Dimensions: []catalog.Dimension{{Field: f.Field}},
			Filters:    []catalog.Filter{{Field: f.Field, Op: op, Values: values[i : i+1]}},
		}
		result, err := r.metrics.Run(ctx, r.caller, r.model, probe, 1)
		if refusal, isRefusal := errors.AsType[*engine.Error](err); isRefusal && !refusal.Retryable {
			return false, ctx.Err()
		}
		if err != nil || result.RowCount == 0 {
			return false, err
		}
	}
	return true, nil
}

// probeFor returns the operator that finds the rows which have a filter's value.
func probeFor(op catalog.Op, typ sql.Type) (probe catalog.Op, namesValues bool) {
	switch op {
	case catalog.OpContains, catalog.OpNotContains, catalog.OpStartsWith, catalog.OpEndsWith:
		return catalog.OpContains, true
	case catalog.OpLess, catalog.OpAtMost, catalog.OpGreater, catalog.OpAtLeast, catalog.OpBetween:
		return catalog.OpIn, typ.Kind == sql.Varchar
	}
	return catalog.OpIn, !typ.IsTemporal() && typ.Kind != sql.Boolean
}
