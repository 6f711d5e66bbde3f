package extract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/otflash/flash/index/extract/plain"
	"github.com/otflash/flash/store/phrase"
)

// A wordFile is a DOCX document that is being read.
type wordFile struct {
	builder
	*archive
	// links are those of the part in hand.
	links     links
	styles    wordStyles
	numbering *wordNumbering
	// notes holds the footnotes and the endnotes, by the name of the element that refers to one.
	notes map[string]*wordNotes
}

type wordNotes struct {
	byID   map[string]*element
	links  links
	format string
	// next is the number of the next mark.
	next int
}

func readDOCX(data []byte) (Document, error) {
	a, err := openArchive("DOCX", data)
	if err != nil {
		return Document{}, err
	}
	name := a.linksOf("").target("officeDocument", "word/document.xml")
	body, main := a.required(name).at("body"), a.linksOf(name)
	w := &wordFile{archive: a, links: main, notes: map[string]*wordNotes{}}
	usual := func(kind string) string { return main.target(kind, "word/"+kind+".xml") }
	w.styles = byAttr(a.part(usual("styles")).all("style"), "styleId")
	w.numbering = newWordNumbering(a.part(usual("numbering")), w.styles)
	settings := a.part(usual("settings"))
	for kind, format := range map[string]string{"footnote": "decimal", "endnote": "lowerRoman"} {
		setting := func(name string) string {
			return cmp.Or(body.val("sectPr", kind+"Pr", name), settings.val(kind+"Pr", name))
		}
		w.notes[kind+"Reference"] = &wordNotes{
			byID:   byAttr(a.part(usual(kind+"s")).all(kind), "id"),
			links:  a.linksOf(usual(kind + "s")),
			format: cmp.Or(setting("numFmt"), format),
			next:   numberOr(setting("numStart"), 1),
		}
	}
	w.writeBlocks(body)
	var margins []string
	for _, name := range slices.Concat(main.byKind["header"], main.byKind["footer"]) {
		w.links = a.linksOf(name)
		margins = append(margins, plain.OneLine(w.flatText(a.part(name))))
	}
	w.writeMargins(margins)
	if body.first("altChunk") != nil {
		w.doc.Gaps = append(w.doc.Gaps, phrase.Of("extract/embedded_file_not_read"))
	}
	return w.document(), a.err
}

func (w *wordFile) writeBlocks(parent *element) {
	w.eachBlock(parent, func(block *element, text string) {
		level := w.styles.headingLevel(block)
		switch {
		case block.name == "tbl":
			w.table(w.grid(block))
		case level > 0:
			w.heading(level, text)
		default:
			w.paragraph(text)
		}
		w.writeAsides()
	})
}

// eachBlock visits tables, and paragraphs with their text and number.
// A drop cap, and a paragraph whose mark was deleted, are the start of the next one.
func (w *wordFile) eachBlock(parent *element, visit func(block *element, text string)) {
	var line plain.Line
	blocks := parent.all("p", "tbl")
	for i, block := range blocks {
		if block.name == "tbl" {
			visit(block, "")
			continue
		}
		w.addRuns(&line, block, plain.Normal)
		mark := block.at("pPr", "rPr")
		isGone := mark.at("del") != nil || mark.at("moveFrom") != nil
		isDropCap := cmp.Or(block.at("pPr", "framePr").attr("dropCap"), "none") != "none"
		hasNext := i+1 < len(blocks) && blocks[i+1].name == "p"
		if (isGone || isDropCap) && hasNext {
			continue
		}
		if text := line.String(); !isGone || text != "" {
			visit(block, labelled(w.numbering.next(block), text))
		}
		line = plain.Line{}
	}
}

// flatText is the text of a cell or a note.
func (w *wordFile) flatText(parent *element) string {
	var lines []string
	w.eachBlock(parent, func(block *element, text string) {
		if block.name == "tbl" {
			grid, _ := w.grid(block)
			text = flatGrid(grid)
		}
		lines = append(lines, text)
	})
	return strings.Join(lines, "\n")
}

