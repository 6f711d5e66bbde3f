package release

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// nameOf returns the name of the element that a reference means.
func (b boundModel) nameOf(r Reference, version int) (string, error) {
	isLocal := r.Ref == store.Ref{Kind: local}
	isPersisted := r.Kind == persisted && r.Name == ""
	switch {
	case r.Ref == store.Ref{}:
		return r.Name, nil
	case version >= 2 && isLocal:
		own := slices.DeleteFunc(b.elements(), func(e store.Element) bool { return e.Ref != nil })
		e, err := named(own, elementName, r.Name, noOwnElement)
		return e.Name, err
	case version >= 2 && isPersisted:
		e, err := b.element(r.Ref)
		return e.Name, err
	}
	return "", message.Error(engine.CodeInvalidArgument, "release/reference_form")
}

// A translation turns a model's Query into the typed query.
type translation struct {
	model   boundModel
	version int
	query   catalog.Query
	units   map[string]string
	// usual is the object of a dimension or a filter that names none.
	usual string
	// homes are the objects whose rows the query aggregates or lists.
	homes []string
}

// translate returns the typed query, and the units of its measures.
//
//  1. Each measure is asked for by name. The objects that they aggregate are the query's homes.
//  2. Each dimension and filter becomes a column. The caller must be able to reach its object from every home
//     by the way that everyone else takes.
func (b boundModel) translate(q Query) (catalog.Query, map[string]string, error) {
	isKnownVersion := q.Version == 1 || q.Version == 2
	if !isKnownVersion || len(q.Measures)+len(q.Dimensions)+len(q.Filters) > typed.MaxMeasures {
		return catalog.Query{}, nil, message.Error(engine.CodeInvalidArgument, "release/query_form", typed.MaxMeasures)
	}
	t := translation{model: b, version: q.Version, units: map[string]string{}}
	t.query = catalog.Query{Having: q.Having, Order: q.Order, Top: q.Top}
	err := t.addAll(q)
	return t.query, t.units, err
}

func (t *translation) addAll(q Query) (err error) {
	t.usual, err = t.model.nameOf(q.Object, q.Version)
	if err != nil {
		return err
	}
	for _, ref := range q.Measures {
		if err := t.addMeasure(ref); err != nil {
			return err
		}
	}
	t.homes = slices.Compact(slices.Sorted(slices.Values(t.homes)))
	for _, dimension := range q.Dimensions {
		if err := t.addDimension(dimension); err != nil {
			return err
		}
	}
	for _, filter := range q.Filters {
		if err := t.addFilter(filter); err != nil {
			return err
		}
	}
	return nil
}

func (t *translation) addMeasure(ref Reference) error {
	name, err := t.model.nameOf(ref, t.version)
	if err != nil {
		return err
	}
	measure, err := t.model.measure(name)
	if err != nil {
		return err
	}
	t.query.Measures = append(t.query.Measures, asked(measure))
	t.homes = append(t.homes, t.model.homesOf(measure)...)
	t.usual = cmp.Or(t.usual, t.homes[0])
	if measure.Unit != "" {
		t.units[measure.Name] = measure.Unit
	}
	return nil
}

func (t *translation) addDimension(d Dimension) error {
	object, err := t.reach(d.Object)
	if err != nil {
		return err
	}
	end, err := t.model.column(store.PropertyOf{Object: object, Property: d.Property})
	dimension := catalog.Dimension{
		Table: end.Table, Field: end.Column, Grain: d.Grain, Name: cmp.Or(d.Name, d.Property),
	}
	t.query.Dimensions = append(t.query.Dimensions, dimension)
	return err
}

func (t *translation) addFilter(f Filter) error {
	object, err := t.reach(f.Object)
	if err != nil {
		return err
	}
	filter, err := t.model.filter(object, f.Condition)
	t.query.Filters = append(t.query.Filters, filter)
	return err
}

// reach returns the name of an object, if the caller can get to it from every home.
func (t *translation) reach(ref Reference) (string, error) {
	name, err := t.model.nameOf(ref, t.version)
	if err != nil {
		return "", err
	}
	object := cmp.Or(name, t.usual)
	if len(t.homes) == 0 {
		t.homes = []string{object} // without measures, the first dimension's rows are listed
	}
	for _, home := range t.homes {
		if err := t.model.checkRoute(home, object); err != nil {
			return "", err
		}
	}
	return object, nil
}

// homesOf names the objects that a measure aggregates.
func (b boundModel) homesOf(m store.Measure) (objects []string) {
	if m.Formula == "" {
		return []string{m.Object}
	}
	for _, name := range b.needs(m.Name) {
		inner, _ := b.measure(name) // a bound model's formulas all resolve
		objects = append(objects, b.homesOf(inner)...)
	}
	return objects
}
