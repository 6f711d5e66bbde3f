package extract

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/otflash/flash/index/extract/plain"
)

var (
	unseenElements = strings.Fields("head script style template noscript nav iframe del rt rp title desc defs")
	blockElements  = strings.Fields(`
		address article aside blockquote br caption dd details div dl dt figcaption figure footer form
		h1 h2 h3 h4 h5 h6 header hr li main ol p pre section summary table td text th tr ul`)
)

// An htmlPage is a web page that is being read.
type htmlPage struct {
	builder
	sheet styleSheet
	// labels holds the numbers of list items, and marks the text of the elements that are a footnote's mark.
	labels, marks map[*html.Node]string
	// notes holds, by its mark, the element that has a footnote's text. placed holds those elements.
	notes  map[*html.Node]*html.Node
	placed map[*html.Node]bool

	line plain.Line
	// label waits for the first text of a list item.
	label string
}

func readHTML(data []byte, encoding string) (Document, error) {
	if encoding == "" && !utf8.Valid(data) {
		_, encoding, _ = charset.DetermineEncoding(data, "")
	}
	source, err := decode(data, encoding)
	if err != nil {
		return Document{}, err
	}
	root, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return Document{}, broken("HTML", err)
	}
	p := &htmlPage{sheet: readStyleSheet(root)}
	p.numberItems(root)
	p.findNotes(root)
	if title := firstElement(root, "title"); title != nil && firstElement(root, "h1") == nil {
		p.heading(1, p.textOf(title))
	}
	p.visit(root, plain.Normal)
	p.endBlock()
	return p.document(), nil
}

func (p *htmlPage) endBlock() {
	if text := plain.OneLine(p.line.String()); text != "" {
		p.paragraph(labelled(p.label, text))
		p.label = ""
	}
	p.line = plain.Line{}
	p.writeAsides()
}

func (p *htmlPage) visit(node *html.Node, style plain.Style) {
	if p.addWhole(&p.line, node, style) {
		return
	}
	if slices.Contains(blockElements, node.Data) {
		p.endBlock()
		p.label = cmp.Or(p.labels[node], p.label)
		defer p.endBlock()
	} else if node.Parent != nil && p.sheet.isBox(node) {
		p.line.Gap()
		defer p.line.Gap()
	}
	switch name := node.Data; {
	case len(name) == 2 && name[0] == 'h' && name[1] >= '1' && name[1] <= '6':
		p.heading(int(name[1]-'0'), labelled(p.label, p.textOf(node)))
		p.label = ""
	case name == "pre":
		p.paragraph(p.textOf(node))
	case name == "table" && firstElement(node, "table") == nil: // a table of tables is layout
		if caption := firstElement(node, "caption"); caption != nil {
			p.paragraph(plain.OneLine(p.textOf(caption)))
		}
		p.table(p.grid(node), false)
	default:
		style = p.sheet.styleOf(node, style)
		for child := range node.ChildNodes() {
			p.visit(child, style)
		}
	}
}

// addWhole adds a node whose children need no visit, and reports whether it was one.
func (p *htmlPage) addWhole(line *plain.Line, node *html.Node, style plain.Style) bool {
	label, isMark := p.marks[node]
	switch {
	case node.Type == html.TextNode:
		line.Add(withSymbols(node.Data, p.sheet.fontOf(node.Parent)), style)
	case !p.isSeen(node) || p.placed[node] || isMark && label == "":
	case isMark:
		line.Add(plain.NoteMark(label), plain.Normal)
		if note := p.notes[node]; note != nil {
			p.note(label, func() string { return p.textOf(note) })
		}
	case node.Data == "math":
		line.Add(mathML(asElement(node)), plain.Apart)
	case node.Data == "input" || node.Data == "select":
		line.Gap()
		line.Add(p.fieldValue(node), plain.Apart)
		line.Gap()
	default:
		return false
	}
	return true
}

// fieldValue is what a field of a form shows.
func (p *htmlPage) fieldValue(field *html.Node) string {
	if field.Data == "select" {
		var chosen []string
		for option := range field.Descendants() {
			if hasAttribute(option, "selected") {
				chosen = append(chosen, p.textOf(option))
			}
		}
		if first := firstElement(field, "option"); chosen == nil && first != nil {
			return p.textOf(first)
		}
		return strings.Join(chosen, "; ")
	}
	switch strings.ToLower(attribute(field, "type")) {
	case "hidden", "password":
		return ""
	case "checkbox", "radio":
		if hasAttribute(field, "checked") {
			return "☑"
		}
		return "☐"
	}
	return attribute(field, "value")
}

