package release

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// model is the bound model in the terms that the typed query is planned over.
func (b boundModel) model() *meaning.Model {
	whole := b.Model
	if b.whole != nil {
		whole = *b.whole
	}
	return meaning.OfRelease(b.view, whole)
}

func asked(m store.Measure) catalog.Measure { return catalog.Measure{Name: m.Name, Metric: m.Name} }

// internalName returns a name that no element or column can have, since theirs never start with a space.
func internalName(name string) string { return " " + name }

// checkNames refuses a measure that names what the model lacks. It must not be in the model yet,
// so that no formula can reach itself.
func (b boundModel) checkNames(m store.Measure) error {
	if m.Formula != "" {
		used, err := meaning.NamesIn(m.Formula)
		for i := 0; err == nil && i < len(used); i++ {
			_, err = b.measure(used[i])
		}
		return err
	}
	object, err := b.object(m.Object)
	var properties []string
	if err == nil && m.Expression != "" {
		properties, err = meaning.NamesIn(m.Expression)
	}
	for _, name := range append(properties, m.Property) {
		if err == nil && name != "" {
			_, err = propertyOf(object, name)
		}
	}
	for _, filter := range m.Filters {
		filtered := cmp.Or(filter.Object, m.Object)
		if err == nil {
			_, err = b.filter(filtered, filter.Condition)
		}
		err = cmp.Or(err, b.checkRoute(m.Object, filtered))
	}
	return err
}

// with returns the model with one more measure.
func (b boundModel) with(m store.Measure) boundModel {
	b.Measures = append(slices.Clone(b.Measures), m)
	return b
}
