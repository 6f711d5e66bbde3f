package release

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// aggregate translates a measure that is no formula.
func (b boundModel) aggregate(m store.Measure) (catalog.Measure, error) {
	object, err := b.object(m.Object)
	if err != nil {
		return catalog.Measure{}, err
	}
	translated := catalog.Measure{Aggregate: m.Aggregate, Table: b.table(object).Name}
	if m.Property != "" {
		property, err := propertyOf(object, m.Property)
		if err != nil {
			return translated, err
		}
		translated.Field = property.SourceField
	}
	if m.Expression != "" {
		translated.Expression, err = typed.Bind(m.Expression, func(name string) (string, error) {
			property, err := propertyOf(object, name)
			return sql.QuoteName(property.SourceField), err
		})
		if err != nil {
			return translated, err
		}
	}
	for _, declared := range m.Filters {
		filtered := cmp.Or(declared.Object, m.Object)
		filter, err := b.filter(filtered, declared.Condition)
		if err != nil {
			return translated, err
		}
		if err := b.checkRoute(m.Object, filtered); err != nil {
			return translated, err
		}
		translated.Filters = append(translated.Filters, filter)
	}
	return translated, nil
}

// parts translates a measure: the hidden measures that its formula reads, and last itself.
func (b boundModel) parts(root store.Measure) ([]catalog.Measure, error) {
	list := partList{model: b, root: root}
	err := list.add(root, root.Name)
	return list.parts, err
}

// A partList gathers the parts of one measure, each after those that it reads.
type partList struct {
	model boundModel
	root  store.Measure
	parts []catalog.Measure
}

func (l *partList) add(m store.Measure, name string) (err error) {
	var part catalog.Measure
	if m.Formula == "" {
		part, err = l.model.aggregate(m)
	} else {
		part.Formula, err = typed.Bind(m.Formula, l.addUsed)
	}
	part.Name = name
	part.Hidden = name != l.root.Name
	l.parts = append(l.parts, part)
	return err
}

// addUsed adds, once, a measure that a formula names, and returns the SQL that stands for it.
func (l *partList) addUsed(used string) (string, error) {
	inner, err := l.model.measure(used)
	if err != nil {
		return "", err
	}
	// One query may use two models, which may share every name.
	name := internalName(engine.SHA256(fmt.Appendf(nil, "%q %q %v", l.root.Name, inner.Name, l.root.Ref))[:16])
	if !slices.ContainsFunc(l.parts, func(p catalog.Measure) bool { return p.Name == name }) {
		err = l.add(inner, name)
	}
	return sql.QuoteName(name), err
}

// internalName returns a name that no element or column can have, since theirs never start with a space.
func internalName(name string) string { return " " + name }

// checkMeasure says why a measure cannot join the model. It must not be in it yet, so no formula can reach itself.
func (b boundModel) checkMeasure(m store.Measure) error {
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
				terms = append(terms, Term{
					Measure: measure,
					Parts:   parts,
					Domain:  release.DomainID,
					Release: release.Number,
				})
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