func (p *htmlPage) textOf(node *html.Node) string {
	var line plain.Line
	p.addChildren(&line, node, plain.Normal)
	return line.String()
}

func (p *htmlPage) addChildren(line *plain.Line, node *html.Node, style plain.Style) {
	for child := range node.ChildNodes() {
		if p.addWhole(line, child, style) {
			continue
		}
		isBlock := slices.Contains(blockElements, child.Data)
		if isBlock {
			line.Add("\n"+labelled(p.labels[child], ""), plain.Normal)
		}
		isBox := p.sheet.isBox(child)
		if isBox {
			line.Gap()
		}
		p.addChildren(line, child, p.sheet.styleOf(child, style))
		if isBox {
			line.Gap()
		}
		if isBlock && child.FirstChild != nil {
			line.Add("\n", plain.Normal)
		}
	}
}

func (p *htmlPage) grid(table *html.Node) (whole plain.Grid) {
	// The parser puts every row into a group, and no cell reaches beyond its group.
	for _, group := range p.seenChildren(table, "thead", "tbody", "tfoot") {
		rows := p.seenChildren(group, "tr")
		grid := make(plain.Grid, len(rows))
		for r, row := range rows {
			column := 0
			for _, cell := range p.seenChildren(row, "td", "th") {
				own := plain.Cell{Text: plain.OneLine(p.textOf(cell)), IsHeader: group.Data == "thead"}
				across, down := spanOf(attribute(cell, "colspan")), spanOf(attribute(cell, "rowspan"))
				if attribute(cell, "rowspan") == "0" {
					down = len(rows)
				}
				column = grid.Place(r, column, own, across, down) + across
			}
		}
		whole = append(whole, grid...)
	}
	return whole
}

func (p *htmlPage) seenChildren(parent *html.Node, names ...string) (found []*html.Node) {
	for child := range parent.ChildNodes() {
		if p.isSeen(child) && slices.Contains(names, child.Data) {
			found = append(found, child)
		}
	}
	return found
}

// numberItems gives the items of ordered lists the numbers that a browser shows.
func (p *htmlPage) numberItems(root *html.Node) {
	p.labels = map[*html.Node]string{}
	for list := range root.Descendants() {
		if list.Type != html.ElementNode || list.Data != "ol" {
			continue
		}
		items := p.seenChildren(list, "li")
		number, step := 1, 1
		if hasAttribute(list, "reversed") {
			number, step = len(items), -1
		}
		number = numberOr(attribute(list, "start"), number)
		for _, item := range items {
			number = numberOr(attribute(item, "value"), number)
			if text := numeral(number, p.sheet.listFormat(list)); text != "" {
				p.labels[item] = text + "."
			}
			number += step
		}
	}
}

// isSeen reports whether a node may hold text that a browser shows.
func (p *htmlPage) isSeen(node *html.Node) bool {
	if node.Type != html.ElementNode {
		return node.Type == html.DocumentNode
	}
	// A class that hides is often undone by a script or for print, so only the element's own style counts.
	isHidden := hasAttribute(node, "hidden") || declared(attribute(node, "style"), "display") == "none"
	return !isHidden && !slices.Contains(unseenElements, node.Data)
}

func hasAttribute(node *html.Node, name string) bool {
	return slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func attribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func firstElement(root *html.Node, name string) *html.Node {
	for node := range root.Descendants() {
		if node.Type == html.ElementNode && node.Namespace == "" && node.Data == name {
			return node
		}
	}
	return nil
}

func asElement(node *html.Node) *element {
	if node.Type == html.TextNode {
		return &element{text: node.Data}
	}
	e := &element{name: node.Data}
	for _, a := range node.Attr {
		e.attrs = append(e.attrs, xml.Attr{Name: xml.Name{Local: a.Key}, Value: a.Val})
	}
	for child := range node.ChildNodes() {
		e.children = append(e.children, asElement(child))
	}
	return e
}
