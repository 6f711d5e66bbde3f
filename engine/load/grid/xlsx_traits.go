package grid

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/phrase"
)

// excelize streams a sheet's values but not their types, and it takes a sheet that is cut short
// for a whole one. Its other readers hold the sheet in memory at many times its size. So the
// sheet's XML is scanned once here, for what the values alone do not tell.

type cellKind uint8

const (
	numericCell cellKind = iota
	textualCell
	booleanCell
)

type trait struct {
	column, style uint16
	kind          cellKind
}

type traits struct {
	// rows holds each row's cells, in the order of their columns.
	rows          map[int][]trait
	lastFilledRow int
	// mergedDown maps the row and column of a merged range's first cell to the range's last row.
	mergedDown map[[2]int]int
}

func (t *traits) at(row, column int) trait {
	cells := t.rows[row]
	for i := min(column, len(cells)-1); i >= 0 && int(cells[i].column) >= column; i-- {
		if int(cells[i].column) == column {
			return cells[i]
		}
	}
	return trait{}
}

func (b *xlsxBook) scanTraits(ctx context.Context, worksheet string) (*traits, error) {
	archive, err := zip.OpenReader(b.path)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	part, err := b.openPart(archive, worksheet)
	if err != nil {
		return nil, err
	}
	defer part.Close()

	found := &traits{rows: map[int][]trait{}, mergedDown: map[[2]int]int{}}
	decoder := xml.NewDecoder(part)
	// awaitsValue is set from a cell's formula until its result.
	row, column, awaitsValue := 0, 0, false
	for ctx.Err() == nil {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return found, nil
		}
		switch element := token.(type) {
		case nil:
			return nil, err
		case xml.StartElement:
			switch element.Name.Local {
			case "row":
				numbered, _ := strconv.Atoi(attribute(element, "r"))
				row = max(numbered, row+1)
				column = 0
			case "c":
				numbered, _, _ := excelize.CellNameToCoordinates(attribute(element, "r"))
				column = max(numbered, column+1)
				found.rows[row] = append(found.rows[row], traitOf(element, column-1))
			case "f":
				awaitsValue = true
			case "v", "is":
				value, _ := decoder.Token()
				_, isEmpty := value.(xml.EndElement)
				if !isEmpty || found.at(row, column-1).kind == textualCell {
					found.lastFilledRow, awaitsValue = row, false
				}
			case "mergeCell":
				found.noteMerge(attribute(element, "ref"))
			}
		case xml.EndElement:
			if element.Name.Local == "c" && awaitsValue {
				name, _ := excelize.CoordinatesToCellName(column, row)
				return nil, message.Error(engine.CodeFileUnreadable, "grid/formula_without_result", b.name, name)
			}
		}
	}
	return nil, ctx.Err()
}

func (b *xlsxBook) openPart(archive *zip.ReadCloser, worksheet string) (io.ReadCloser, error) {
	file, err := archive.Open("xl/_rels/workbook.xml.rels")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var parts struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		}
	}
	if err := xml.NewDecoder(file).Decode(&parts); err != nil {
		return nil, err
	}
	for _, sheet := range b.WorkBook.Sheets.Sheet {
		for _, part := range parts.Relationship {
			if sheet.Name == worksheet && sheet.ID == part.ID {
				return archive.Open(path.Join("xl", strings.TrimPrefix(part.Target, "/xl/")))
			}
		}
	}
	return nil, unreadableWorkbook(b.name, phrase.Of("grid/sheet_without_content", worksheet))
}

func attribute(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}

func traitOf(element xml.StartElement, column int) trait {
	style, _ := strconv.ParseUint(attribute(element, "s"), 10, 16)
	found := trait{column: uint16(column), style: uint16(style), kind: textualCell}
	switch attribute(element, "t") {
	case "", "n":
		found.kind = numericCell
	case "b":
		found.kind = booleanCell
	}
	return found
}

func (t *traits) noteMerge(reference string) {
	from, to, _ := strings.Cut(reference, ":")
	column, first, _ := excelize.CellNameToCoordinates(from)
	if _, last, _ := excelize.CellNameToCoordinates(to); last > first {
		t.mergedDown[[2]int{first, column - 1}] = last
	}
}
