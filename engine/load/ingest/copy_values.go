package ingest

import (
	"bytes"
	"time"
	"unicode/utf8"

	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/rows/duckdb"
	"github.com/otflash/flash/engine/rows/sql"
)

// A valueWriter passes on the values of a database's column that its type holds exactly.
type valueWriter struct {
	source.Column
	zone      *time.Location
	zeroDates int64
	buffer    []byte
}

const preciseTime = time.DateTime + ".999999"

// write adds a value to a row, or returns false.
func (w *valueWriter) write(row *duckdb.RowFile, value []byte) bool {
	switch {
	case value == nil:
	case w.Type.Kind == sql.Varchar:
		row.TextBytes(value)
		return utf8.Valid(value)
	case w.Type.Kind == sql.Decimal && !fitsScale(value, w.Type.Scale):
		return false
	case w.Type.IsTemporal() && isZeroDate(value):
		value = nil
		w.zeroDates++
	case w.Type.IsTemporal():
		value = w.localTime(withoutZone(value))
		if value == nil {
			return false
		}
	}
	row.PlainBytes(value)
	return true
}

// fitsScale refuses NaN and the infinities too.
func fitsScale(number []byte, scale int) bool {
	_, fraction, _ := bytes.Cut(number, []byte("."))
	isNumber := len(number) > 0 && isDigit(number[len(number)-1])
	return isNumber && (len(fraction) <= scale || len(bytes.TrimRight(fraction, "0")) <= scale)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isZeroDate finds MySQL's way of writing no date, which its own IS NULL finds too.
func isZeroDate(value []byte) bool {
	return bytes.HasPrefix(value, []byte("0000-00-00")) && len(bytes.Trim(value, "0-:. ")) == 0
}

// withoutZone takes from a moment the offset with which PostgreSQL says that it is in UTC.
func withoutZone(value []byte) []byte { return bytes.TrimSuffix(value, []byte("+00")) }

// localTime returns nil for what is no date or time from the year 1 to 9999.
func (w *valueWriter) localTime(value []byte) []byte {
	if !isDate(value) || !isDigit(value[len(value)-1]) || len(value) > len(preciseTime) {
		return nil
	}
	if !w.IsZoned || w.zone == time.UTC {
		return value
	}
	at, err := time.Parse(time.DateTime, string(value))
	w.buffer = at.In(w.zone).AppendFormat(w.buffer[:0], preciseTime)
	if err != nil || !isDate(w.buffer) {
		return nil
	}
	return w.buffer
}

// isDate reports whether a value starts with a day of the calendar. It is several times quicker than time.Parse.
func isDate(value []byte) bool {
	if len(value) < len(time.DateOnly) || value[4] != '-' || value[7] != '-' {
		return false
	}
	number := func(digits []byte) (n int) {
		for _, digit := range digits {
			if !isDigit(digit) {
				return 0
			}
			n = n*10 + int(digit-'0')
		}
		return n
	}
	const inEveryMonth = 28
	year, month, day := number(value[:4]), number(value[5:7]), number(value[8:10])
	if year < 1 || month < 1 || month > 12 || day < 1 {
		return false
	}
	return day <= inEveryMonth || time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() == day
}
