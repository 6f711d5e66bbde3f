package ingest

import (
	"maps"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// Drops are what a table loses with its next version.
type Drops struct {
	// Files are no longer read, and Rows are those that they gave.
	Files []string `json:"files,omitempty"`
	Rows  int64    `json:"rows,omitzero"`
	// FixedTypes are written column=TYPE.
	FixedTypes []string `json:"fixedTypes,omitempty"`
	Columns    []string `json:"columns,omitempty"`
	// RulesOf names the users whose rules on the table no longer fit it, and who can then read none of it.
	RulesOf []string `json:"rulesOf,omitempty"`
	// Metrics, Filters, Views and Tiles worked before and no longer do.
	Metrics []string `json:"metrics,omitempty"`
	Filters []string `json:"filters,omitempty"`
	Views   []string `json:"views,omitempty"`
	Tiles   []string `json:"tiles,omitempty"`

	// isReplace is set where the user takes files out. Else only what breaks is told.
	isReplace bool
}

// someOf lists the first of names, and counts the rest.
func someOf(names []string) phrase.Phrase {
	listed := message.Commas(names[:min(len(names), message.MaxListedNames)])
	if len(names) > message.MaxListedNames {
		return phrase.Of("ingest/and_more", listed, len(names)-message.MaxListedNames)
	}
	return listed
}

// Sentences tells what is dropped from a table, a line for each kind.
func (d Drops) Sentences(table string) (sentences []phrase.Phrase) {
	if len(d.Files) > 0 {
		sentences = append(sentences, phrase.Of("parts/drops_files", table, someOf(d.Files), d.Rows))
	}
	if len(d.FixedTypes) > 0 {
		sentences = append(sentences, phrase.Of("parts/drops_types", table, someOf(d.FixedTypes)))
	}
	if len(d.Columns) > 0 {
		sentences = append(sentences, phrase.Of("parts/drops_columns", table, someOf(d.Columns)))
	}
	if len(d.RulesOf) > 0 {
		sentences = append(sentences, phrase.Of("parts/breaks_rules", table, someOf(d.RulesOf)))
	}
	named := func(id phrase.ID, names []string) []phrase.Phrase {
		return engine.Map(names, func(name string) phrase.Phrase { return phrase.Of(id, name) })
	}
	broken := slices.Concat(named("remove/metric", d.Metrics), named("remove/filter", d.Filters),
		named("remove/view", d.Views), named("guess/tile", d.Tiles))
	if len(broken) > 0 {
		sentences = append(sentences, phrase.Of("parts/breaks", table, message.Commas(broken)))
	}
	return sentences
}

// findDrops compares a built version with the table as it is.
func (c *change) findDrops(v *versionBuild) error {
	if v.table.ID == 0 {
		return nil
	}
	if v.drops.isReplace {
		v.findDroppedFiles()
	}
	was, isChanged := v.table.Current.Columns, false
	for _, column := range was {
		now := typeIn(v.Columns, column.Name)
		isChanged = isChanged || !areRelated(now, typeIn(was, column.Name))
		if now.Kind != sql.Null && now.String() != column.Type && !v.startsOver {
			v.decideOn(column.Name, phrase.Of("parts/changes_type", column.Type, now))
		}
		if now.Kind == sql.Null && !unnamedColumn.MatchString(column.Name) {
			v.drops.Columns = append(v.drops.Columns, column.Name)
		}
	}
	if !isChanged {
		return nil
	}
	dir, err := c.DB.Directory()
	if err != nil {
		return err
	}
	v.drops.RulesOf = c.Access.UsersLosing(dir, v.table, v.Columns)
	return c.findBroken(v)
}

func (v *versionBuild) findDroppedFiles() {
	isKept := map[string]bool{}
	for _, in := range v.Inputs {
		isKept[in.Path+in.SHA256+in.Reading] = !v.startsOver
	}
	was := v.table.Current
	for i, in := range was.Inputs {
		if isKept[in.Path+in.SHA256+in.Reading] {
			continue
		}
		v.drops.Files = append(v.drops.Files, in.Path)
		if len(v.standing.Units) == len(was.Inputs) {
			v.drops.Rows += v.standing.Units[i].Rows
		}
	}
	v.drops.Files = slices.Compact(v.drops.Files)
	if v.startsOver {
		v.drops.Rows = was.Rows
	} else if len(v.standing.Units) != len(was.Inputs) { // duplicates are removed across the files
		v.drops.Rows = max(was.Rows-v.Rows, 0)
	}
	fixed := v.standing.Reader.Types
	kept := slices.Collect(maps.Keys(v.source.Reader.Types))
	for _, column := range slices.Sorted(maps.Keys(fixed)) {
		if engine.IndexFold(kept, column) < 0 {
			v.drops.FixedTypes = append(v.drops.FixedTypes, column+"="+strings.ToUpper(fixed[column]))
		}
	}
}

// findBroken lists what works in an admin's model now, and would not with the built version.
func (c *change) findBroken(v *versionBuild) error {
	at := slices.IndexFunc(c.before, func(m *meaning.Model) bool { return m.View.Ontology.ID == v.table.OntologyID })
	if at < 0 {
		return nil
	}
	before, next := c.before[at], v.TableVersion
	next.TableID, next.Number = v.table.ID, v.table.Current.Number+1
	view, err := c.Access.ViewAt(before.View.User.ID, v.table.OntologyID, []store.TableVersion{next})
	if err != nil {
		return err
	}
	after := meaning.Of(view)
	var loss Loss
	comparison{before: before, after: after}.addBroken(&loss)
	v.drops.Metrics, v.drops.Filters, v.drops.Tiles = loss.Metrics, loss.Filters, loss.Tiles
	for _, table := range before.Tables {
		if table.IsView && after.Table(table.Name) == nil {
			v.drops.Views = append(v.drops.Views, table.Name)
		}
	}
	return nil
}
