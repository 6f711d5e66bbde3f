package grid

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
)

// maxWrapping is how deep in a document its list of records is looked for.
const maxWrapping = 3

type member struct {
	key   string
	value jsontext.Value
}

// membersOf splits a valid object or array. The members share its bytes.
func membersOf(value jsontext.Value) (members []member) {
	decoder := newDecoder(bytes.NewBuffer(value))
	_ = eachMember(decoder, func(key string, item jsontext.Value) error { // the value has been checked
		end := int(decoder.InputOffset())
		members = append(members, member{key, value[end-len(item) : end]})
		return nil
	})
	return members
}

func isNested(m member) bool { return m.value.Kind() == '{' || m.value.Kind() == '[' }

func isRecordList(value jsontext.Value) bool {
	kind := value[1:].Kind()
	return value.Kind() == '[' && (kind == '{' || kind == '[')
}

// recordLists finds the lists of records in an object, named by their dotted paths.
func recordLists(members []member, prefix string, depth int) (lists []member) {
	for _, m := range members {
		if isRecordList(m.value) {
			lists = append(lists, member{prefix + m.key, m.value})
		} else if m.value.Kind() == '{' && depth < maxWrapping {
			lists = append(lists, recordLists(membersOf(m.value), prefix+m.key+".", depth+1)...)
		}
	}
	return lists
}

// readObject reads a document that is one object: a wrapper around a list of records, one of the
// layouts that data frames are saved in, or a single record.
func (r *jsonRows) readObject(document jsontext.Value, key string) error {
	members := membersOf(document)
	lists := recordLists(members, "", 1)
	paths := engine.Map(lists, func(m member) string { return m.key })
	if slices.Equal(paths, []string{"schema.fields", "data"}) && key == "" {
		key = "data"
	}
	chosen := slices.IndexFunc(paths, func(path string) bool { return strings.EqualFold(path, key) })
	switch {
	case key == "" && len(lists) == 1:
		chosen = 0
	case key == "" && len(lists) == 0:
		return r.readFrame(document, members)
	case chosen < 0:
		return message.Error(CodeAmbiguous, "grid/these_lists_records", r.sheet.Name, engine.QuoteList(paths[:min(len(paths), 20)], ", "))
	}
	r.sheet.decide("The records are those under %q.", paths[chosen])
	if i := slices.IndexFunc(members, func(m member) bool { return m.key == "columns" && m.value.Kind() == '[' }); i >= 0 && lists[chosen].value[1:].Kind() == '[' {
		r.sheet.names = engine.Map(membersOf(members[i].value), func(m member) string { return spellJSON(m.value) })
	}
	return r.readNext(newDecoder(bytes.NewBuffer(lists[chosen].value)))
}

// readFrame reads an object of columns, an object of records by key, or a single record.
func (r *jsonRows) readFrame(document jsontext.Value, members []member) error {
	if len(members) == 0 || slices.ContainsFunc(members, func(m member) bool { return !isNested(m) }) {
		return r.add(document)
	}
	isIndex := func(m member) bool { _, err := strconv.Atoi(m.key); return err == nil }
	if first := membersOf(members[0].value); !slices.ContainsFunc(first, func(m member) bool { return !isIndex(m) }) {
		return r.readColumns(members)
	}
	r.sheet.decide("Each member of the object is a record, with its name in the column key.")
	for _, record := range members {
		r.begin()
		name, _ := jsontext.AppendQuote(nil, record.key) // the decoder has checked it
		for _, m := range append([]member{{"key", name}}, membersOf(record.value)...) {
			if err := r.set(m.key, m.value); err != nil {
				return err
			}
		}
		if err := r.write(r.cells); err != nil {
			return err
		}
	}
	return nil
}

func (r *jsonRows) readColumns(members []member) error {
	r.sheet.decide("Each member of the object is a column.")
	columns := engine.Map(members, func(m member) []member { return membersOf(m.value) })
	for i, column := range columns {
		if !slices.EqualFunc(column, columns[0], func(a, b member) bool { return a.key == b.key }) {
			return message.Error(engine.CodeFileUnreadable, "grid/columns_do_not", r.sheet.Name, members[0].key, members[i].key)
		}
		r.sheet.names = append(r.sheet.names, members[i].key)
	}
	for row := range columns[0] {
		if err := r.addArray(engine.Map(columns, func(column []member) string { return spellJSON(column[row].value) })); err != nil {
			return err
		}
	}
	return nil
}
