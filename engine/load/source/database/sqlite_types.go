package database

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/rows/sql"
)

// A survey is what the values of a SQLite column turned out to be. Any column can hold any value, whatever it declares.
type survey struct {
	integers, reals, texts, blobs int
	// whole and scale are the most digits that a number has before and after its point.
	whole, scale int
	// hasLongInteger marks an integer that a DOUBLE would round.
	hasLongInteger bool
	// Among the texts, dates have no time of day, and moments have a zone.
	dates, localTimes, moments int
	hasFraction                bool
}

// Measure reads every row, even under a cursor, so that a column's type does not depend on which rows are new.
func (s *sqliteFile) Measure(ctx context.Context, rows *source.Selection) error {
	var measured []*source.Column
	var asked []string
	for i, column := range rows.Columns {
		if column.Arrival == source.Measured {
			measured = append(measured, &rows.Columns[i])
			const withoutBytes = "CASE typeof(%[1]s) WHEN 'blob' THEN x'' ELSE %[1]s END"
			asked = append(asked, fmt.Sprintf(withoutBytes, column.Expression))
		}
	}
	if measured == nil {
		return nil
	}
	surveys := make([]survey, len(measured))
	if err := s.survey(ctx, "SELECT "+strings.Join(asked, ", ")+s.from(rows.Table), surveys); err != nil {
		return err
	}
	for i, column := range measured {
		surveys[i].settle(column)
	}
	return nil
}

// survey scans for itself, since it must tell the number 1 from the text '1'.
func (s *sqliteFile) survey(ctx context.Context, query string, surveys []survey) error {
	own := s.session
	own.send = func(ctx context.Context, query string, _ []string, each eachRow) error {
		rows, err := s.conn.QueryContext(ctx, query)
		if err != nil {
			return err
		}
		defer rows.Close()
		targets := make([]any, len(surveys))
		for i := range surveys {
			targets[i] = &surveys[i]
		}
		for rows.Next() && err == nil {
			if err = rows.Scan(targets...); err == nil {
				err = each(nil)
			}
		}
		if err != nil {
			return err
		}
		return rows.Err()
	}
	return own.query(ctx, query, nil, func([][]byte) error { return nil })
}

// Scan takes note of one value.
func (s *survey) Scan(value any) error {
	const exactInDouble = 1 << 53
	var buffer [32]byte
	switch value := value.(type) {
	case int64:
		s.integers++
		s.hasLongInteger = s.hasLongInteger || value > exactInDouble || value < -exactInDouble
		s.noteDigits(strconv.AppendInt(buffer[:0], value, 10))
	case float64:
		s.reals++
		s.noteDigits(strconv.AppendFloat(buffer[:0], value, 'f', -1, 64))
	case []byte:
		s.blobs++
	case string:
		// Once one text is no time, the others need not be parsed.
		if s.texts == s.dates+s.localTimes+s.moments {
			s.noteTime(value)
		}
		s.texts++
	}
	return nil
}

func (s *survey) noteDigits(number []byte) {
	whole, fraction, _ := bytes.Cut(bytes.TrimLeft(number, "-0"), []byte("."))
	s.whole, s.scale = max(s.whole, len(whole)), max(s.scale, len(fraction))
	if bytes.HasSuffix(number, []byte("Inf")) {
		s.whole = sql.MaxPrecision + 1
	}
}

func (s *survey) noteTime(text string) {
	at, isZoned, err := parseTime(text)
	switch {
	case err != nil || at.Nanosecond()%int(time.Microsecond) != 0 || at.Year() < 1:
	case len(text) == len(time.DateOnly):
		s.dates++
	case isZoned:
		s.moments++
	default:
		s.localTimes++
	}
	s.hasFraction = s.hasFraction || at.Nanosecond() != 0
}

// timeLayouts are the spellings that SQLite's own functions read. Each also takes a fraction of a second.
var timeLayouts = []string{time.DateTime, time.DateOnly, time.DateTime + "Z07:00", "2006-01-02 15:04"}

