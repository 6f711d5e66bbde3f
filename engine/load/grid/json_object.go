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

func isNested(value jsontext.Value) bool { return value.Kind() == '{' || value.Kind() == '[' }

func (m member) isPlain() bool { return !isNested(m.value) }

// isNamed reports whether the member's key is more than the number of a row.
func (m member) isNamed() bool {
	_, err := strconv.Atoi(m.key)
	return err != nil
}

func isRecordList(value jsontext.Value) bool { return value.Kind() == '[' && isNested(value[1:]) }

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

// describedList finds the one list of arrays whose columns another list describes, as open-data portals export them.
// It returns that list's path and the columns' names.
func describedList(lists []member) (path string, names []string) {
	arrays := slices.DeleteFunc(slices.Clone(lists), func(m member) bool { return m.value[1:].Kind() != '[' })
	if len(arrays) != 1 {
		return "", nil
	}
	firstRow, _ := newDecoder(bytes.NewBuffer(arrays[0].value[1:])).ReadValue() // the document has been checked
	for _, list := range lists {
		if !strings.HasSuffix(list.key, "columns") && !strings.HasSuffix(list.key, "fields") {
			continue
		}
		names = nil
		for _, column := range membersOf(list.value) {
			if name := nameIn(column.value); name != "" {
				names = append(names, name)
			}
		}
		if len(names) == len(membersOf(firstRow)) {
			return arrays[0].key, names
		}
	}
	return "", nil
}

// nameIn returns the name that an object gives to the column that it describes.
func nameIn(column jsontext.Value) string {
	if column.Kind() != '{' {
		return ""
	}
	members := membersOf(column)
	for _, key := range []string{"name", "id", "label"} {
		if at := slices.IndexFunc(members, func(m member) bool { return m.key == key }); at >= 0 {
			return spellJSON(members[at].value)
		}
	}
	return ""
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
	described, columns := describedList(lists)
	if key == "" {
		key = described
	}
	chosen := slices.IndexFunc(paths, func(path string) bool { return strings.EqualFold(path, key) })
	switch {
	case key == "" && len(lists) == 1:
		chosen = 0
	case key == "" && len(lists) == 0:
		return r.readFrame(document, members)
	case chosen < 0:
		listed := message.Quoted(paths[:min(len(paths), message.MaxListedNames)])
		return message.Error(CodeAmbiguous, "grid/several_record_lists", r.sheet.Name, message.Commas(listed))
	}
	r.sheet.decide("grid/records_under", paths[chosen])
	// Where the records are arrays, a member beside them may name their columns.
	names := slices.IndexFunc(members, func(m member) bool { return m.key == "columns" && m.value.Kind() == '[' })
	if names >= 0 && lists[chosen].value[1:].Kind() == '[' {
		r.sheet.names = cellsOf(members[names].value)
	}
	if paths[chosen] == described {
		r.sheet.names = columns
	}
	return r.readNext(newDecoder(bytes.NewBuffer(lists[chosen].value)))
}

// readFrame reads an object of columns, an object of records by key, or a single record.
func (r *jsonRows) readFrame(document jsontext.Value, members []member) error {
	if len(members) == 0 || slices.ContainsFunc(members, member.isPlain) {
		return r.add(document)
	}
	if !slices.ContainsFunc(membersOf(members[0].value), member.isNamed) {
		return r.readColumns(members)
	}
	r.sheet.decide("grid/members_are_records")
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
	r.sheet.decide("grid/members_are_columns")
	columns := engine.Map(members, func(m member) []member { return membersOf(m.value) })
	for i, column := range columns {
		if !slices.EqualFunc(column, columns[0], func(a, b member) bool { return a.key == b.key }) {
			return message.Error(engine.CodeFileUnreadable, "grid/uneven_columns",
				r.sheet.Name, members[0].key, members[i].key)
		}
		r.sheet.names = append(r.sheet.names, members[i].key)
	}
	for row := range columns[0] {
		cells := engine.Map(columns, func(column []member) string { return spellJSON(column[row].value) })
		if err := r.addArray(cells); err != nil {
			return err
		}
	}
	return nil
}
