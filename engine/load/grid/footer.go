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

// noteStart matches the first words of a note below a table.
var noteStart = regexp.MustCompile(`(?i)^(` + strings.Join([]string{
	`((data )?sources?|notes?|quelle|stand|fuente|fonte|来源|数据来源|备注|注|说明|制表人?) ?[:：]`,
	`(generated|exported|printed|downloaded|created|last updated)( (on|by|at|with|from)\b| ?:)`,
	`copyright|©|\(c\)`,
	`end of (report|file)`,
	`\(?\d+ (rows?|records?)\b`,
	`# |\*|[-_=]{3}`,
}, "|") + `)`)

// A summary is how far a row looks like a total.
type summary struct {
	// labelled says that its label has a word for a total, and onlyLabel that it has no other.
	labelled, onlyLabel bool
	// otherTexts counts the filled cells that are neither numbers nor the label.
	otherTexts int
	// gaps counts the blank cells in columns without numbers.
	gaps int
	// totals counts those of its numbers that are the sum of the numbers above them.
	numbers, totals int
	// longTotals counts the totals of more than one digit. A column of 0 and 1 adds up by chance.
	longTotals int
}

func (s *survey) summarize(row *Row) (sum summary) {
	label := row.first()
	sum.labelled, sum.onlyLabel = totalLabel(row.at(label))
	// terms is how many numbers a total must be the sum of. The weaker the label, the more: a few add up by chance.
	terms := 3
	switch {
	case sum.onlyLabel || sum.labelled && s.closesGroup(row):
		terms = 1
	case sum.labelled:
		terms = 2
	default:
		column, subtotal := s.innerLabel(row)
		closesTable := column >= 0 && !s.keptTotal && row.Number == s.lastFilled
		if subtotal {
			terms = 1
		} else if closesTable {
			terms = 2
		}
		if subtotal || closesTable {
			label = column
			sum.labelled = true
			sum.onlyLabel = true
		}
	}
	for column := range s.profiles {
		value := row.at(column)
		profile := &s.profiles[column]
		switch class := cell.ClassOf(value); {
		case sum.labelled && column == label:
		case class == cell.Number && s.classAt(column) == cell.Number:
			sum.numbers++
			if s.isTotal(column, value, terms, sum.labelled) {
				sum.totals++
				if len(cell.Plain(value)) > 1 {
					sum.longTotals++
				}
			}
		case sum.labelled && profile.IsTotalDuration(value):
			sum.numbers++
			sum.totals++
		case cell.IsClock(value): // as an average time in a row of totals is
		case class > cell.Missing:
			sum.otherTexts++
		case s.classAt(column) > cell.Number:
			sum.gaps++
		}
	}
	return sum
}

// isTotal reports whether a value adds up its column from the top, or from the last subtotal. With a label it may also
// run from an earlier subtotal, as a region's total does over those of its towns.
func (s *survey) isTotal(column int, value string, terms int, isLabelled bool) bool {
	profile := &s.profiles[column]
	for _, sums := range slices.Backward(s.atTotals) {
		if column < len(sums) && profile.IsTotal(value, sums[column], terms) {
			return true
		}
		if !isLabelled {
			break
		}
	}
	return profile.IsTotal(value, cell.Sums{}, terms)
}

// closesGroup reports whether a row is like "East Total". A blank cell or an earlier subtotal tells it from
// "Colgate Total".
func (s *survey) closesGroup(row *Row) bool {
	first, _, _ := strings.Cut(row.label(), " ")
	namesGroup := !inFolded(totalWords, first) && !inFolded(allWords, first)
	return namesGroup && (len(s.totals) > 0 || row.filled() < s.header.filled())
}

// addsUp reports whether a labelled row is proved to be the total of those above it.
func (sum summary) addsUp() bool {
	return sum.labelled && sum.totals > 0 && (sum.onlyLabel || sum.otherTexts == 0)
}

// isSparse reports whether a row fills at most half of the columns.
func (s *survey) isSparse(row *Row) bool { return 2*row.filled() <= len(s.profiles) }

