package authoring

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/goccy/go-yaml"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// A section is one file of the catalog and the list of objects in it.
type section interface {
	names() (stem, kind string)
	// replace, set and remove give c a new list, and leave the old one as it was.
	replace(c *catalog.Catalog, content jsontext.Value) error
	set(c *catalog.Catalog, id string, value jsontext.Value) error
	remove(c *catalog.Catalog, id string) bool
	ids(c *catalog.Catalog) []string
	// index gives the place of an object, or -1.
	index(c *catalog.Catalog, id string) int
	compare(before, after *catalog.Catalog) Changes
	// merge puts into whole, in place of what is not in rest, the objects of part. They keep their places.
	merge(whole, rest, part *catalog.Catalog)
	text(c *catalog.Catalog) []byte
}

// A listOf is the section of a file of type F, which lists objects of type T.
type listOf[F, T any] struct {
	stem, kind string
	file       func(*catalog.Catalog) *F
	list       func(*F) *[]T
	id         func(T) string
}

var (
	ontologiesSection = listOf[catalog.OntologiesFile, catalog.Ontology]{
		stem: "ontologies",
		kind: "ontologies",
		file: func(c *catalog.Catalog) *catalog.OntologiesFile { return &c.Ontologies },
		list: func(f *catalog.OntologiesFile) *[]catalog.Ontology { return &f.Ontologies },
		id:   func(item catalog.Ontology) string { return item.ID },
	}
	pipelinesSection = listOf[catalog.PipelinesFile, catalog.Source]{
		stem: "pipelines",
		kind: "sources",
		file: func(c *catalog.Catalog) *catalog.PipelinesFile { return &c.Pipelines },
		list: func(f *catalog.PipelinesFile) *[]catalog.Source { return &f.Sources },
		id:   func(item catalog.Source) string { return item.ID },
	}
	processorsSection = listOf[catalog.ProcessorsFile, catalog.Processor]{
		stem: "processors",
		kind: "processors",
		file: func(c *catalog.Catalog) *catalog.ProcessorsFile { return &c.Processors },
		list: func(f *catalog.ProcessorsFile) *[]catalog.Processor { return &f.Processors },
		id:   func(item catalog.Processor) string { return item.ID },
	}
	metricsSection = listOf[catalog.MetricsFile, catalog.Metric]{
		stem: "metrics",
		kind: "metrics",
		file: func(c *catalog.Catalog) *catalog.MetricsFile { return &c.Metrics },
		list: func(f *catalog.MetricsFile) *[]catalog.Metric { return &f.Metrics },
		id:   func(item catalog.Metric) string { return item.ID },
	}
	dashboardsSection = listOf[catalog.DashboardsFile, catalog.Dashboard]{
		stem: "dashboards",
		kind: "dashboards",
		file: func(c *catalog.Catalog) *catalog.DashboardsFile { return &c.Dashboards },
		list: func(f *catalog.DashboardsFile) *[]catalog.Dashboard { return &f.Dashboards },
		id:   func(item catalog.Dashboard) string { return item.ID },
	}

	sections = []section{ontologiesSection, pipelinesSection, processorsSection, metricsSection, dashboardsSection}
)

// sectionNamed takes a file's stem or its kind of object, in the singular or the plural.
func sectionNamed(name string) (section, error) {
	if name == "ontology" {
		return ontologiesSection, nil
	}
	for _, s := range sections {
		stem, kind := s.names()
		if name == stem || name == kind || name+"s" == kind {
			return s, nil
		}
	}
	return nil, message.Error(engine.CodeInvalidArgument, "authoring/no_section", name)
}

// decode reads JSON, or YAML that is given as a JSON string.
func decode(content jsontext.Value, into any) error {
	var text string
	if content.Kind() == '"' && json.Unmarshal(content, &text) == nil {
		source, issues := catalog.AsText("", []byte(text))
		if len(issues) > 0 {
			return &engine.Error{Code: engine.CodeInvalidArgument, Phrase: issues[0].Message}
		}
		return yaml.UnmarshalWithOptions(source, into, yaml.Strict())
	}
	return json.Unmarshal(content, into, json.RejectUnknownMembers(true))
}

func same(a, b any) bool {
	left, errLeft := engine.Canonical(a)
	right, errRight := engine.Canonical(b)
	return errLeft == nil && errRight == nil && bytes.Equal(left, right)
}

func (l listOf[F, T]) names() (stem, kind string) { return l.stem, l.kind }

func (l listOf[F, T]) items(c *catalog.Catalog) *[]T { return l.list(l.file(c)) }

func (l listOf[F, T]) index(c *catalog.Catalog, id string) int {
	return slices.IndexFunc(*l.items(c), func(item T) bool { return strings.EqualFold(l.id(item), id) })
}

func (l listOf[F, T]) ids(c *catalog.Catalog) []string { return engine.Map(*l.items(c), l.id) }

func (l listOf[F, T]) replace(c *catalog.Catalog, content jsontext.Value) error {
	fresh := catalog.New()
	err := decode(content, l.file(&fresh))
	*l.file(c) = *l.file(&fresh)
	return err
}

func (l listOf[F, T]) set(c *catalog.Catalog, id string, value jsontext.Value) error {
	var item T
	if id != "" {
		named, _ := json.Marshal(map[string]string{"id": id}) // text always marshals
		// Every object has an id, which the value may then leave out.
		_ = json.Unmarshal(named, &item)
	}
	if err := decode(value, &item); err != nil {
		return err
	}
	if id == "" {
		id = l.id(item)
	}
	items := slices.Clone(*l.items(c))
	if at := l.index(c, id); at >= 0 {
		items[at] = item
	} else {
		items = append(items, item)
	}
	*l.items(c) = items
	return nil
}

func (l listOf[F, T]) remove(c *catalog.Catalog, id string) bool {
	at := l.index(c, id)
	if at >= 0 {
		*l.items(c) = slices.Delete(slices.Clone(*l.items(c)), at, at+1)
	}
	return at >= 0
}

func (l listOf[F, T]) compare(before, after *catalog.Catalog) Changes {
	changes := Changes{Added: []string{}, Removed: []string{}, Changed: []string{}}
	for _, item := range *l.items(after) {
		if at := l.index(before, l.id(item)); at < 0 {
			changes.Added = append(changes.Added, l.id(item))
		} else if !same(item, (*l.items(before))[at]) {
			changes.Changed = append(changes.Changed, l.id(item))
		}
	}
	for _, id := range l.ids(before) {
		if l.index(after, id) < 0 {
			changes.Removed = append(changes.Removed, id)
		}
	}
	return changes
}

func (l listOf[F, T]) merge(whole, rest, part *catalog.Catalog) {
	var merged []T
	own := *l.items(part)
	for _, item := range *l.items(whole) {
		if l.index(rest, l.id(item)) >= 0 {
			merged = append(merged, item)
		} else if len(own) > 0 {
			merged, own = append(merged, own[0]), own[1:]
		}
	}
	*l.items(whole) = append(merged, own...)
}

func (l listOf[F, T]) text(c *catalog.Catalog) []byte { return catalog.Render(l.file(c)) }
