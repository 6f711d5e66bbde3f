package tools

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

func invalidArgument(id phrase.ID, args ...any) error {
	return message.Error(engine.CodeInvalidArgument, id, args...)
}

// decodeArguments fills the struct into, refusing what is unknown, missing or out of range.
// A null is an absent argument.
func decodeArguments(action string, given arguments, fields []field, into reflect.Value) error {
	if err := refuseUnknown(action, given, fields); err != nil {
		return err
	}
	for _, f := range fields {
		value, target := given[f.name], into.FieldByIndex(f.index)
		if value == nil || value.Kind() == 'n' {
			if f.required {
				return invalidArgument("tool/required", f.name)
			}
			continue
		}
		if err := json.Unmarshal(value, target.Addr().Interface(), json.RejectUnknownMembers(true)); err != nil {
			return explainMismatch(f, target.Type(), err)
		}
		if err := f.schema.check(f.name, target); err != nil {
			return err
		}
	}
	return nil
}

func refuseUnknown(action string, given arguments, fields []field) error {
	var unknown []string
	for name := range given {
		if !slices.ContainsFunc(fields, func(f field) bool { return f.name == name }) {
			unknown = append(unknown, name)
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	first, known := slices.Min(unknown), engine.Map(fields, func(f field) string { return f.name })
	return invalidArgument("tool/unknown_argument", first, cmp.Or(action, "this tool"), message.Suggest(first, known))
}

func explainMismatch(f field, t reflect.Type, err error) error {
	mismatch, _ := errors.AsType[*json.SemanticError](err)
	switch {
	case mismatch != nil && errors.Is(err, json.ErrUnknownName):
		known := slices.Sorted(maps.Keys(f.schema.at(mismatch.JSONPointer.Parent()).Properties))
		suggestion := message.Suggest(mismatch.JSONPointer.LastToken(), known)
		return invalidArgument("tool/unknown_field", f.name, mismatch.JSONPointer, suggestion)
	case mismatch != nil && mismatch.JSONPointer != "":
		return invalidArgument("tool/wrong_type", f.name, mismatch.JSONPointer)
	case f.schema.Format == "date-time":
		return invalidArgument("tool/not_a_time", f.name)
	case t == reflect.TypeFor[store.ID]():
		return invalidArgument("tool/not_an_id", f.name)
	}
	return invalidArgument("tool/wrong_json_type", f.name, f.schema.Type)
}

// check enforces enum, min, max and maxLength on a decoded value and on what it holds.
// Within an object, a zero value is an absent one.
func (s *schema) check(path string, value reflect.Value) error {
	value = reflect.Indirect(value)
	switch {
	case s.Enum != nil && !slices.Contains(s.Enum, value.String()):
		return invalidArgument("tool/not_in_enum", path, value.String(), engine.QuoteList(s.Enum, ", "))
	case s.MaxLength != nil && int64(utf8.RuneCountInString(value.String())) > *s.MaxLength:
		return invalidArgument("tool/too_long", path, *s.MaxLength)
	case s.Minimum != nil && value.Int() < *s.Minimum:
		return invalidArgument("tool/too_small", path, value.Int(), *s.Minimum)
	case s.Maximum != nil && value.Int() > *s.Maximum:
		return invalidArgument("tool/too_great", path, value.Int(), *s.Maximum)
	case s.Items != nil && value.Kind() == reflect.Slice:
		for i := range value.Len() {
			if err := s.Items.check(fmt.Sprintf("%s/%d", path, i), value.Index(i)); err != nil {
				return err
			}
		}
	case s.Properties != nil && value.Kind() == reflect.Struct:
		for _, f := range fieldsOf(value.Type()) {
			member := value.FieldByIndex(f.index)
			if member.IsZero() && f.required {
				return invalidArgument("tool/field_required", path, f.name)
			}
			if member.IsZero() {
				continue
			}
			if err := f.schema.check(path+"/"+f.name, member); err != nil {
				return err
			}
		}
	}
	return nil
}
