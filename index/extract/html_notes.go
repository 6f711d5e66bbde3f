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
		id := anchorOf(node)
		if marks := waiting[id]; len(marks) > 0 {
			delete(waiting, id)
			p.tie(marks, node, waiting)
		}
		target, isLocal := strings.CutPrefix(attribute(node, "href"), "#")
		_, leadsBack := p.marks[node]
		if isLocal && target != "" && !leadsBack && p.markLabel(node) != "" {
			waiting[target] = append(waiting[target], node)
		}
	}
}

func anchorOf(node *html.Node) string { return cmp.Or(attribute(node, "id"), attribute(node, "name")) }

// isOneNote is false for a block that also holds other notes, or a part of the page.
func (p *htmlPage) isOneNote(block *html.Node, waiting map[string][]*html.Node) bool {
	if !slices.Contains([]string{"p", "li", "div", "aside", "dd"}, block.Data) {
		return false
	}
	for node := range block.Descendants() {
		_, startsNote := p.notes[node]
		isSection := node.Type == html.ElementNode && slices.Contains([]string{"table", "h1", "h2", "h3"}, node.Data)
		if isSection || startsNote || len(waiting[anchorOf(node)]) > 0 {
			return false
		}
	}
	return true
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
func (p *htmlPage) tie(marks []*html.Node, target *html.Node, waiting map[string][]*html.Node) {
	note := target
	for note.Parent != nil && !slices.Contains(blockElements, note.Data) {
		note = note.Parent
	}
	isNote := !p.placed[note] && p.isOneNote(note, waiting)
	isSeen := true
	for outer := range marks[0].Ancestors() {
		isNote = isNote && outer != note
		isSeen = isSeen && p.isSeen(outer)
	}
	for _, mark := range marks {
		p.marks[mark] = p.markLabel(mark)
	}
	if !isNote || !isSeen {
		if strings.Trim(asElement(target).content(), "[] ") == p.marks[marks[0]] {
			// The note stays where it is, and its number must not run into its text.
			p.marks[target], p.notes[target] = p.marks[marks[0]], nil
		}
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
