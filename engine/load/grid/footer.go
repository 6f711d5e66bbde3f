package grid

import (
	"regexp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine/load/cell"
	"github.com/otflash/flash/engine/message"
)

// maxFooterRows is how many filled rows at the end are held back until it is known whether they are data.
const maxFooterRows = 100

var noteStart = regexp.MustCompile(`(?i)^(((data )?sources?|notes?|quelle|stand|fuente|fonte|来源|数据来源|备注|注|说明|制表人?) ?[:：]|(generated|exported|printed|downloaded|created|last updated)( (on|by|at|with|from)\b| ?:)|copyright|©|\(c\)|end of (report|file)|\(?\d+ (rows?|records?)\b|# |\*|[-_=]{3})`)

// A summary is how far a row looks like a total.
type summary struct {
	labelled, onlyLabel bool
	// otherTexts counts the filled cells that are neither numbers nor the label; gaps, the columns without numbers that are blank.
	otherTexts, gaps int
	numbers, totals  int
}

func (s *survey) summarize(row *Row) (sum summary) {
	label := row.first()
	sum.labelled, sum.onlyLabel = totalLabel(row.at(label))
	// The weaker the label, the more numbers must add up: a few small ones do so by chance.
	terms := 3
	if sum.onlyLabel || sum.labelled && s.closesGroup(row) {
		terms = 1
	} else if sum.labelled {
		terms = 2
	} else if column, subtotal := s.innerLabel(row); subtotal || column >= 0 && !s.keptTotal && row.Number == s.lastFilled {
		label, terms, sum.labelled, sum.onlyLabel = column, 2, true, true
		if subtotal {
			terms = 1
		}
	}
	for column := range s.profiles {
		switch class, profile := cell.ClassOf(row.at(column)), &s.profiles[column]; {
		case sum.labelled && column == label:
		case class == cell.Number && s.classAt(column) == cell.Number:
			sum.numbers++
			if profile.IsTotal(row.at(column), s.atLastTotal[column], terms) || profile.IsTotal(row.at(column), cell.Sums{}, terms) {
				sum.totals++
			}
		case class > cell.Missing:
			sum.otherTexts++
		case s.classAt(column) > cell.Number:
			sum.gaps++
		}
	}
	return sum
}

// closesGroup reports whether a row is like East Total, with a blank or an earlier subtotal to tell it from Colgate Total.
func (s *survey) closesGroup(row *Row) bool {
	first, _, _ := strings.Cut(row.at(row.first()), " ")
	return !inFolded(totalWords, first) && !inFolded(allWords, first) && (len(s.totals) > 0 || row.filled() < s.header.filled())
}

// addsUp reports whether a labelled row is proved to be the total of those above it.
func (sum summary) addsUp() bool {
	return sum.labelled && sum.totals > 0 && (sum.onlyLabel || sum.otherTexts == 0)
}

func (s *survey) mayBeFooter(row *Row) bool {
	text := row.at(row.first())
	if row.filled() == 1 || isAppendix(text) || noteStart.MatchString(text) || s.afterGap(row) && 2*row.filled() <= len(s.profiles) && strings.HasSuffix(text, ":") {
		return true
	}
	sum := s.summarize(row)
	return sum.labelled || sum.otherTexts == 0 && sum.gaps > 0
}

// hasValues reports whether a row has numbers or dates, and no word that makes it a note or a total.
func (s *survey) hasValues(row Row) bool {
	text := row.at(row.first())
	labelled, _ := totalLabel(text)
	_, values := s.compare(&row, nil)
	return values > 0 && !labelled && !noteStart.MatchString(text) && !strings.HasSuffix(text, ":")
}

// precedesData reports whether any of the rows below has values, other than the statistics and taxes that follow a proved total.
func (s *survey) precedesData(row *Row, below []Row) bool {
	isTotal := s.summarize(row).addsUp()
	return slices.ContainsFunc(below, func(r Row) bool { return s.hasValues(r) && (!isTotal || !isAppendix(r.at(r.first()))) })
}

// startsFooter judges a row that only notes and totals follow.
func (s *survey) startsFooter(row *Row) (bool, error) {
	column, sum := row.first(), s.summarize(row)
	text, misfit := row.at(column), s.isTyped(column) && column < len(s.profiles) && !s.profiles[column].HasText() && cell.ClassOf(row.at(column)) == cell.Text
	switch {
	case sum.addsUp() || sum.labelled && misfit && (sum.onlyLabel || sum.otherTexts == 0) || sum.onlyLabel && sum.otherTexts == 0 && (sum.gaps > 0 || sum.numbers == 0 && len(s.profiles) > 1):
		return true, nil
	case sum.onlyLabel && sum.otherTexts == 0 && sum.numbers > 0:
		return false, message.Error(CodeAmbiguous, "grid/labelled_but_not", s.sheet.Place(row.Line), text, s.rowsInFile-row.Number+1)
	case sum.otherTexts == 0 && sum.numbers > 0 && !sum.labelled:
		return sum.gaps > 0 && sum.totals == sum.numbers && !s.hadOnlyNumbers, nil
	case cell.ClassOf(text) != cell.Text:
		return false, nil
	}
	_, values := s.compare(row, nil)
	short := len(row.Cells) < len(s.profiles) && !s.sheet.ragged && !s.trimsRows
	if len(s.profiles) == 1 || row.filled() > 1 {
		return noteStart.MatchString(text) && (s.afterGap(row) || misfit || short || values == 0 && 2*row.filled() <= len(s.profiles)) || s.afterGap(row) && strings.HasSuffix(text, ":"), nil
	}
	prose := len(strings.Fields(text)) > 3 || strings.ContainsAny(text, ":：")
	return misfit && column == s.header.first() || noteStart.MatchString(text) || s.afterGap(row) && !s.isSpaced() && column == s.header.first() || short && prose || prose && !s.hadLoneCell, nil
}
