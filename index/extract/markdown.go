package extract

import (
	"bytes"
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/otflash/flash/index/extract/plain"
)

var (
	markdown    = goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()
	frontMatter = regexp.MustCompile(`\A---\r?\n[\w-]+:(?s:.*?)\n---\r?\n`)
)

// readMarkdown keeps the source as the text, so that a span is a span of the file.
func readMarkdown(original string) Document {
	content := withLineFeeds(original)
	doc := Document{Text: original}
	source := []byte(content)
	// Left in place, front matter would parse as a heading.
	copy(source, bytes.Repeat([]byte("\n"), len(frontMatter.Find(source))))
	eachNode(markdown.Parse(text.NewReader(source)), func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Heading:
			if node.Lines().Len() > 0 {
				start := lineStart(content, node.Lines().At(0).Start)
				doc.Headings = append(doc.Headings, Heading{
					Level: node.Level,
					Text:  inlineText(node, source),
					Start: start,
				})
			}
		case *tables.Table:
			// One without any cell has no place in the text.
			if table := markdownTable(node, content, source); table.Start < table.End {
				doc.Tables = append(doc.Tables, table)
			}
		}
	})
	return doc
}

// eachNode visits a node and all those within it, in the order of the text.
func eachNode(node ast.Node, visit func(ast.Node)) {
	visit(node)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		eachNode(child, visit)
	}
}

func markdownTable(node *tables.Table, content string, source []byte) Table {
	table := Table{Start: len(content)}
	for row := node.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		var afterCells string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, inlineText(cell, source))
			if cell.Lines().Len() > 0 {
				span := cell.Lines().At(0)
				afterCells, _, _ = strings.Cut(content[span.Stop:], "\n")
				table.Start = min(table.Start, lineStart(content, span.Start))
				table.End = span.Stop + len(afterCells)
			}
		}
		// The parser drops the cells that the header has no column for.
		table.Irregular = table.Irregular || strings.Trim(afterCells, "| \t\r") != ""
		table.Rows = append(table.Rows, cells)
	}
	return table
}

func lineStart(content string, at int) int { return strings.LastIndexByte(content[:at], '\n') + 1 }

func inlineText(parent ast.Node, source []byte) string {
	var words strings.Builder
	eachNode(parent, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Text:
			words.Write(util.UnescapePunctuations(node.Value(source)))
			if node.SoftLineBreak() {
				words.WriteByte(' ')
			}
		case *ast.AutoLink:
			words.Write(node.Label(source))
		case *ast.RawHTML:
			words.WriteByte(' ') // 1<br>2 is not 12
		}
	})
	return plain.OneLine(html.UnescapeString(words.String()))
}
