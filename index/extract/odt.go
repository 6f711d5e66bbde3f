package extract

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/otflash/flash/index/extract/plain"
)

// odtBlocks are the elements that make up a body, a cell or a note.
var odtBlocks = []string{"p", "h", "list", "table", "frame", "custom-shape"}

// An odtFile is an OpenDocument text that is being read.
type odtFile struct {
	builder
	*archive
	styles, listStyles map[string]*element
	outlineStyle       *element
	outline            counter
	// counters holds where lists have got to, by their ids and by the names of their styles.
	counters map[string]*counter
}

// An odtList is the list that blocks stand in.
type odtList struct {
	style *element
	count *counter
	level int
	// label waits for the first paragraph of an item.
	label string
}

func readODT(data []byte) (Document, error) {
	a, err := openArchive("ODT", data)
	if err != nil {
		return Document{}, err
	}
	if a.part("META-INF/manifest.xml").first("encryption-data") != nil {
		return Document{}, refuse("extract/encrypted")
	}
	content, shared := a.required("content.xml"), a.part("styles.xml")
	declared := &element{children: slices.Concat(shared.elements(), content.at("automatic-styles").elements())}
	o := &odtFile{
		archive:      a,
		styles:       byAttr(declared.all("style"), "name"),
		listStyles:   byAttr(declared.all("list-style"), "name"),
		outlineStyle: shared.first("outline-style"),
		counters:     map[string]*counter{},
	}
	o.writeBlocks(content.at("body"))
	var margins []string
	for _, margin := range shared.at("master-styles").all("header", "footer", "header-first", "footer-first") {
		margins = append(margins, o.flatText(margin))
	}
	o.writeMargins(margins)
	return o.document(), a.err
}

func (o *odtFile) writeBlocks(parent *element) {
	o.eachBlock(parent, &odtList{}, func(block *element, text string) {
		isTitle := o.inherited(block, func(style *element) bool { return style.attr("name") == "Title" }) != nil
		switch {
		case block.name == "table":
			o.table(o.grid(block))
		case block.name == "h":
			o.heading(numberOr(block.attr("outline-level"), 1)+1, text)
		case isTitle:
			o.heading(1, text)
		default:
			o.paragraph(text)
		}
		o.writeAsides()
	})
}

// inherited finds the first that passes a test, among an element's style and the parents of that.
func (o *odtFile) inherited(e *element, passes func(style *element) bool) *element {
	const longest = 20 // styles may be each other's parents
	style := o.styles[e.attr("style-name")]
	for n := 0; n < longest && style != nil; n++ {
		if passes(style) {
			return style
		}
		style = o.styles[style.attr("parent-style-name")]
	}
	return nil
}

func (o *odtFile) eachBlock(parent *element, list *odtList, visit func(block *element, text string)) {
	for _, block := range parent.all(odtBlocks...) {
		switch block.name {
		case "list":
			o.eachItem(block, *list, visit)
		case "table":
			visit(block, "")
		default:
			var line plain.Line
			o.addText(&line, &element{children: []*element{block}}, plain.Normal)
			if block.name == "h" && list.count == nil && block.attr("is-list-header") != "true" {
				level := levelWithin(numberOr(block.attr("outline-level"), 1) - 1)
				list.label = odtLabel(o.outlineStyle, &o.outline, level, block.attr("start-value"))
			}
			visit(block, labelled(list.label, line.String()))
			list.label = ""
		}
	}
}

func (o *odtFile) eachItem(e *element, list odtList, visit func(block *element, text string)) {
	styleName := e.attr("style-name")
	list.style = cmp.Or(o.listStyles[styleName], list.style)
	if list.count != nil {
		list.level = levelWithin(list.level + 1)
	} else {
		if e.attr("continue-numbering") == "true" {
			list.count = o.counters["style "+styleName]
		}
		list.count = cmp.Or(o.counters["id "+e.attr("continue-list")], list.count, &counter{})
		o.counters["style "+styleName] = list.count
		if id := e.attr("id"); id != "" {
			o.counters["id "+id] = list.count
		}
	}
	for _, item := range e.all("list-item", "list-header") {
		// An item that starts with a list only leads to a deeper level.
		blocks := item.all(odtBlocks...)
		if item.name == "list-item" && len(blocks) > 0 && blocks[0].name != "list" {
			list.label = odtLabel(list.style, list.count, list.level, item.attr("start-value"))
		}
		o.eachBlock(item, &list, visit)
	}
}