// mayBeFooter is the wide test of the last rows. startsFooter is the strict one.
func (s *survey) mayBeFooter(row *Row) bool {
	text := row.label()
	introducesValue := s.afterGap(row) && s.isSparse(row) && strings.HasSuffix(text, ":")
	if row.filled() == 1 || isAppendix(text) || noteStart.MatchString(text) || introducesValue {
		return true
	}
	sum := s.summarize(row)
	return sum.labelled || sum.otherTexts == 0 && sum.gaps > 0
}

// hasValues reports whether a row has numbers or dates, and no word that makes it a note or a total.
func (s *survey) hasValues(row Row) bool {
	text := row.label()
	labelled, _ := totalLabel(text)
	_, values := s.compare(&row, nil)
	return values > 0 && !labelled && !noteStart.MatchString(text) && !strings.HasSuffix(text, ":")
}

// precedesData reports whether any of the rows below has values. The statistics and taxes that follow a proved total
// do not count.
func (s *survey) precedesData(row *Row, below []Row) bool {
	isTotal := s.summarize(row).addsUp()
	for _, other := range below {
		appended := isTotal && isAppendix(other.label())
		if s.hasValues(other) && !appended {
			return true
		}
	}
	return false
}

// startsFooter judges a row that only notes and totals follow.
//
//  1. A row that is labelled as a total is one if it adds up, or if it could not be data.
//  2. Any other row of numbers that is labelled just "Total" is refused: it may be a wrong total, or data.
//  3. A row of numbers without a label is a total if they all add up, and no row of data was as bare.
//     Where the first column is blank, one is enough: the others may be rates and averages.
//  4. A row that starts with text may be a note.
func (s *survey) startsFooter(row *Row) (bool, error) {
	sum := s.summarize(row)
	bare := sum.otherTexts == 0
	labelAmongNumbers := sum.labelled && s.startsWithMisfit(row) && (sum.onlyLabel || bare)
	lacksCells := sum.gaps > 0 || sum.numbers == 0 && len(s.profiles) > 1
	switch {
	case sum.addsUp(), labelAmongNumbers, sum.onlyLabel && bare && lacksCells:
		return true, nil
	case sum.onlyLabel && bare && sum.numbers > 0:
		place := s.sheet.Place(row.Line)
		return false, message.Error(CodeAmbiguous, "grid/total_does_not_add_up", place, row.label(), s.rowsFrom(row))
	case !sum.labelled && bare && sum.numbers > 0:
		lacksLabel := row.first() > 0 && s.classAt(0) > cell.Number
		addsUp := sum.totals == sum.numbers || lacksLabel && sum.longTotals > 0
		return sum.gaps > 0 && addsUp && !s.hadOnlyNumbers, nil
	}
	return cell.ClassOf(row.label()) == cell.Text && s.isNote(row), nil
}

// startsWithMisfit reports whether a row starts with text in a column that has had only numbers, dates or booleans.
func (s *survey) startsWithMisfit(row *Row) bool {
	column := row.first()
	hadNoText := s.isTyped(column) && column < len(s.profiles) && !s.profiles[column].HasText()
	return hadNoText && cell.ClassOf(row.label()) == cell.Text
}

// isNote judges one of the last rows that starts with text.
func (s *survey) isNote(row *Row) bool {
	text := row.label()
	misfit := s.startsWithMisfit(row)
	short := len(row.Cells) < len(s.profiles) && !s.sheet.ragged && !s.trimsRows
	if len(s.profiles) == 1 || row.filled() > 1 {
		// It has the shape of data, so it takes the words of a note as well.
		_, values := s.compare(row, nil)
		standsOut := s.afterGap(row) || misfit || short || values == 0 && s.isSparse(row)
		return noteStart.MatchString(text) && standsOut || s.afterGap(row) && strings.HasSuffix(text, ":")
	}
	// It is a lone cell in a wider table.
	setApart := (misfit || s.afterGap(row) && !s.isSpaced()) && row.first() == s.header.first()
	prose := len(strings.Fields(text)) > 3 || strings.ContainsAny(text, ":：")
	return noteStart.MatchString(text) || setApart || prose && (short || !s.hadLoneCell)
}
