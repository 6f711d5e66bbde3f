package release

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// A boundModel is a model whose every object and property is there in a view.
type boundModel struct {
	store.Model
	view *access.View
	// whole is the release's model, hidden parts too. It is nil for a candidate.
	whole *store.Model
}

// visible cuts a model down to what a view can read: first its objects, then the links between those,
// and then the measures that name only those.
func visible(view *access.View, whole store.Model) boundModel {
	b := boundModel{view: view, whole: &whole}
	b.Name, b.Description = whole.Name, whole.Description
	for _, object := range whole.Objects {
		if table, err := sourceOf(view, object.Source); err == nil {
			b.Objects = append(b.Objects, readablePart(object, table))
		}
	}
	b.Links = slices.DeleteFunc(slices.Clone(whole.Links), func(link store.ModelLink) bool {
		_, err := b.link(link)
		return err != nil
	})
	for _, measure := range whole.Measures {
		if b.checkNames(measure) == nil {
			b.Measures = append(b.Measures, measure)
		}
	}
	return b
}

// readablePart leaves out the properties whose columns are hidden, are gone or have changed their family of types.
func readablePart(object store.ModelObject, table *access.Table) store.ModelObject {
	object.Properties = slices.DeleteFunc(slices.Clone(object.Properties), func(p store.Property) bool {
		column := table.Column(p.SourceField)
		return column == nil || family(column.Type) != family(p.Type)
	})
	for _, name := range object.Key {
		if _, err := propertyOf(object, name); err != nil {
			object.Key = nil
		}
	}
	object.Fingerprint = fingerprint(object.Source, fieldsOf(object))
	return object
}

func elementName(e store.Element) string { return e.Name }

func (b boundModel) elements() []store.Element {
	return slices.Concat(
		engine.Map(b.Objects, objectElement), engine.Map(b.Links, linkElement), engine.Map(b.Measures, measureElement),
	)
}

func objectElement(o store.ModelObject) store.Element { return o.Element }
func linkElement(l store.ModelLink) store.Element     { return l.Element }
func measureElement(m store.Measure) store.Element    { return m.Element }

// The messages for an item that is missing. Each takes the name and a suggestion.
const (
	noElement    phrase.ID = "release/no_element"
	noOwnElement phrase.ID = "release/no_own_element"
	noObject     phrase.ID = "release/no_object"
	noMeasure    phrase.ID = "release/no_measure"
)

// named finds an item without regard to case.
func named[T any](items []T, nameOf func(T) string, name string, missing phrase.ID) (item T, err error) {
	names := engine.Map(items, nameOf)
	if i := engine.IndexFold(names, name); i >= 0 {
		return items[i], nil
	}
	return item, message.Error(CodeReferenceNotFound, missing, name, message.Suggest(name, names))
}

func (b boundModel) object(name string) (store.ModelObject, error) {
	return named(b.Objects, func(o store.ModelObject) string { return o.Name }, name, noObject)
}

func (b boundModel) measure(name string) (store.Measure, error) {
	return named(b.Measures, func(m store.Measure) string { return m.Name }, name, noMeasure)
}

func propertyOf(object store.ModelObject, name string) (store.Property, error) {
	names := engine.Map(object.Properties, func(p store.Property) string { return p.Name })
	if i := engine.IndexFold(names, name); i >= 0 {
		return object.Properties[i], nil
	}
	near := message.Suggest(name, names)
	return store.Property{}, message.Error(CodeReferenceNotFound, "release/no_property", name, near, object.Name)
}

func (b boundModel) table(object store.ModelObject) *access.Table {
	table, _ := sourceOf(b.view, object.Source) // a bound model's sources are all there
	return table
}

// column finds the column behind a property.
func (b boundModel) column(of store.PropertyOf) (access.LinkEnd, error) {
	object, err := b.object(of.Object)
	if err != nil {
		return access.LinkEnd{}, err
	}
	property, err := propertyOf(object, of.Property)
	if err != nil {
		return access.LinkEnd{}, err
	}
	table := b.table(object)
	return access.LinkEnd{TableID: table.ID, Table: table.Name, Column: table.Column(property.SourceField).Name}, nil
}

func (b boundModel) link(link store.ModelLink) (access.Link, error) {
	from, fromErr := b.column(link.From)
	to, toErr := b.column(link.To)
	return access.Link{From: from, To: to, Cardinality: link.Cardinality}, cmp.Or(fromErr, toErr)
}

// checkRoute refuses a way around a hidden link, which would give this user another number than everyone else.
func (b boundModel) checkRoute(from, to string) error {
	lacksLinks := b.whole != nil && len(b.whole.Links) > len(b.Links)
	if lacksLinks && !slices.Equal(route(b.whole.Links, from, to), route(b.Links, from, to)) {
		return message.Error(meaning.CodeNoLink, "release/no_visible_link", from, to)
	}
	return nil
}

func (b boundModel) filter(object string, condition store.Condition) (catalog.Filter, error) {
	end, err := b.column(store.PropertyOf{Object: object, Property: condition.Property})
	return catalog.Filter{
		Table:  end.Table,
		Field:  end.Column,
		Op:     condition.Op,
		Value:  condition.Value,
		Values: condition.Values,
	}, err
}