// flatGrid writes a table that stands in another's cell.
func flatGrid(grid plain.Grid) string {
	rows := make([]string, len(grid))
	for r, row := range grid {
		for _, cell := range row {
			rows[r] += cell.Text + "; "
		}
		rows[r] = "(" + strings.TrimSuffix(rows[r], "; ") + ")"
	}
	return strings.Join(rows, " ")
}

func (w *wordFile) grid(table *element) (grid plain.Grid, nested bool) {
	for _, row := range table.all("tr") {
		if row.at("trPr", "del") != nil {
			continue
		}
		skipped := func(side string) []plain.Cell {
			return make([]plain.Cell, min(max(numberOr(row.val("trPr", side), 0), 0), maxSpan))
		}
		cells := skipped("gridBefore")
		for _, cell := range row.all("tc") {
			continues := func(merge string) bool {
				return cell.at("tcPr", merge) != nil && cell.val("tcPr", merge) != "restart"
			}
			own := plain.Cell{Text: plain.OneLine(w.flatText(cell))}
			switch {
			case own.Text != "":
			case continues("vMerge"):
				own.Join = plain.WithAbove
			case continues("hMerge"):
				own.Join = plain.WithLeft
			}
			covered := slices.Repeat([]plain.Cell{{Join: plain.WithLeft}}, spanOf(cell.val("tcPr", "gridSpan"))-1)
			cells = append(append(cells, own), covered...)
			nested = nested || cell.at("tbl") != nil
		}
		grid = append(grid, append(cells, skipped("gridAfter")...))
	}
	return grid, nested
}

// addRuns adds the text within a paragraph, or within any part of one.
func (w *wordFile) addRuns(line *plain.Line, parent *element, style plain.Style) {
	usualShift := 0
	if parent.at("r") != nil {
		usualShift = w.styles.usualShift(parent)
	}
	for _, e := range parent.children {
		switch e.name {
		case "r":
			if !w.styles.ofRun(e, "vanish").isOn() {
				w.addRuns(line, e, w.styles.styleOf(e, usualShift))
			}
		case "t":
			line.Add(withSymbols(e.content(), w.styles.ofRun(parent, "rFonts").attr("ascii")), style)
		case "tab", "ptab":
			line.Add("\t", plain.Normal)
		case "br", "cr":
			line.Add("\n", plain.Normal)
		case "noBreakHyphen":
			line.Add("-", style)
		case "sym":
			code, _ := strconv.ParseUint(e.attr("char"), 16, 16) // one that is no number gives a bullet
			line.Add(fromSymbolFont(e.attr("font"), cmp.Or(rune(code), '·')), style)
		case "oMath":
			line.Add(officeFormula(e), plain.Apart)
		case "footnoteReference", "endnoteReference":
			w.addNote(line, e, parent)
			if e.attr("customMarkFollows") != "" {
				return
			}
		case "txbxContent":
			w.asideWithLinks(w.links, func() { w.writeBlocks(e) })
		case "graphicData":
			w.asideWithLinks(w.links, func() { w.writeGraphic(w.archive, w.links, e) })
			w.addRuns(line, e, style)
		case "rt": // the reading that stands above a word
		default:
			if !slices.Contains(passedOver, e.name) {
				w.addRuns(line, e, style)
			}
		}
	}
}

func (w *wordFile) asideWithLinks(own links, write func()) {
	w.aside(func() {
		defer func(outer links) { w.links = outer }(w.links)
		w.links = own
		write()
	})
}

func (w *wordFile) addNote(line *plain.Line, reference, run *element) {
	notes, id := w.notes[reference.name], reference.attr("id")
	label := strings.TrimSpace(run.at("t").content())
	if reference.attr("customMarkFollows") == "" || label == "" {
		label = numeral(notes.next, notes.format)
		notes.next++
	}
	line.Add(plain.NoteMark(label), plain.Normal)
	if note := notes.byID[id]; note != nil {
		delete(notes.byID, id) // a note may refer to itself
		w.asideWithLinks(notes.links, func() { w.note(label, func() string { return w.flatText(note) }) })
	}
}
