package business

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// namedRecords is how many stranded records are named for each cause.
const namedRecords = 10

// carryOver checks that every record has a place in the next release, and respells the values whose type changes.
func carryOver(tx *store.Tx, current, next Definition) error {
	stranded := map[string][]string{}
	var respelled []Record
	for _, old := range current.Objects {
		object, kept := next.object(old.Key)
		if kept && slices.Equal(old.Fields, object.Fields) && slices.Equal(old.States, object.States) {
			continue
		}
		err := records.Each(tx, prefix(current.ID, old.Key), func(_ string, record Record) error {
			causes, fields := []string{"the object " + old.Key + " is gone"}, record.Fields
			if kept {
				causes, fields = refit(record, old, object)
			}
			for _, cause := range causes {
				stranded[cause] = append(stranded[cause], record.ID)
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
		return strandedError(stranded)
	}
	var err error
	for _, record := range respelled {
		err = errors.Join(err, records.Put(tx, recordKey(current.ID, record.ID), record))
	}
	return err
}

// refit returns why a record does not fit its object's next form, and its fields in that form.
func refit(record Record, old, next Object) (causes []string, fields Fields) {
	if !slices.Contains(next.States, record.State) {
		causes = append(causes, fmt.Sprintf("the state %s of %s is gone", record.State, old.Key))
	}
	fields = maps.Clone(record.Fields)
	for _, was := range old.Fields {
		field, kept := next.field(was.Name)
		switch value := record.Fields[was.Name]; {
		case value == nil || field == was:
		case !kept:
			causes = append(causes, fmt.Sprintf("the field %s of %s is gone, and holds values", was.Name, old.Key))
		case familyOf(field.sqlType()) != familyOf(was.sqlType()):
			causes = append(causes, fmt.Sprintf("the field %s of %s holds %s values, which cannot become %s", was.Name, old.Key, was.Type, field.Type))
		default:
			var err error
			if fields[was.Name], err = conform(value, field.sqlType()); err != nil {
				causes = append(causes, fmt.Sprintf("the field %s of %s %v", was.Name, old.Key, err))
			}
		}
	}
	return causes, fields
}

func strandedError(stranded map[string][]string) error {
	var lines strings.Builder
	for _, cause := range slices.Sorted(maps.Keys(stranded)) {
		ids := stranded[cause]
		fmt.Fprintf(&lines, "\n  %s: %s", cause, strings.Join(ids[:min(len(ids), namedRecords)], ", "))
		if len(ids) > namedRecords {
			fmt.Fprintf(&lines, " and %d more", len(ids)-namedRecords)
		}
	}
	return message.Error(CodeStranded, "business/release_would_strand", lines.String())
}
