// Package grid finds the table in a file of rows and cells: delimited text, a worksheet or JSON
// records. DuckDB's own sniffer is not used, as it misreads ordinary files in silence.
package grid

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/otflash/flash/engine"
)

// The ways in which a file is refused.
var (
	CodeAmbiguous   = engine.Invalid.Code("FILE_AMBIGUOUS")
	CodeUnsupported = engine.Invalid.Code("FILE_UNSUPPORTED")
)

// IsFilesFault reports whether a failure still has to be explained as one of the file that was being read.
func IsFilesFault(ctx context.Context, err error) bool {
	_, explained := errors.AsType[*engine.Error](err)
	return err != nil && !explained && ctx.Err() == nil && !errors.Is(err, syscall.ENOSPC)
}

// MaxColumns is the most columns that a table may have.
const MaxColumns = 2000

// A Row is one row of a Sheet.
type Row struct {
	// Number counts from 1, blank rows included. Line differs from it after a value that holds a line break.
	Number, Line int
	Cells        []string
}

// A Sheet is a file as rows of text, which can be read more than once.
type Sheet struct {
	Name string
	// rowWord is what the file's user calls a row.
	rowWord   string
	delimiter string
	// names are the columns' names, where the file has no header row.
	names []string
	// ragged is set where rows leave out their last cells as a matter of course.
	ragged bool
	// each visits every row, in a Row that it reuses. verb names the pass in progress reports.
	each func(verb string, visit func(*Row) error) error
	// Decisions says, in sentences, how the file was read.
	Decisions []string
}

var errEnough = errors.New("enough rows")

// walk is each, ended without failure by errEnough.
func (s *Sheet) walk(verb string, visit func(*Row) error) error {
	if err := s.each(verb, visit); !errors.Is(err, errEnough) {
		return err
	}
	return nil
}

// Place names a line of the file.
func (s *Sheet) Place(line int) string { return fmt.Sprintf("%s, %s %d", s.Name, s.rowWord, line) }

func (s *Sheet) decide(format string, args ...any) {
	s.Decisions = append(s.Decisions, fmt.Sprintf(format, args...))
}

func (r *Row) clone() Row { return Row{Number: r.Number, Line: r.Line, Cells: slices.Clone(r.Cells)} }

// at returns a cell without the space around it.
func (r *Row) at(column int) string {
	if column >= len(r.Cells) {
		return ""
	}
	return strings.TrimSpace(r.Cells[column])
}

// first is the column of the first filled cell, or -1 for a blank row.
func (r *Row) first() int {
	for column := range r.Cells {
		if r.at(column) != "" {
			return column
		}
	}
	return -1
}

// reach is the number of cells up to the last filled one.
func (r *Row) reach() int {
	n := len(r.Cells)
	for n > 0 && r.at(n-1) == "" {
		n--
	}
	return n
}

func (r *Row) filled() (n int) {
	for column := range r.Cells {
		if r.at(column) != "" {
			n++
		}
	}
	return n
}

func (r *Row) distinct() int {
	return (&Row{Cells: slices.Compact(slices.Sorted(slices.Values(r.Cells)))}).filled()
}

func rowRange(first, last int) string {
	if first == last {
		return fmt.Sprintf("Row %d is", first)
	}
	return fmt.Sprintf("Rows %d to %d are", first, last)
}
