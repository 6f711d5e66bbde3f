package question

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/values"
	"github.com/otflash/flash/engine/meaning"
)

// MaxSuggestions is the most questions that are offered in place of one.
const MaxSuggestions = 3

// Suggest offers questions that do work in place of a part that has no reading: the same with a near match for
// each unread word, the same without those words, and others about what it names. earlier is as for Read.
func (r *Reader) Suggest(part Part, earlier []string) (found []string) {
	t := r.read(part.Text)
	if len(t.words) == 0 {
		return nil
	}
	spans := r.paths(t, r.match(t))[0].spans()
	seen := map[string]bool{}
	for _, draft := range slices.Concat(r.mended(part), r.shortened(t, spans), r.examples(t, spans)) {
		q, err := r.Read(append(slices.Clone(earlier), draft)...)
		if err != nil || len(q.Parts) != 1 || len(q.Parts[0].Readings) != 1 || seen[q.Parts[0].Readings[0].id()] {
			continue
		}
		seen[q.Parts[0].Readings[0].id()] = true
		if !r.namesData(r.read(draft)) || r.endsInGlue(r.read(draft)) {
			continue
		}
		if found = append(found, draft); len(found) == MaxSuggestions {
			break
		}
	}
	return found
}

// endsInGlue reports a text that was cut off, as "members named" is.
func (r *Reader) endsInGlue(t text) bool {
	return r.glue[t.words[len(t.words)-1].folded+" "].has(glueNamed | glueOwn | glueOf | glueIn | glueBy | glueHave)
}

// mended puts a name or a value that is spelled nearly alike in the place of each unread word.
func (r *Reader) mended(part Part) []string {
	var known []string
	for _, table := range r.tables {
		known = append(known, table.Name)
		for _, column := range table.Columns {
			known = append(known, column.Name)
			if r.known[column].Len() < manyValues {
				known = append(known, r.known[column].All()...)
			}
		}
	}
	mended := part.Text
	for _, word := range part.Unread[:min(len(part.Unread), MaxSuggestions)] {
		isUnlike := func(name string) bool {
			gap := utf8.RuneCountInString(name) - utf8.RuneCountInString(word)
			return gap > 2 || gap < -2 || []rune(values.Fold(name))[0] != []rune(values.Fold(word))[0]
		}
		if near := engine.Nearest(word, slices.DeleteFunc(slices.Clone(known), isUnlike)); len(near) > 0 {
			mended = strings.Replace(mended, word, near[0], 1)
		}
	}
	return []string{mended}
}

// shortened leaves out the unread words, with the small ones that lead up to them.
func (r *Reader) shortened(t text, spans []span) []string {
	kept := slices.Clone(t.typed)
	for i, s := range spans {
		if s.kind != kindUnknown {
			continue
		}
		first := i
		for first > 0 && spans[first-1].glue.has(glueIn|glueOf|glueThe|glueBy|glueJoin) {
			first--
		}
		for at := t.words[spans[first].from].start; at < t.words[s.to-1].end; at++ {
			kept[at] = 0
		}
	}
	words := strings.Fields(strings.ReplaceAll(string(kept), "\x00", ""))
	return []string{strings.NewReplacer(" ?", "?", " .", ".").Replace(strings.Join(words, " "))}
}

// examples asks simple things of the figures and the things that a text names, or else of the first that there are.
func (r *Reader) examples(t text, spans []span) (all []string) {
	templates := r.exampleTemplates[map[bool]string{true: "zh", false: "en"}[slices.ContainsFunc(t.words, word.isHan)]]
	add := func(kind, subject string, table *meaning.Table) {
		for _, template := range listed(templates[kind]) {
			category := r.categoryOf(table, spans)
			if category != nil || !strings.Contains(template, "{2}") {
				all = append(all, strings.NewReplacer("{1}", subject, "{2}", inWords(category)).Replace(template))
			}
		}
	}
	for _, s := range spans {
		if s.kind == kindMetric || s.kind == kindColumn && isMeasure(s.column) && s.cue == "" {
			said := t.between(s.from, s.to)
			isOtherWord := s.isDerived || s.quality != "" && s.quality != qualityMoney || t.words[s.from].isParticiple
			if s.column != nil && isOtherWord {
				said = inWords(s.column)
			}
			add("figure", said, s.table())
		} else if s.kind == kindThing && s.thing.grain == "" && !s.isVerb {
			add("things", t.between(s.from, s.to), s.table())
		}
	}
	hasMoney := func(table *meaning.Table) int { return min(len(r.columnsOf(qualityMoney, table)), 1) }
	tables := slices.SortedStableFunc(slices.Values(r.tables), func(a, b *meaning.Table) int {
		return hasMoney(b) - hasMoney(a)
	})
	for _, table := range tables[:min(len(tables), MaxSuggestions)] {
		if at := slices.IndexFunc(table.Columns, addsUp); at >= 0 {
			add("figure", inWords(table.Columns[at]), table)
		}
		add("things", strings.ReplaceAll(table.Name, "_", " "), table)
	}
	return all
}

// inWords is a column's name as it would be typed in a question. That of nil is empty.
func inWords(column *meaning.Column) string {
	if column == nil {
		return ""
	}
	return strings.ReplaceAll(column.Name, "_", " ")
}

// categoryOf is a column with few values to group a table by: one that the text names, or else its first, or nil.
func (r *Reader) categoryOf(table *meaning.Table, spans []span) *meaning.Column {
	isSmall := func(c *meaning.Column) bool {
		return r.known[c].Len() > 1 && r.known[c].Len() <= fewValues && c != c.Table.Title
	}
	for _, s := range spans {
		if s.column != nil && isSmall(s.column) {
			return s.column
		}
	}
	if at := slices.IndexFunc(table.Columns, isSmall); at >= 0 {
		return table.Columns[at]
	}
	return nil
}
