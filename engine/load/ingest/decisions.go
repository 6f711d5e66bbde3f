package ingest

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// decide records a sentence on how the files were read, unless an earlier file has already given it.
func (b *build) decide(decision phrase.Phrase) {
	if !slices.ContainsFunc(b.decisions, decision.Equal) {
		b.decisions = append(b.decisions, decision)
	}
}

// markDecisions returns a function that forgets all that is decided from now on, as after a trial.
func (b *build) markDecisions() (forget func()) {
	decisions, oddValues := len(b.decisions), len(b.oddValues)
	return func() { b.decisions, b.oddValues = b.decisions[:decisions], b.oddValues[:oddValues] }
}

// A columnNote is a decision that may hold for several columns. It completes the sentence "Column X…".
type columnNote struct {
	columns []string
	note    phrase.Phrase
}

func (n columnNote) sentence() phrase.Phrase {
	const listed = 6
	switch {
	case len(n.columns) == 1:
		return phrase.Of("ingest/column_note", n.columns[0], n.note)
	case len(n.columns) <= listed:
		return phrase.Of("ingest/columns_note", message.Commas(n.columns), n.note)
	}
	names := phrase.Of("ingest/and_more", message.Commas(n.columns[:listed]), len(n.columns)-listed)
	return phrase.Of("ingest/columns_note", names, n.note)
}

func (b *build) decideOn(column string, note phrase.Phrase) {
	i := slices.IndexFunc(b.columnNotes, func(n columnNote) bool { return n.note.Equal(note) })
	if i < 0 {
		b.columnNotes = append(b.columnNotes, columnNote{columns: []string{column}, note: note})
	} else if !slices.Contains(b.columnNotes[i].columns, column) {
		b.columnNotes[i].columns = append(b.columnNotes[i].columns, column)
	}
}

// decided says, in sentences, how the files were read.
func (b *build) decided() []phrase.Phrase {
	for _, note := range b.columnNotes {
		b.decide(note.sentence())
	}
	return b.decisions
}

// An oddValue is what keeps a column as text, and where it stands.
type oddValue struct {
	column       string
	place, value phrase.Phrase
}

// blameOddValues points from the catalog to the data where one value has made a column text.
func (b *build) blameOddValues(issues []catalog.Issue) []catalog.Issue {
	for i, issue := range issues {
		for _, odd := range b.oddValues {
			if saysIsText(issue.Message, odd.column) {
				issues[i].Message = phrase.Of("ingest/text_because", issue.Message, odd.place, odd.value)
				break
			}
		}
	}
	return issues
}

// wrongTypeMessages refuse a column of a processor for its type. Each takes the column's name and then that type.
var wrongTypeMessages = []phrase.ID{"meaning/state_needs_number", "metric/time_needs_date"}

// saysIsText reports whether a message, or one within it, finds fault with a column for being text.
func saysIsText(said phrase.Phrase, column string) bool {
	if slices.Contains(wrongTypeMessages, said.ID) {
		name, typ := said.Args[0].Text, said.Args[1].Text
		return strings.EqualFold(name, column) && typ == sql.Type{Kind: sql.Varchar}.String()
	}
	return slices.ContainsFunc(said.Args, func(arg phrase.Phrase) bool { return saysIsText(arg, column) })
}