// odtLabel counts an item or a heading, and returns its number or bullet. restart is its own number, if it sets one.
func odtLabel(style *element, count *counter, level int, restart string) string {
	formats := style.elements()
	formatAt := func(level int) *element {
		at := slices.IndexFunc(formats, func(e *element) bool { return numberOr(e.attr("level"), 0) == level+1 })
		if at < 0 {
			return nil
		}
		return formats[at]
	}
	startAt := func(level int) int { return numberOr(formatAt(level).attr("start-value"), 1) }
	count.step(level, startAt(level))
	count.numbers[level] = numberOr(restart, count.numbers[level])
	own := formatAt(level)
	if own.attr("bullet-char") != "" {
		return bullet
	}
	var numbers []string
	for outer := max(level+1-numberOr(own.attr("display-levels"), 1), 0); outer <= level; outer++ {
		if format := formatAt(outer).attr("num-format"); format != "" {
			numbers = append(numbers, numeral(count.at(outer, startAt(outer)), format))
		}
	}
	return strings.TrimSpace(own.attr("num-prefix") + strings.Join(numbers, ".") + own.attr("num-suffix"))
}

func (o *odtFile) flatText(parent *element) string {
	var lines []string
	o.eachBlock(parent, &odtList{}, func(block *element, text string) {
		if block.name == "table" {
			grid, _ := o.grid(block)
			text = flatGrid(grid)
		}
		lines = append(lines, text)
	})
	return plain.OneLine(strings.Join(lines, " "))
}

func (o *odtFile) grid(table *element) (grid plain.Grid, nested bool) {
	var rows []*element
	for _, row := range table.all("table-row") {
		rows = append(rows, slices.Repeat([]*element{row}, spanOf(row.attr("number-rows-repeated")))...)
	}
	grid = make(plain.Grid, len(rows))
	for r, row := range rows {
		column := 0
		for _, cell := range row.all("table-cell") {
			own := plain.Cell{Text: o.flatText(cell)}
			across, down := spanOf(cell.attr("number-columns-spanned")), spanOf(cell.attr("number-rows-spanned"))
			for range spanOf(cell.attr("number-columns-repeated")) {
				column = grid.Place(r, column, own, across, down) + across
			}
			nested = nested || cell.at("table") != nil
		}
	}
	return grid, nested
}

// xmlSpace makes a space of the line ends in a paragraph's source.
var xmlSpace = strings.NewReplacer("\n", " ", "\t", " ")

func (o *odtFile) addText(line *plain.Line, parent *element, style plain.Style) {
	for _, e := range parent.children {
		switch e.name {
		case "":
			// A font that is declared twice has a number after its name.
			font := strings.TrimRight(o.textSetting(parent, "font-name"), "0123456789")
			line.Add(withSymbols(xmlSpace.Replace(e.text), font), style)
		case "s":
			line.Add(" ", style)
		case "tab":
			line.Add("\t", plain.Normal)
		case "line-break":
			line.Add("\n", plain.Normal)
		case "note":
			label := plain.OneLine(e.at("note-citation").content())
			line.Add(plain.NoteMark(label), plain.Normal)
			o.note(label, func() string { return o.flatText(e.at("note-body")) })
		case "text-box", "custom-shape", "rect", "ellipse":
			o.aside(func() { o.writeBlocks(e) })
		case "object":
			o.addObject(line, cmp.Or(e.at("math"), o.part(path.Join(e.attr("href"), "content.xml"))))
		case "annotation", "ruby-text", "title", "desc", "image", "number":
		default:
			if o.textSetting(e, "display") != "none" {
				o.addText(line, e, o.styleOf(e, style))
			}
		}
	}
}

// addObject adds a formula, or has the table behind a chart written.
func (o *odtFile) addObject(line *plain.Line, object *element) {
	if object != nil && object.name == "math" {
		line.Add(mathML(object), plain.Apart)
	} else {
		o.aside(func() { o.writeBlocks(object.at("body")) })
	}
}

func (o *odtFile) textSetting(e *element, name string) string {
	isSet := func(style *element) bool { return style.at("text-properties").attr(name) != "" }
	return o.inherited(e, isSet).at("text-properties").attr(name)
}

// styleOf reads a position such as "super 58%" or "-33% 58%".
func (o *odtFile) styleOf(e *element, outer plain.Style) plain.Style {
	position, _, _ := strings.Cut(o.textSetting(e, "text-position"), " ")
	switch {
	case cmp.Or(o.textSetting(e, "text-line-through-style"), "none") != "none":
		return plain.Struck
	case position == "":
		return outer
	case position == "0%" || position == "0":
		return plain.Normal
	case position == "sub" || strings.HasPrefix(position, "-"):
		return plain.Lowered
	}
	return plain.Raised
}
