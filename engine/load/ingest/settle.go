package ingest

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// settleSchema finds the columns of all the files, and refuses a new file that would spoil the others.
func (v *versionBuild) settleSchema(ctx context.Context) (err error) {
	var all []section
	for _, in := range v.files {
		sections, err := v.shapesOf(ctx, in)
		if err != nil {
			return err
		}
		all = append(all, sections...)
	}
	if err := v.checkColumns(all); err != nil {
		return err
	}
	v.schema, err = settle(all, v.readOptions(), v.standingColumns())
	if err != nil {
		return err
	}
	for i := range v.schema.names {
		if err := v.checkType(ctx, all, i); err != nil {
			return err
		}
	}
	v.record.Read = v.schema.columns()
	v.Units = v.schema.units
	return nil
}

// standingColumns are those that the table's files are read as now, unless they are all being replaced.
func (v *versionBuild) standingColumns() []store.Column {
	if v.startsOver {
		return nil
	}
	return v.standing.Read
}

// shapesOf returns an input's sections with their shapes, for which a file that the last build read is not opened.
func (v *versionBuild) shapesOf(ctx context.Context, in input) (sections []section, err error) {
	var shapes [][]shape
	content := in.content()
	stored := v.lastRecord.Shapes[content]
	found, isFound := v.lastRecord.Found[content]
	isReused := json.Unmarshal(stored, &shapes) == nil
	if !isReused {
		opened, err := v.sectionsOf(ctx, in)
		if err != nil {
			return nil, err
		}
		shapes = engine.Map(opened, func(s section) []shape { return s.shapes })
		stored, _ = json.Marshal(shapes) // plain data always marshals
		found, isFound = foundIn(opened), true
	}
	v.record.Shapes[content] = stored
	if isFound {
		v.record.Found[content] = found
	}
	for _, own := range shapes {
		sections = append(sections, section{input: in, shapes: own, isReused: isReused})
	}
	return sections, nil
}

// foundIn sums up what reading the sections of one input found out.
func foundIn(sections []section) store.Found {
	found := sections[0].found
	for _, more := range sections[1:] {
		found.Rows += more.found.Rows
	}
	return found
}

// columnsSeen counts how many sections have each column.
type columnsSeen struct {
	names    []string
	counts   map[string]int
	sections int
}

func (c *columnsSeen) add(s section) {
	c.sections++
	for _, name := range s.names() {
		key := strings.ToLower(name)
		if c.counts[key] == 0 {
			c.names = append(c.names, name)
		}
		c.counts[key]++
	}
}

// checkColumns compares each file that is new to the table with the others, and tells where their columns differ.
func (v *versionBuild) checkColumns(all []section) error {
	isHeld := map[string]bool{}
	for _, held := range v.table.Current.Inputs {
		isHeld[held.SHA256+held.Reading] = !v.startsOver
	}
	seen := &columnsSeen{counts: map[string]int{}}
	for _, s := range all {
		if isHeld[s.content()] {
			seen.add(s)
		}
	}
	for _, s := range all {
		if isHeld[s.content()] {
			continue
		}
		if err := v.compareColumns(s, seen); err != nil {
			return err
		}
		seen.add(s)
	}
	return nil
}

var unnamedColumn = regexp.MustCompile(`^column_\d+$`)

// compareColumns lets a file add columns or lack some. One that does both has more likely renamed a column, or belongs
// to another table. Columns without names go by their places, which one more or less would shift.
func (v *versionBuild) compareColumns(s section, seen *columnsSeen) error {
	if seen.sections == 0 {
		return nil
	}
	own := s.names()
	isSeen := func(name string) bool { return seen.counts[strings.ToLower(name)] > 0 }
	added := slices.DeleteFunc(slices.Clone(own), isSeen)
	lacked := slices.DeleteFunc(slices.Clone(seen.names), func(name string) bool {
		return engine.IndexFold(own, name) >= 0
	})
	isInAll := func(name string) bool { return seen.counts[strings.ToLower(name)] == seen.sections }
	needed := slices.DeleteFunc(slices.Clone(lacked), func(name string) bool { return !isInAll(name) })
	listed := func(names []string) phrase.Phrase { return message.Commas(message.Quoted(names)) }
	switch {
	case s.OtherColumns:
	case len(added) > 0 && len(needed) > 0:
		return message.Error(engine.CodeFileUnreadable, "parts/other_columns", s.name, listed(added), listed(needed))
	case slices.ContainsFunc(slices.Concat(added, needed), unnamedColumn.MatchString):
		return message.Error(engine.CodeFileUnreadable, "parts/other_unnamed_columns",
			s.name, listed(own), listed(seen.names))
	}
	for _, name := range added {
		// A file that is read again may be the only one with a column that the table has had.
		if typeIn(v.standingColumns(), name).Kind == sql.Null {
			v.decideOn(name, phrase.Of("parts/is_new", s.name))
		}
	}
	for _, name := range lacked {
		v.decideOn(name, phrase.Of("parts/is_lacking", s.name))
	}
	return nil
}
