package grid

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/phrase"
)

const sniffBytes = 256 << 10

// A File is read from its start by each call of Read. step names the pass in progress reports.
type File struct {
	Name string
	Read func(step phrase.ID, use func(io.Reader) error) error
}

// text reads the file as UTF-8, or as its BOM or the named encoding says. It is for use to refuse invalid UTF-8.
func (f File) text(step phrase.ID, encodingName string, use func(io.Reader) error) error {
	decoder := transform.Transformer(transform.Nop)
	if named, err := htmlindex.Get(encodingName); err == nil && named != unicode.UTF8 {
		decoder = named.NewDecoder()
	}
	return f.Read(step, func(raw io.Reader) error {
		return use(transform.NewReader(bufio.NewReaderSize(raw, blockBytes), unicode.BOMOverride(decoder)))
	})
}

// Delimited returns the Sheet of a text file. An empty delimiter is found from the text, or else is usual.
func Delimited(file File, encodingName, delimiter, usual string) *Sheet {
	var start []byte
	// The next pass meets any failure again, and knows its line.
	_ = file.text("progress/reading", encodingName, func(text io.Reader) (err error) {
		start, err = io.ReadAll(io.LimitReader(text, sniffBytes))
		return err
	})
	found := sniff(string(start), delimiter, usual)
	sheet := &Sheet{Name: file.Name, place: "grid/at_line", delimiter: found.delimiter}
	sheet.decide("grid/delimiter", found.delimiter)
	sheet.each = func(step phrase.ID, visit func(*Row) error) error {
		return file.text(step, encodingName, func(text io.Reader) error {
			r := records{dialect: found, from: text, checked: true}
			err := readAhead(r.each, visit)
			return explain(err, sheet.Place(r.row.Line))
		})
	}
	return sheet
}

// explain turns a fault in splitting text into the refusal of its file.
func explain(err error, place phrase.Phrase) error {
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		return message.Error(engine.CodeFileUnreadable, "grid/not_utf8", place)
	}
	if fault, ok := errors.AsType[textFault](err); ok {
		return message.Error(engine.CodeFileUnreadable, phrase.ID(fault), place)
	}
	return err
}

var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([^"\r\n])"?[\r\n]`)

// sniff chooses the delimiter that gives the most rows the same number of values. A comma loses a
// tie, as it is the likeliest to stand inside a value.
func sniff(start, delimiter, usual string) dialect {
	if declared := separatorLine.FindStringSubmatch(start); declared != nil {
		delimiter = cmp.Or(delimiter, declared[1])
	}
	candidates := []string{delimiter}
	if delimiter == "" {
		candidates = []string{"\t", ";", "|", ","}
	}
	best := dialect{delimiter: cmp.Or(delimiter, usual)}
	bestScore := 0
	for _, candidate := range candidates {
		for _, spaced := range []bool{false, true} {
			if spaced && !isSpaced(start, candidate) {
				continue
			}
			d := dialect{delimiter: candidate, spaced: spaced}
			score := agreeingRows(start, d)
			refinesBest := spaced && score > 0 && best.delimiter == candidate
			if score > bestScore || refinesBest {
				best, bestScore = d, score
			}
		}
	}
	return best
}

// isSpaced reports whether a space follows the delimiter in the header, and nine times in ten in all.
func isSpaced(start, delimiter string) bool {
	all := strings.Count(start, delimiter)
	spaced := 0
	for _, next := range []string{" ", "\n", "\r"} {
		spaced += strings.Count(start, delimiter+next)
	}
	header, _, _ := strings.Cut(start[max(strings.Index(start, delimiter), 0):], "\n")
	return delimiter != " " && strings.HasPrefix(header, delimiter+" ") && spaced*10 >= all*9
}

// agreeingRows counts the rows that have the commonest number of values above one, or returns 0 if they make no table.
func agreeingRows(start string, d dialect) int {
	var widths []int
	rows, firstWide, lastWide := 0, 0, 0
	r := records{dialect: d, text: start, ended: true}
	_ = r.each(func(row *Row) error { // the rows before an error are evidence enough
		if row.first() >= 0 {
			rows++
		}
		if row.first() >= 0 && len(row.Cells) > 1 {
			widths = append(widths, len(row.Cells))
			firstWide = cmp.Or(firstWide, rows)
			lastWide = rows
		}
		if rows == headRows {
			return errEnough
		}
		return nil
	})
	most := 0
	rowsByWidth := map[int]int{}
	for _, width := range widths {
		rowsByWidth[width]++
		most = max(most, rowsByWidth[width])
	}
	// Below a lone first value there may be a table, or one column that holds the delimiter here and there.
	scattered := 4*len(widths) < 3*(lastWide-firstWide+1) || most < 4 && 2*most < rows
	if firstWide > 1 && scattered {
		return 0
	}
	return most
}
