package ingest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

func (b *build) decide(format string, args ...any) {
	if decision := fmt.Sprintf(format, args...); !slices.Contains(b.decisions, decision) {
		b.decisions = append(b.decisions, decision)
	}
}

// A columnNote is a decision that holds for several columns.
type columnNote struct {
	columns []string
	note    string
}

func (n columnNote) String() string {
	const listed = 6
	names := strings.Join(n.columns[:min(len(n.columns), listed)], ", ")
	if len(n.columns) > listed {
		names += fmt.Sprintf(" and %d more", len(n.columns)-listed)
	}
	if len(n.columns) > 1 {
		return "Each of the columns " + names + " " + n.note + "."
	}
	return "Column " + names + " " + n.note + "."
}

func (b *build) decideOn(column, note string) {
	i := slices.IndexFunc(b.columnNotes, func(n columnNote) bool { return n.note == note })
	if i < 0 {
		b.columnNotes = append(b.columnNotes, columnNote{columns: []string{column}, note: note})
	} else if !slices.Contains(b.columnNotes[i].columns, column) {
		b.columnNotes[i].columns = append(b.columnNotes[i].columns, column)
	}
}

// An oddValue is what keeps a column as text, and where it stands.
type oddValue struct{ column, found string }

// blameOddValues points from the catalog to the data where one value has made a column text.
func (b *build) blameOddValues(issues []catalog.Issue) []catalog.Issue {
	for i, issue := range issues {
		isAbout := func(odd oddValue) bool {
			return strings.Contains(strings.ToLower(message.Agent.Say(issue.Message)), strings.ToLower(fmt.Sprintf("%q is VARCHAR", odd.column)))
		}
		if at := slices.IndexFunc(b.oddValues, isAbout); at >= 0 {
			issues[i].Message = phrase.Of("ingest/text_because", issue.Message, b.oddValues[at].found)
		}
	}
	return issues
}

// decided says, in sentences, how the files were read.
func (b *build) decided() []string {
	for _, note := range b.columnNotes {
		b.decide("%s", note)
	}
	return b.decisions
}
