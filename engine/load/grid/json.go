package grid

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/cell"
	"github.com/otflash/flash/engine/message"
)

// A jsonRows turns records into rows. A record is an object, or an array below a row of names.
type jsonRows struct {
	sheet *Sheet
	write func([]string) error
	// columns maps a key in lower case to its column. A key that a record repeats has several.
	columns map[string][]int
	count   int
	cells   []string
	// setAt holds the record that last set each column.
	setAt   []int
	arrays  bool
	decoder jsontext.Decoder
}

// JSON returns the records of a JSON or JSON Lines file as a Sheet, which keeps its work in dir.
// key names the list to read in a document that has several. maxRecords of zero reads them all.
func JSON(ctx context.Context, file File, encodingName, key, dir string, maxRecords int) (*Sheet, error) {
	sheet := &Sheet{Name: file.Name, place: "grid/at_record"}
	err := sheet.spool(ctx, dir, func(write func([]string) error) error {
		return file.text("progress/decoding", encodingName, func(text io.Reader) error {
			rows := &jsonRows{sheet: sheet, columns: map[string][]int{}}
			rows.write = func(cells []string) error {
				if maxRecords > 0 && rows.count > maxRecords+1 {
					return errEnough
				}
				return write(cells)
			}
			decoder := newDecoder(transform.NewReader(text, encoding.UTF8Validator))
			return rows.explain(rows.readDocument(decoder, key))
		})
	})
	return sheet, err
}

func newDecoder(text io.Reader) *jsontext.Decoder {
	return jsontext.NewDecoder(text, jsontext.AllowDuplicateNames(true))
}

func (r *jsonRows) explain(err error) error {
	syntax, malformed := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return message.Error(engine.CodeFileUnreadable, "grid/not_utf8", r.sheet.Name)
	case malformed:
		return message.Error(engine.CodeFileUnreadable, "grid/bad_json",
			r.sheet.Name, syntax.ByteOffset, r.count, syntax.Err)
	case err == nil && r.count == 0 && r.sheet.names == nil:
		return message.Error(engine.CodeFileUnreadable, "grid/no_records", r.sheet.Name)
	case errors.Is(err, errEnough):
		return nil
	}
	return err
}

// readDocument reads a list of records, a sequence of them, or one object that holds them.
func (r *jsonRows) readDocument(decoder *jsontext.Decoder, key string) error {
	if decoder.PeekKind() == '{' {
		first, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		first = first.Clone()
		if decoder.PeekKind() == 0 {
			err = r.readObject(first, key)
		} else {
			err = r.add(first)
		}
		if err != nil {
			return err
		}
	}
	for {
		err := r.readNext(decoder)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// readNext reads one top-level value: a record, or a list of them.
func (r *jsonRows) readNext(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '[' {
		return r.readList(decoder)
	}
	record, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	return r.add(record)
}

// readList reads a list of records. A list that starts with a plain value is itself one record.
func (r *jsonRows) readList(decoder *jsontext.Decoder) error {
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	var cells []string
	for decoder.PeekKind() != ']' {
		value, err := decoder.ReadValue()
		switch {
		case err != nil:
		case cells == nil && isNested(value):
			err = r.add(value)
		case len(cells) == MaxColumns:
			err = r.notRecord()
		default:
			cells = append(cells, spellJSON(value))
		}
		if err != nil {
			return err
		}
	}
	if cells != nil {
		if err := r.addArray(cells); err != nil {
			return err
		}
	}
	_, err := decoder.ReadToken()
	return err
}

func (r *jsonRows) notRecord() error {
	return message.Error(engine.CodeFileUnreadable, "grid/not_a_record", r.sheet.Place(r.count+1))
}

func (r *jsonRows) add(record jsontext.Value) error {
	if record.Kind() == '[' {
		return r.addArray(cellsOf(record))
	}
	if record.Kind() != '{' || r.arrays {
		return r.notRecord()
	}
	r.begin()
	r.decoder.Reset(bytes.NewBuffer(record), jsontext.AllowDuplicateNames(true))
	if err := eachMember(&r.decoder, r.set); err != nil {
		return err
	}
	return r.write(r.cells)
}

func (r *jsonRows) addArray(cells []string) error {
	if len(r.columns) > 0 {
		return r.notRecord()
	}
	r.count, r.arrays = r.count+1, true
	return r.write(cells)
}

func (r *jsonRows) begin() {
	r.count++
	clear(r.cells)
}

func (r *jsonRows) set(key string, value jsontext.Value) error {
	folded := strings.ToLower(strings.TrimSpace(key))
	for _, column := range r.columns[folded] {
		if r.setAt[column] != r.count {
			r.cells[column] = spellJSON(value)
			r.setAt[column] = r.count
			return nil
		}
	}
	r.columns[folded] = append(r.columns[folded], len(r.cells))
	r.cells = append(r.cells, spellJSON(value))
	r.setAt = append(r.setAt, r.count)
	r.sheet.names = append(r.sheet.names, key)
	return CheckWidth(r.sheet.Name, len(r.cells))
}

// cellsOf writes the items of an array as cells.
func cellsOf(array jsontext.Value) []string {
	return engine.Map(membersOf(array), func(m member) string { return spellJSON(m.value) })
}

// spellJSON writes a value as a cell. A nested one stays JSON text.
func spellJSON(value jsontext.Value) string {
	switch value.Kind() {
	case 'n':
		return ""
	case '0':
		return cell.Exact + string(value)
	case '"':
		text, _ := jsontext.AppendUnquote(nil, value) // the decoder has checked it
		return textCell(string(text))
	}
	compact := value.Clone()
	_ = compact.Compact() // the decoder has checked it
	return string(compact)
}

// eachMember visits the members of the object or the items of the array that comes next.
func eachMember(decoder *jsontext.Decoder, visit func(key string, value jsontext.Value) error) error {
	open, err := decoder.ReadToken()
	isObject := open.Kind() == '{'
	for i := 0; err == nil && decoder.PeekKind() != '}' && decoder.PeekKind() != ']'; i++ {
		var key string
		if !isObject {
			key = strconv.Itoa(i)
		} else if name, err := decoder.ReadToken(); err == nil {
			key = name.String()
		}
		var value jsontext.Value
		value, err = decoder.ReadValue()
		if err == nil {
			err = visit(key, value)
		}
	}
	return err
}
