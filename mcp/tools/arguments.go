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
	"github.com/otflash/flash/store"
)

func invalidArgument(format string, args ...any) error {
	return engine.Errorf(engine.CodeInvalidArgument, format, args...).Remedy("Correct the argument; the tool's inputSchema describes each.")
}

// decodeArguments fills the struct into, refusing what is unknown, missing or out of range. A null is an absent argument.
func decodeArguments(action string, given arguments, fields []field, into reflect.Value) error {
	known := 0
	for _, f := range fields {
		if _, present := given[f.name]; present {
			known++
		}
	}
	if known < len(given) {
		names := engine.Map(fields, func(f field) string { return f.name })
		unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(given)), func(name string) bool { return slices.Contains(names, name) })
		return invalidArgument("%.80q is not an argument of %s.%s", unknown[0], cmp.Or(action, "this tool"), engine.Suggest(unknown[0], names))
	}
	for _, f := range fields {
		value, target := given[f.name], into.FieldByIndex(f.index)
		if value == nil || value.Kind() == 'n' {
			if f.required {
				return invalidArgument("%s is required.", f.name)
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

func explainMismatch(f field, t reflect.Type, err error) error {
	mismatch, _ := errors.AsType[*json.SemanticError](err)
	switch {
	case mismatch != nil && errors.Is(err, json.ErrUnknownName):
		known := slices.Sorted(maps.Keys(f.schema.at(mismatch.JSONPointer.Parent()).Properties))
		return invalidArgument("%s%.80s is not a known field.%s", f.name, mismatch.JSONPointer, engine.Suggest(mismatch.JSONPointer.LastToken(), known))
	case mismatch != nil && mismatch.JSONPointer != "":
		return invalidArgument("%s%.80s has the wrong type.", f.name, mismatch.JSONPointer)
	case f.schema.Format == "date-time":
		return invalidArgument(`%s must be a time with its zone, such as "2026-03-01T00:00:00Z".`, f.name)
	case t == reflect.TypeFor[store.ID]():
		return invalidArgument(`%s must be an id that a listing returned: a decimal string such as "7", not a name.`, f.name)
	}
	return invalidArgument("%s must be a JSON %s.", f.name, f.schema.Type)
}

// check enforces enum, min, max and maxLength on a decoded value and on what it holds. Within an object, a zero value is an absent one.
func (s *schema) check(path string, value reflect.Value) error {
	switch value = reflect.Indirect(value); {
	case s.Enum != nil && !slices.Contains(s.Enum, value.String()):
		return invalidArgument("%s cannot be %.80q; it is one of %s.", path, value.String(), engine.QuoteList(s.Enum, ", "))
	case s.MaxLength != nil && int64(utf8.RuneCountInString(value.String())) > *s.MaxLength:
		return invalidArgument("%s is longer than %d characters.", path, *s.MaxLength)
	case s.Minimum != nil && value.Int() < *s.Minimum:
		return invalidArgument("%s is %d; it must be at least %d.", path, value.Int(), *s.Minimum)
	case s.Maximum != nil && value.Int() > *s.Maximum:
		return invalidArgument("%s is %d; it must be at most %d.", path, value.Int(), *s.Maximum)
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
				return invalidArgument("%s/%s is required.", path, f.name)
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
