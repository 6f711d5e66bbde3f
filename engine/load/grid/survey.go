package grid

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/cell"
	"github.com/otflash/flash/engine/message"
)

// A survey is the pass that tells data from footers and totals, and profiles every value.
type survey struct {
	*Table
	// guessing is off when the user has said where the data ends.
	guessing bool
	// held is a ring of the last filled rows, from next on.
	held       []Row
	next       int
	rowsInFile int
	// lastFilled is the number of the last row that is not blank, once that is known.
	lastFilled int

	rows, previous, gaps int
	// The first rows tell whether data rows can be as bare as a note or a total.
	hadLoneCell, hadOnlyNumbers bool
	atLastTotal                 []cell.Sums
	keptTotal                   bool
	// top is a first row that is labelled as a total. It is judged when the others have been added up.
	top *Row
}

func (t *Table) survey() error {
	s := &survey{Table: t, guessing: t.options.FooterRows == nil && t.sheet.names == nil, previous: t.first - 1, atLastTotal: make([]cell.Sums, len(t.profiles))}
	err := t.walkRows("Reading", func(row *Row) error {
		s.rowsInFile = row.Number
		switch {
		case !t.isData(row):
			return nil
		case !s.guessing:
			return s.accept(row)
		case len(s.held) < maxFooterRows:
			s.held = append(s.held, row.clone())
			return nil
		}
		oldest := &s.held[s.next]
		err := s.accept(oldest)
		*oldest, s.next = Row{Number: row.Number, Line: row.Line, Cells: append(oldest.Cells[:0], row.Cells...)}, (s.next+1)%maxFooterRows
		return err
	})
	if err == nil {
		err = s.finish(slices.Concat(s.held[s.next:], s.held[:s.next]))
	}
	if len(t.totals) > 0 {
		t.sheet.decide("Rows that add up those above them are skipped: %d, the first being row %d. --footer-rows 0 keeps them.", len(t.totals), t.totals[0])
	}
	if s.top != nil {
		s.judgeTop()
	}
	return err
}

func (s *survey) finish(tail []Row) error {
	from := len(tail)
	if from > 0 {
		s.lastFilled = tail[from-1].Number
	}
	for from > 0 && s.mayBeFooter(&tail[from-1]) {
		from--
	}
	for i := range tail {
		row := &tail[i]
		if i >= from && s.rows > 0 && !s.precedesData(row, tail[i+1:]) {
			if starts, err := s.startsFooter(row); err != nil {
				return err
			} else if starts {
				s.last = row.Number - 1
				s.sheet.decide("%s skipped, as a footer that starts %.40q. --footer-rows sets how many are.", rowRange(row.Number, tail[len(tail)-1].Number), cell.Plain(row.at(row.first())))
				return nil
			}
		}
		if row.Number == s.lastFilled {
			s.noteUnlabelledTotal(row)
		}
		if err := s.accept(row); err != nil {
			return err
		}
	}
	return nil
}

func (s *survey) noteUnlabelledTotal(row *Row) {
	if sum := s.summarize(row); !sum.labelled && sum.numbers > 0 && sum.totals == sum.numbers && len(s.profiles) > 1 {
		s.sheet.decide("Row %d is the sum of the rows above it, and is kept as data. If it is a total, pass --footer-rows %d.", row.Number, s.rowsInFile-row.Number+1)
	}
}

func (s *survey) judgeTop() {
	if sum := s.summarize(s.top); s.rows > 1 && sum.addsUp() && sum.otherTexts == 0 {
		s.totals = slices.Insert(s.totals, 0, s.top.Number)
		s.sheet.decide("Row %d is skipped, as the total of the rows below it. --footer-rows 0 keeps it.", s.top.Number)
		return
	}
	s.keepTotal(s.top, s.top.first())
	s.profile(s.top)
}

func (s *survey) keepTotal(row *Row, label int) {
	if !s.keptTotal {
		s.keptTotal = true
		s.sheet.decide("Row %d is labelled %q and is kept as data. If it is a total, leave it out of sums.", row.Number, row.at(label))
	}
}

// isSpaced reports whether a blank row has followed every row of data so far.
func (s *survey) isSpaced() bool { return s.rows > 1 && s.gaps >= s.rows-1 }

func (s *survey) afterGap(row *Row) bool { return row.Number > s.previous+1 }

func (s *survey) accept(row *Row) error {
	if s.sheet.names == nil {
		if err := s.checkShape(row); err != nil {
			return err
		}
		if s.afterGap(row) {
			s.gaps++
		}
		if s.previous = row.Number; s.isSubtotal(row) {
			return nil
		}
		if s.rows < headRows {
			s.hadLoneCell = s.hadLoneCell || row.filled() == 1
			s.hadOnlyNumbers = s.hadOnlyNumbers || !slices.ContainsFunc(row.Cells, func(value string) bool { return cell.ClassOf(value) > cell.Number })
		}
	}
	s.profile(row)
	return nil
}

func (s *survey) profile(row *Row) {
	s.rows++
	for column, value := range row.Cells[:min(len(row.Cells), len(s.profiles))] {
		s.profiles[column].Add(value, row.Line)
	}
}

func (s *survey) isSubtotal(row *Row) bool {
	label := row.first()
	has, only := totalLabel(row.at(label))
	if only && s.guessing && s.rows == 0 && s.top == nil && len(s.profiles) > 1 {
		s.top = new(row.clone())
		return true
	}
	if !has {
		label, _ = s.innerLabel(row)
		has, only = label >= 0, true
	}
	if !has || len(s.profiles) == 1 {
		return false
	}
	if !s.guessing || !s.summarize(row).addsUp() {
		if only {
			s.keepTotal(row, label)
		}
		return false
	}
	s.totals = append(s.totals, row.Number)
	for column := range s.profiles {
		s.atLastTotal[column] = s.profiles[column].Sums()
	}
	return true
}

func (s *survey) checkShape(row *Row) error {
	if s.guessing && s.afterGap(row) && s.rows > 0 && row.filled() > 1 {
		if labels, values := s.compare(row, nil); values == 0 && (labels > 1 || labels == 1 && row.filled() != s.header.filled()) {
			return message.Error(CodeAmbiguous, "grid/looks_like_header", s.sheet.Place(row.Line))
		}
	}
	width := len(s.profiles)
	switch {
	case len(row.Cells) == width:
	case row.reach() > width && s.sheet.ragged:
		return s.widen(row.reach())
	case row.reach() > width:
		return message.Error(engine.CodeFileUnreadable, "grid/values_but_header", s.sheet.Place(row.Line), row.reach(), width)
	case len(row.Cells) < s.header.reach() && !s.sheet.ragged && !s.trimsRows && !s.options.PadRows:
		return message.Error(CodeAmbiguous, "grid/values_but_header_2", s.sheet.Place(row.Line), len(row.Cells), width)
	}
	return nil
}

// widen adds unnamed columns for cells that a worksheet has beside its table.
func (s *survey) widen(width int) error {
	more := width - len(s.profiles)
	s.profiles, s.atLastTotal = append(s.profiles, make([]cell.Profile, more)...), append(s.atLastTotal, make([]cell.Sums, more)...)
	return s.checkWidth()
}
