package extract

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/otflash/flash/index/extract/plain"
)

var noteLabel = regexp.MustCompile(`^\[?(\d{1,4}|[a-z]|[ivx]{1,5}|[*†‡§]{1,3})\]?$`)

// findNotes ties each footnote to its marks. A mark is a short, raised link to a later place in the page.
func (p *htmlPage) findNotes(root *html.Node) {
	p.marks, p.notes, p.placed = map[*html.Node]string{}, map[*html.Node]*html.Node{}, map[*html.Node]bool{}
	// waiting holds the marks so far, by the id that they lead to.
	waiting := map[string][]*html.Node{}
	for node := range root.Descendants() {
		id := cmp.Or(attribute(node, "id"), attribute(node, "name"))
		if marks := waiting[id]; len(marks) > 0 {
			delete(waiting, id)
			p.tie(marks, node)
		}
		target, isLocal := strings.CutPrefix(attribute(node, "href"), "#")
		_, leadsBack := p.marks[node]
		if isLocal && target != "" && !leadsBack && p.markLabel(node) != "" {
			waiting[target] = append(waiting[target], node)
		}
	}
}

// markLabel returns the label of a link that looks like a footnote's mark.
func (p *htmlPage) markLabel(link *html.Node) string {
	text := strings.TrimSpace(asElement(link).content())
	label := noteLabel.FindStringSubmatch(text)
	if label == nil {
		return ""
	}
	around := append(slices.Collect(link.Descendants()), link, link.Parent)
	isRaised := func(node *html.Node) bool { return p.sheet.styleOf(node, plain.Normal) == plain.Raised }
	if text[0] != '[' && !slices.ContainsFunc(around, isRaised) {
		return ""
	}
	return label[1]
}

// tie makes the block around target the note of the marks, to be written after the first of them.
func (p *htmlPage) tie(marks []*html.Node, target *html.Node) {
	note := target
	for note.Parent != nil && !slices.Contains(blockElements, note.Data) {
		note = note.Parent
	}
	isNote := slices.Contains([]string{"p", "li", "div", "aside", "dd"}, note.Data) && !p.placed[note]
	isSeen := true
	for outer := range marks[0].Ancestors() {
		isNote = isNote && outer != note
		isSeen = isSeen && p.isSeen(outer)
	}
	for _, mark := range marks {
		p.marks[mark] = p.markLabel(mark)
	}
	if !isNote || !isSeen {
		return
	}
	p.notes[marks[0]], p.placed[note] = note, true
	for link := range note.Descendants() {
		if strings.HasPrefix(attribute(link, "href"), "#") {
			// A link back to the mark says nothing: it is an arrow, or the label again.
			text := strings.Trim(asElement(link).content(), "[]^↑↩\ufe0e\ufe0f \n")
			if text == "" || text == p.marks[marks[0]] {
				p.marks[link] = ""
			}
		}
	}
}