func parseTime(text string) (at time.Time, isZoned bool, err error) {
	for _, layout := range timeLayouts {
		at, err = time.Parse(layout, strings.Replace(text, "T", " ", 1))
		if err == nil {
			return at.UTC(), strings.HasSuffix(layout, "Z07:00"), nil
		}
	}
	return at, false, err
}

// respellTime appends a time as the other databases give it. What is no time stays as it is, and is refused later.
func respellTime(to, text []byte, typ sql.Type) []byte {
	at, _, err := parseTime(string(text))
	if err != nil || typ.Kind == sql.Date {
		return append(to, text...)
	}
	return at.AppendFormat(to, time.DateTime+".999999999")
}

var exactDeclaration = regexp.MustCompile(`(?i)(?:DEC|NUM|MONEY)\w*\s*(?:\(\s*(\d+)\s*(?:,\s*(\d+))?)?`)

// settle gives a column the type that holds each of its values exactly.
func (s *survey) settle(column *source.Column) {
	declares := func(word string) bool { return strings.Contains(strings.ToUpper(column.Native), word) }
	numbers, times := s.integers+s.reals, s.dates+s.localTimes+s.moments
	isEmpty := numbers+s.texts+s.blobs == 0
	wantsText := declares("CHAR") || declares("TEXT") || declares("CLOB")
	column.Type, column.Arrival = textType, source.Typed
	switch {
	case s.blobs > 0 || isEmpty && declares("BLOB"):
		column.Arrival = source.Binary
		column.Expression = "CASE typeof(" + column.Expression + ") WHEN 'blob' THEN lower(hex(" + column.Expression +
			")) ELSE " + column.Expression + " END"
	case isEmpty && (declares("DATETIME") || declares("TIMESTAMP")):
		column.Type = sql.Type{Kind: sql.DateTime}
	case isEmpty && declares("DATE"):
		column.Type = sql.Type{Kind: sql.Date}
	case isEmpty && (wantsText || column.Native == "" || declares("TIME")):
	case s.texts == 0:
		s.settleNumber(column, declares("REAL") || declares("FLOAT") || declares("DOUBLE"))
	// Times with and without a zone cannot be put on one clock.
	case numbers == 0 && times == s.texts && (s.moments == 0 || s.moments == times):
		column.Type, column.IsZoned = sql.Type{Kind: sql.DateTime}, s.moments > 0
		if s.dates == times {
			column.Type.Kind = sql.Date
		} else if s.hasFraction {
			column.Type.Scale = sql.MaxTimeScale
		}
	case numbers > 0 || !wantsText && column.Native != "":
		column.Arrival = source.AsText
	}
}

// settleNumber takes a float to be the shortest decimal that gives it, which is what was written into a DECIMAL.
func (s *survey) settleNumber(column *source.Column, wantsFloat bool) {
	// More places than these, and than were declared, are the noise of arithmetic on floats.
	const writtenPlaces = 6
	declared := exactDeclaration.FindStringSubmatch(column.Native)
	precision, scale := 0, 0
	if declared != nil {
		precision, scale = number(declared[1]), number(declared[2])
	}
	fitsDeclared := s.scale <= scale && s.whole <= precision-scale && 0 < precision && precision <= sql.MaxPrecision
	isWritten := s.scale <= max(scale, writtenPlaces) && s.whole+max(s.scale, scale) <= sql.MaxPrecision
	switch {
	case fitsDeclared:
		column.Type = sql.DecimalType(precision, scale)
	case s.reals == 0 && scale == 0 && !wantsFloat:
		column.Type = sql.Type{Kind: sql.BigInt}
	case s.hasLongInteger || declared != nil && isWritten:
		column.Type = sql.Type{}
		fitDigits(column, s.whole, max(s.scale, scale))
	default:
		column.Type = sql.Type{Kind: sql.Double}
	}
}
