package release

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A bound is a model whose every object and property is there in a view.
type bound struct {
	store.Model
	view *access.View
	// allLinks are the release's, hidden ones too.
	allLinks []store.ModelLink
}

// visible cuts a model down to what a view can read. A column that has changed its family of types is left out too.
func visible(view *access.View, whole store.Model) bound {
	b := bound{view: view, allLinks: whole.Links, Model: store.Model{Name: whole.Name, Description: whole.Description}}
	for _, object := range whole.Objects {
		table, err := sourceOf(view, object.Source)
		if err != nil {
			continue
		}
		object.Properties = slices.DeleteFunc(slices.Clone(object.Properties), func(p store.Property) bool {
			column := table.Column(p.SourceField)
			return column == nil || family(column.Type) != family(p.Type)
		})
		if slices.ContainsFunc(object.Key, func(name string) bool { _, err := propertyOf(object, name); return err != nil }) {
			object.Key = nil
		}
		object.Fingerprint = fingerprint(object.Source, fieldsOf(object))
		b.Objects = append(b.Objects, object)
	}
	b.Links = slices.DeleteFunc(slices.Clone(whole.Links), func(link store.ModelLink) bool { _, err := b.link(link); return err != nil })
	for _, measure := range whole.Measures {
		if b.checkMeasure(measure) == nil {
			b.Measures = append(b.Measures, measure)
		}
	}
	return b
}

func (b bound) elements() []store.Element {
	return slices.Concat(engine.Map(b.Objects, objectElement), engine.Map(b.Links, linkElement), engine.Map(b.Measures, measureElement))
}

func objectElement(o store.ModelObject) store.Element { return o.Element }
func linkElement(l store.ModelLink) store.Element     { return l.Element }
func measureElement(m store.Measure) store.Element    { return m.Element }

func named[T any](items []T, nameOf func(T) string, name, what string) (item T, err error) {
	if i := slices.IndexFunc(items, func(item T) bool { return strings.EqualFold(nameOf(item), name) }); i >= 0 {
		return items[i], nil
	}
	return item, message.Error(CodeReferenceNotFound, "release/no_named", what, name, message.Suggest(name, engine.Map(items, nameOf)))
}

func (b bound) object(name string) (store.ModelObject, error) {
	return named(b.Objects, func(o store.ModelObject) string { return o.Name }, name, "object")
}

func (b bound) measure(name string) (store.Measure, error) {
	return named(b.Measures, func(m store.Measure) string { return m.Name }, name, "measure")
}

func propertyOf(object store.ModelObject, name string) (store.Property, error) {
	return named(object.Properties, func(p store.Property) string { return p.Name }, name, "property of "+object.Name)
}

func (b bound) table(object store.ModelObject) *access.Table {
	table, _ := sourceOf(b.view, object.Source) // a bound's sources are all there
	return table
}

// column finds the column behind a property.
func (b bound) column(of store.PropertyOf) (access.LinkEnd, error) {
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

func (b bound) link(link store.ModelLink) (access.Link, error) {
	from, fromErr := b.column(link.From)
	to, toErr := b.column(link.To)
	return access.Link{From: from, To: to, Cardinality: link.Cardinality}, cmp.Or(fromErr, toErr)
}

func (b bound) links() []access.Link {
	return engine.Map(b.Links, func(declared store.ModelLink) access.Link {
		link, _ := b.link(declared) // a bound's links all resolve
		return link
	})
}

// checkRoute refuses a way around a hidden link, which would give this user another number than everyone else.
func (b bound) checkRoute(from, to string) error {
	if len(b.allLinks) > len(b.Links) && !slices.Equal(route(b.allLinks, from, to), route(b.Links, from, to)) {
		return message.Error(typed.CodeNoLink, "release/no_link_can", from, to)
	}
	return nil
}

func (b bound) filter(object string, condition store.Condition) (catalog.Filter, error) {
	end, err := b.column(store.PropertyOf{Object: object, Property: condition.Property})
	return catalog.Filter{Table: end.Table, Field: end.Column, Op: condition.Op, Value: condition.Value, Values: condition.Values}, err
}

func (b bound) aggregate(m store.Measure) (catalog.Measure, error) {
	object, err := b.object(m.Object)
	if err != nil {
		return catalog.Measure{}, err
	}
	translated := catalog.Measure{Aggregate: m.Aggregate, Table: b.table(object).Name}
	if m.Property != "" {
		property, err := propertyOf(object, m.Property)
		if translated.Field = property.SourceField; err != nil {
			return translated, err
		}
	}
	if m.Expression != "" {
		translated.Expression, err = typed.Bind(m.Expression, func(name string) (string, error) {
			property, err := propertyOf(object, name)
			return sql.QuoteName(property.SourceField), err
		})
	}
	for _, declared := range m.Filters {
		filter, filterErr := b.filter(cmp.Or(declared.Object, m.Object), declared.Condition)
		translated.Filters, err = append(translated.Filters, filter), cmp.Or(err, filterErr, b.checkRoute(m.Object, cmp.Or(declared.Object, m.Object)))
	}
	return translated, err
}

// parts translates a measure: the hidden measures that its formula reads, and last itself.
func (b bound) parts(root store.Measure) (parts []catalog.Measure, err error) {
	var add func(m store.Measure, name string) error
	add = func(m store.Measure, name string) (err error) {
		var translated catalog.Measure
		if m.Formula == "" {
			translated, err = b.aggregate(m)
		} else {
			translated.Formula, err = typed.Bind(m.Formula, func(used string) (string, error) {
				inner, err := b.measure(used)
				// No element's name starts with a space, and two models may share every name.
				part := " " + engine.SHA256(fmt.Appendf(nil, "%q %q %v", root.Name, inner.Name, root.Ref))[:16]
				if err == nil && !slices.ContainsFunc(parts, func(p catalog.Measure) bool { return p.Name == part }) {
					err = add(inner, part)
				}
				return sql.QuoteName(part), err
			})
		}
		translated.Name, translated.Hidden = name, name != root.Name
		parts = append(parts, translated)
		return err
	}
	err = add(root, root.Name)
	return parts, err
}

// checkMeasure says why a measure cannot join the model. It must not be in it yet, so no formula can reach itself.
func (b bound) checkMeasure(m store.Measure) error {
	parts, err := b.parts(m)
	if err == nil && slices.ContainsFunc(m.Filters, func(f store.ModelFilter) bool { return f.Object != "" }) {
		_, err = typed.Compile(b.view, b.links(), catalog.Query{Measures: parts})
	}
	return err
}

// A Term is a published measure in the typed query's words.
type Term struct {
	store.Measure
	// Parts go into a query together: the hidden ones that a formula reads, and last the measure under its own name.
	Parts []catalog.Measure
	// Domain and Release say where it was published.
	Domain, Release store.ID
}

// Published returns what the current releases add to a view: the measures that it can read, and their models' links.
func Published(view *access.View) (terms []Term, links []access.Link) {
	for _, release := range view.Releases {
		b := visible(view, release.Model)
		for _, measure := range b.Measures {
			if !slices.ContainsFunc(terms, func(t Term) bool { return *t.Ref == *measure.Ref }) {
				parts, _ := b.parts(measure) // visible has checked it
				terms = append(terms, Term{Measure: measure, Parts: parts, Domain: release.DomainID, Release: release.Number})
			}
		}
		for _, link := range b.links() {
			if !slices.Contains(links, link) {
				links = append(links, link)
			}
		}
	}
	return terms, links
}
