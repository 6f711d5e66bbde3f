package grid

import "slices"

const (
	// batchesAhead bounds the rows that wait, as each batch holds about blockBytes of text, or one long row.
	batchesAhead = 16
	// cellBytes is what a cell costs beyond its text, so that empty cells fill a batch too.
	cellBytes = 16
)

// A batch is rows whose cells share one slice.
type batch struct {
	rows  []Row
	cells []string
	bytes int
}

func (b *batch) add(row *Row) {
	from := len(b.cells)
	b.cells = append(b.cells, row.Cells...)
	own := slices.Clip(b.cells[from:])
	b.rows = append(b.rows, Row{Number: row.Number, Line: row.Line, Cells: own})
	for _, value := range row.Cells {
		b.bytes += len(value) + cellBytes
	}
}

// readAhead visits the rows of each, which meanwhile goes on splitting the file on another core.
// A failure of each counts only after the rows before it have been visited.
func readAhead(each func(func(*Row) error) error, visit func(*Row) error) error {
	filled := make(chan *batch, batchesAhead)
	spare := make(chan *batch, batchesAhead)
	stop := make(chan struct{})
	for range batchesAhead {
		spare <- &batch{}
	}
	var failure error
	go func() {
		current := &batch{}
		defer close(filled)
		failure = each(func(row *Row) error {
			current.add(row)
			if current.bytes < blockBytes {
				return nil
			}
			filled <- current
			select {
			case current = <-spare:
				*current = batch{rows: current.rows[:0], cells: current.cells[:0]}
				return nil
			case <-stop:
				return errEnough
			}
		})
		filled <- current
	}()
	defer func() {
		close(stop)
		for range filled { //nolint:revive // waits until each has closed its file
		}
	}()
	for next := range filled {
		for i := range next.rows {
			if err := visit(&next.rows[i]); err != nil {
				return err
			}
		}
		select {
		case spare <- next:
		default:
		}
	}
	return failure
}
