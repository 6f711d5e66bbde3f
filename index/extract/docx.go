package extract

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// compoundFile starts a Word file that has a password, or that is in the format from before 2007.
const compoundFile = "\xd0\xcf\x11\xe0"

// passedOver holds no current text: tracked deletions, settings, and the second copy of a text box.
var passedOver = []string{"del", "moveFrom", "pPr", "rPr", "Fallback"}

// An element is any node of a Word part.
type element struct {
	XMLName  xml.Name
	Value    string    `xml:"val,attr"`
	StyleID  string    `xml:"styleId,attr"`
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// at follows a path of child names, and returns the zero element if it leads nowhere.
func (e element) at(path ...string) element {
	for _, name := range path {
		i := slices.IndexFunc(e.Children, func(child element) bool { return child.XMLName.Local == name })
		if i < 0 {
			return element{}
		}
		e = e.Children[i]
	}
	return e
}

func (e element) has(path ...string) bool { return e.at(path...).XMLName.Local != "" }

// all lists the nearest descendants with one of the names, through wrappers such as content controls.
func (e element) all(names ...string) (found []element) {
	for _, child := range e.Children {
		if slices.Contains(names, child.XMLName.Local) {
			found = append(found, child)
		} else if !slices.Contains(passedOver, child.XMLName.Local) {
			found = append(found, child.all(names...)...)
		}
	}
	return found
}

func (e element) text() string {
	var text strings.Builder
	for _, part := range e.all("t", "tab", "br", "cr", "noBreakHyphen", "p") {
		switch part.XMLName.Local {
		case "t":
			text.WriteString(part.Text)
		case "tab":
			text.WriteString("\t")
		case "noBreakHyphen":
			text.WriteString("-")
		default:
			text.WriteString("\n" + part.text())
		}
	}
	return text.String()
}

func readDOCX(data []byte) (Document, error) {
	if bytes.HasPrefix(data, []byte(compoundFile)) {
		return Document{}, refuse("extract/locked_or_old_word")
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return Document{}, broken("DOCX", err)
	}
	parts := map[string]element{}
	for _, name := range []string{"document", "styles", "footnotes", "endnotes"} {
		parts[name], err = readPart(archive, "word/"+name+".xml")
		if errors.Is(err, ErrTooLarge) {
			return Document{}, err
		}
		if err != nil && (name == "document" || !errors.Is(err, fs.ErrNotExist)) {
			return Document{}, broken("DOCX", err)
		}
	}
	styles := map[string]element{}
	for _, style := range parts["styles"].all("style") {
		styles[style.StyleID] = style
	}
	var b builder
	for _, block := range parts["document"].all("p", "tbl") {
		if block.XMLName.Local == "tbl" {
			b.table(wordTable(block))
		} else if level := headingLevel(block, styles); level > 0 {
			b.heading(level, block.text())
		} else {
			b.paragraph(block.text())
		}
	}
	for _, notes := range []string{"Footnotes", "Endnotes"} {
		if text := parts[strings.ToLower(notes)].text(); !isBlank(text) {
			b.heading(2, notes)
			b.paragraph(text)
		}
	}
	return b.document(), nil
}

func readPart(archive *zip.Reader, name string) (root element, err error) {
	part, err := archive.Open(name)
	if err != nil {
		return root, err
	}
	defer part.Close()
	// The archive fails a part that is longer than it claims.
	if info, err := part.Stat(); err != nil || info.Size() > MaxFileBytes {
		return root, ErrTooLarge
	}
	return root, xml.NewDecoder(part).Decode(&root)
}

// headingLevel is 1 for a title, 2 for Word's first heading level and so on, and 0 for body text.
// A style's id depends on Word's language, but its name does not.
func headingLevel(paragraph element, styles map[string]element) int {
	const bodyLevel = 9
	styled := paragraph
	id := paragraph.at("pPr", "pStyle").Value
	for range len(styles) + 2 { // styles may be based on one another in a circle
		if level, err := strconv.Atoi(styled.at("pPr", "outlineLvl").Value); err == nil {
			if level >= bodyLevel {
				return 0
			}
			return level + 2
		}
		styled = styles[id]
		for _, name := range []string{strings.ToLower(styled.at("name").Value), strings.ToLower(id)} {
			number, isHeading := strings.CutPrefix(name, "heading")
			if level, err := strconv.Atoi(strings.TrimSpace(number)); isHeading && err == nil {
				return level + 1
			}
			if name == "title" {
				return 1
			}
		}
		if id == "" {
			break
		}
		id = styled.at("basedOn").Value
	}
	return 0
}

func wordTable(node element) (table Table) {
	for _, row := range node.all("tr") {
		if row.has("trPr", "del") {
			continue
		}
		var cells []string
		for _, cell := range row.all("tc") {
			cells = append(cells, oneLine(cell.text()))
			span := cell.at("tcPr", "gridSpan").Value
			isMerged := span != "" && span != "1" || cell.has("tcPr", "vMerge")
			table.Irregular = table.Irregular || isMerged || cell.has("tbl")
		}
		table.Rows = append(table.Rows, cells)
	}
	return table
}
