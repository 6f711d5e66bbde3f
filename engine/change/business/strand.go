package business

import (
	"errors"
	"maps"
	"slices"

	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// namedRecords is how many stranded records are named for each cause.
const namedRecords = 10

// carryOver checks that every record has a place in the next release, respells the values whose type changes,
// and finds who holds each unique one.
func carryOver(tx *store.Tx, current, next Definition) error {
	stranded := strandedRecords{}
	var respelled []Record
	for _, old := range current.Objects {
		object, kept := next.object(old.Key)
		if kept && slices.Equal(old.Fields, object.Fields) && slices.Equal(old.States, object.States) {
			continue
		}
		err := records.Each(tx, prefix(current.ID, old.Key), func(_ string, record Record) error {
			causes, fields := []phrase.Phrase{phrase.Of("business/object_gone", old.Key)}, record.Fields
			if kept {
				causes, fields = refit(record, old, object)
			}
			for _, cause := range causes {
				stranded.add(cause, record.ID)
			}
			if !maps.Equal(fields, record.Fields) {
				record.Fields = fields
				respelled = append(respelled, record)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	if len(stranded) > 0 {
		return stranded.refusal()
	}
	var err error
	for _, record := range respelled {
		err = errors.Join(err, records.Put(tx, recordKey(current.ID, record.ID), record))
	}
	for _, object := range next.Objects {
		old, _ := current.object(object.Key)
		if !slices.Equal(old.Unique, object.Unique) || !slices.Equal(old.Fields, object.Fields) {
			err = errors.Join(err, indexAnew(tx, next.ID, object, stranded))
		}
	}
	if err == nil && len(stranded) > 0 {
		return stranded.refusal()
	}
	return err
}

// refit returns why a record does not fit its object's next form, and its fields in that form.
func refit(record Record, old, next Object) (causes []phrase.Phrase, fields Fields) {
	if !slices.Contains(next.States, record.State) {
		causes = append(causes, phrase.Of("business/state_gone", record.State, old.Key))
	}
	fields = maps.Clone(record.Fields)
	for _, was := range old.Fields {
		field, kept := next.field(was.Name)
		value := record.Fields[was.Name]
		switch {
		case value == nil || field == was:
			continue
		case !kept:
			causes = append(causes, phrase.Of("business/field_gone", was.Name, old.Key))
		case familyOf(field.sqlType()) != familyOf(was.sqlType()):
			causes = append(causes, phrase.Of("business/field_retyped", was.Name, old.Key, was.Type, field.Type))
		default:
			respelled, err := conform(value, field.sqlType())
			if err != nil {
				causes = append(causes, phrase.Of("business/field_misfit", was.Name, old.Key, err))
			}
			fields[was.Name] = respelled
		}
	}
	return causes, fields
}

// strandedRecords groups records by the cause of their having no place.
type strandedRecords map[string]strandedGroup

type strandedGroup struct {
	cause phrase.Phrase
	ids   []string
}

func (s strandedRecords) add(cause phrase.Phrase, id string) {
	key := cause.String()
	s[key] = strandedGroup{cause: cause, ids: append(s[key].ids, id)}
}

func (s strandedRecords) refusal() error {
	var lines []phrase.Phrase
	for _, key := range slices.Sorted(maps.Keys(s)) {
		ids := s[key].ids
		named := message.Commas(ids[:min(len(ids), namedRecords)])
		if len(ids) > namedRecords {
			named = phrase.Of("business/and_more", named, len(ids)-namedRecords)
		}
		lines = append(lines, phrase.Of("business/stranded_line", s[key].cause, named))
	}
	return message.Error(CodeStranded, "business/stranded", phrase.List("common/line_break", lines))
}
