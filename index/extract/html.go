package extract

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

var (
	unseenElements = strings.Fields("head script style template noscript svg nav iframe")
	blockElements  = strings.Fields(`
		address article aside blockquote br caption dd details div dl dt figcaption figure footer form
		h1 h2 h3 h4 h5 h6 header hr li main ol p pre section summary table td th tr ul`)
)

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
	var page htmlPage
	if title := firstElement(root, "title"); title != nil && firstElement(root, "h1") == nil {
		page.heading(1, textOf(title))
	}
	page.visit(root)
	page.endBlock()
	return page.document(), nil
}

type htmlPage struct {
	builder
	inline strings.Builder
}

func (p *htmlPage) endBlock() {
	p.paragraph(oneLine(p.inline.String()))
	p.inline.Reset()
}

func (p *htmlPage) visit(node *html.Node) {
	if node.Type == html.TextNode {
		p.inline.WriteString(node.Data)
	}
	if !isSeenContainer(node) {
		return
	}
	if slices.Contains(blockElements, node.Data) {
		p.endBlock()
		defer p.endBlock()
	}
	switch name := node.Data; {
	case len(name) == 2 && name[0] == 'h' && name[1] >= '1' && name[1] <= '6':
		p.heading(int(name[1]-'0'), textOf(node))
	case name == "pre":
		p.paragraph(textOf(node))
	case name == "table" && firstElement(node, "table") == nil: // a table of tables is layout
		if caption := firstElement(node, "caption"); caption != nil {
			p.paragraph(oneLine(textOf(caption)))
		}
		p.table(htmlTable(node))
	default:
		for child := range node.ChildNodes() {
			p.visit(child)
		}
	}
}

func htmlTable(node *html.Node) (table Table) {
	for row := range node.Descendants() {
		if row.Type != html.ElementNode || row.Data != "tr" || !isSeenContainer(row) {
			continue
		}
		var cells []string
		for cell := range row.ChildNodes() {
			if isSeenContainer(cell) {
				cells = append(cells, oneLine(textOf(cell)))
				table.Irregular = table.Irregular || slices.ContainsFunc(cell.Attr, mergesCells)
			}
		}
		if len(cells) > 0 {
			table.Rows = append(table.Rows, cells)
		}
	}
	return table
}

func mergesCells(a html.Attribute) bool {
	return (a.Key == "colspan" || a.Key == "rowspan") && a.Val != "1"
}

// isSeenContainer reports whether a node may hold text that a browser shows.
func isSeenContainer(node *html.Node) bool {
	hidden := slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return a.Key == "hidden" })
	isSeenElement := node.Type == html.ElementNode && !hidden && !slices.Contains(unseenElements, node.Data)
	return isSeenElement || node.Type == html.DocumentNode
}

func firstElement(root *html.Node, name string) *html.Node {
	for node := range root.Descendants() {
		if node.Type == html.ElementNode && node.Namespace == "" && node.Data == name {
			return node
		}
	}
	return nil
}

func textOf(node *html.Node) string {
	var text strings.Builder
	for child := range node.ChildNodes() {
		switch {
		case child.Type == html.TextNode:
			text.WriteString(child.Data)
		case !isSeenContainer(child):
		case child.Data == "sup":
			text.WriteString("^" + textOf(child)) // 10² is not 102
		case slices.Contains(blockElements, child.Data):
			text.WriteString("\n" + textOf(child))
		default:
			text.WriteString(textOf(child))
		}
	}
	return text.String()
}
