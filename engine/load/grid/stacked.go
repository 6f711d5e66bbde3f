package grid

import (
	"errors"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/cell"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/phrase"
)

// A block is one of the tables that stand below each other in a sheet.
type block struct {
	header Row
	// last is the number of its last row.
	last      int
	hasValues bool
}

// stackedRefusals are those that a second table causes.
var stackedRefusals = []phrase.ID{
	"grid/second_table", "grid/too_few_values", "grid/too_many_values", "grid/header_or_data",
}

// mayBeStacked reports whether the outcome of reading a sheet as one table calls for a look for several.
func mayBeStacked(sheet *Sheet, options Options, failure error) bool {
	refusal, isRefused := errors.AsType[*engine.Error](failure)
	hasSign := failure == nil && sheet.hasComments || isRefused && slices.Contains(stackedRefusals, refusal.Phrase.ID)
	return hasSign && options.FooterRows == nil && options.MaxRows == 0
}

func (r *Row) hasValues() bool {
	return slices.ContainsFunc(r.Cells, func(value string) bool {
		class := cell.ClassOf(value)
		return class == cell.Number || class == cell.Date
	})
}

// findBlocks finds the tables of a sheet: each is a row of names after a gap or a comment, with values below it.
func findBlocks(sheet *Sheet) (blocks []block, err error) {
	afterGap := true
	err = sheet.walk("progress/reading", func(row *Row) error {
		last := len(blocks) - 1
		switch {
		case row.first() < 0 || sheet.isComment(row):
			afterGap = true
			return nil
		case afterGap && row.filled() < 2: // it is a title
			return nil
		case afterGap && !row.hasValues() && (last < 0 || !slices.Equal(row.Cells, blocks[last].header.Cells)):
			if last >= 0 && !blocks[last].hasValues {
				blocks = blocks[:last]
			}
			blocks = append(blocks, block{header: row.clone(), last: row.Number})
		case last >= 0:
			blocks[last].last = row.Number
			blocks[last].hasValues = blocks[last].hasValues || row.hasValues()
		}
		afterGap = false
		return nil
	})
	return slices.DeleteFunc(blocks, func(b block) bool { return !b.hasValues }), err
}

// chooseBlock returns the table whose header the user has named, or else refuses with a list of them.
func chooseBlock(sheet *Sheet, blocks []block, headerRow int) (block, error) {
	if at := slices.IndexFunc(blocks, func(b block) bool { return b.header.Number == headerRow }); at >= 0 {
		return blocks[at], nil
	}
	const namesShown = 3
	listed := engine.Map(blocks[:min(len(blocks), message.MaxListedNames)], func(b block) phrase.Phrase {
		names := slices.DeleteFunc(slices.Clone(b.header.Cells), func(name string) bool { return name == "" })
		return phrase.Of("grid/table_at_row", b.header.Number, message.Commas(names[:min(len(names), namesShown)]))
	})
	return block{}, message.Error(CodeAmbiguous, "grid/several_tables",
		sheet.Name, len(blocks), message.Commas(listed), blocks[0].header.Number)
}
