package grid

import (
	"encoding/binary"
	"errors"
	"unicode/utf16"
)

var errCutShort = errors.New("it is damaged or cut short")

// The kinds of record that are read, with their numbers in [MS-XLS].
const (
	xlsFormula    = 0x0006
	xlsEOF        = 0x000A
	xlsDate1904   = 0x0022
	xlsFilePass   = 0x002F
	xlsContinue   = 0x003C
	xlsBoundSheet = 0x0085
	xlsMulRK      = 0x00BD
	xlsRichLabel  = 0x00D6
	xlsXF         = 0x00E0
	xlsMergeCells = 0x00E5
	xlsSST        = 0x00FC
	xlsLabelSST   = 0x00FD
	xlsNumber     = 0x0203
	xlsLabel      = 0x0204
	xlsBoolErr    = 0x0205
	xlsString     = 0x0207
	xlsRK         = 0x027E
	xlsFormat     = 0x041E
	xlsBOF        = 0x0809
)

// An xlsRecord is read from its start. Past its end it gives zeros, and is then marked as short.
type xlsRecord struct {
	kind int
	data []byte
	// more are the records that continue it.
	more    [][]byte
	isShort bool
}

// eachRecord visits the records of the substream that starts at offset, but not those of a chart within it.
func eachRecord(stream []byte, offset int, visit func(*xlsRecord) error) error {
	rest := stream[min(offset, len(stream)):]
	peek := func() (kind int, data []byte, ok bool) {
		if len(rest) < 4 || len(rest) < 4+int(binary.LittleEndian.Uint16(rest[2:])) {
			return 0, nil, false
		}
		return int(binary.LittleEndian.Uint16(rest)), rest[4:][:binary.LittleEndian.Uint16(rest[2:])], true
	}
	for depth := 0; ; {
		kind, data, ok := peek()
		if !ok || depth == 0 && kind != xlsBOF {
			return errCutShort
		}
		record := &xlsRecord{kind: kind, data: data}
		rest = rest[4+len(data):]
		for kind, data, _ = peek(); kind == xlsContinue; kind, data, _ = peek() {
			record.more, rest = append(record.more, data), rest[4+len(data):]
		}
		if record.kind == xlsBOF {
			depth++
		}
		if depth == 1 {
			if err := visit(record); err != nil {
				return err
			}
		}
		if record.kind == xlsEOF {
			depth--
		}
		if record.isShort {
			return errCutShort
		}
		if depth == 0 {
			return nil
		}
	}
}

// advance goes on to the next continuation once the data is used up, and reports whether it did.
func (r *xlsRecord) advance() bool {
	if len(r.data) > 0 || len(r.more) == 0 {
		return false
	}
	r.data, r.more = r.more[0], r.more[1:]
	return true
}

// bits reads a number of up to eight bytes.
func (r *xlsRecord) bits(size int) (value uint64) {
	for i := range size {
		r.advance()
		if len(r.data) == 0 {
			r.isShort = true
			return 0
		}
		value |= uint64(r.data[0]) << (8 * i)
		r.data = r.data[1:]
	}
	return value
}

func (r *xlsRecord) number(size int) int { return int(r.bits(size)) }

func (r *xlsRecord) skip(size int) {
	for ; size > 0 && !r.isShort; size-- {
		r.bits(1)
	}
}

// text reads a string whose length takes so many bytes. Each continuation says anew how wide its characters are.
func (r *xlsRecord) text(lengthSize int) string {
	const isWide, hasPhonetics, hasRuns = 1, 4, 8
	length, flags := r.number(lengthSize), r.number(1)
	trailer := 0
	if flags&hasRuns != 0 {
		trailer += 4 * r.number(2)
	}
	if flags&hasPhonetics != 0 {
		trailer += r.number(4)
	}
	var units []uint16
	for len(units) < length && !r.isShort {
		if r.advance() {
			flags = r.number(1)
		}
		units = append(units, uint16(r.bits(1+flags&isWide)))
	}
	r.skip(trailer)
	return string(utf16.Decode(units))
}
