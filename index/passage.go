package index

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/otflash/flash/index/extract"
)

// MaxPassageBytes bounds a passage, which is some 700 English words or 1,300 Chinese characters.
const MaxPassageBytes = 4000

// breaks are where a long section may be cut, the best first.
var breaks = [][]string{
	{"\n\n", "\n\r\n"}, {".\n", "。\n", "|\n", "|\r\n"}, {". ", "。", "? ", "! ", "！", "？", "؟"}, {"\n"}, {" ", "，"},
}

// A Passage is a span of a document's text within one section and one page.
// In order, a document's passages make up its text exactly.
type Passage struct {
	// Headings is the path to the section, from the outermost.
	Headings []string `json:"headings,omitempty"`
	// Page counts from 1, and is 0 in a format without pages.
	Page int `json:"page,omitzero"`
	// Start is a byte offset in the document's text.
	Start int    `json:"start"`
	Text  string `json:"text"`
}

// End is the offset just past the passage.
func (p Passage) End() int { return p.Start + len(p.Text) }

// Split cuts a document into passages. A heading with no text of its own stays with the section below it.
func Split(doc extract.Document) []Passage {
	var passages []Passage
	var path []extract.Heading
	start, page := 0, 0
	// emit cuts the text from start to end into passages. Blank text waits for what follows it.
	emit := func(end int) {
		if end < len(doc.Text) && strings.TrimSpace(doc.Text[start:end]) == "" {
			return
		}
		var headings []string
		for _, heading := range path {
			if heading.Text != "" {
				headings = append(headings, clip(heading.Text, MaxPassageBytes/10))
			}
		}
		for start < end {
			text := doc.Text[start : start+cutPoint(doc.Text[start:end])]
			passages = append(passages, Passage{Headings: headings, Page: page, Start: start, Text: text})
			start += len(text)
		}
	}
	emitPagesUpTo := func(at int) {
		for ; page < len(doc.Pages) && doc.Pages[page] <= at; page++ {
			emit(doc.Pages[page])
		}
	}
	for _, heading := range doc.Headings {
		emitPagesUpTo(heading.Start)
		last := len(path) - 1
		isInner := last >= 0 && heading.Level > path[last].Level
		if !isInner || hasBody(doc.Text[path[last].Start:heading.Start]) {
			emit(heading.Start)
		}
		path = slices.DeleteFunc(path, func(outer extract.Heading) bool { return outer.Level >= heading.Level })
		path = append(path, heading)
	}
	emitPagesUpTo(len(doc.Text))
	emit(len(doc.Text))
	return passages
}

// hasBody reports whether a section holds more than its heading's line and underline.
func hasBody(section string) bool {
	_, body, _ := strings.Cut(strings.TrimSpace(section), "\n")
	return strings.Trim(body, "=- \r\n") != ""
}

// cutPoint returns the length of text's first passage, keeping the last one from being a stub.
func cutPoint(text string) int {
	if len(text) <= MaxPassageBytes {
		return len(text)
	}
	window := clip(text, min(MaxPassageBytes, len(text)*2/3))
	for _, marks := range breaks {
		cut := 0
		for _, mark := range marks {
			if at := strings.LastIndex(window, mark); at >= len(window)/2 {
				cut = max(cut, at+len(mark))
			}
		}
		if cut > 0 {
			return beforeRow(text, cut)
		}
	}
	return len(window)
}

// beforeRow moves a cut that would part a table's row to the start of that row.
func beforeRow(text string, cut int) int {
	start := strings.LastIndexByte(text[:cut], '\n') + 1
	row, _, _ := strings.Cut(clip(text[start:], MaxPassageBytes), "\n")
	if start > cut/2 && strings.Contains(row, "\t") {
		return start
	}
	return cut
}

// clip returns the whole characters in the first limit bytes of text.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}
