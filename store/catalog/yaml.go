package catalog

import (
	"bytes"
	"errors"
	"reflect"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/otflash/flash/store/phrase"
)

// AsText returns a YAML file as UTF-8 without a byte order mark, or the issue that would make it misread
// or take too much to read. Every YAML text of a user passes through it.
func AsText(path string, raw []byte) ([]byte, []Issue) {
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), raw)
	if err != nil {
		line := 1 + bytes.Count(text, []byte("\n"))
		return nil, []Issue{{Path: path, Line: line, Message: phrase.Of("catalog/not_utf8")}}
	}
	words := lexer.Tokenize(string(text))
	for _, word := range words {
		// "! paid" is a tag on "paid", so the condition would turn into its opposite.
		// "!!str" and the like are YAML's own.
		if word.Type == token.TagType && !strings.HasPrefix(word.Value, "!!") {
			return nil, []Issue{{Path: path, Line: word.Position.Line, Message: phrase.Of("catalog/dropped_tag")}}
		}
	}
	if line, fault := checkBounds(words); !fault.IsZero() {
		return nil, []Issue{{Path: path, Line: line, Message: fault}}
	}
	return text, nil
}

// SyntaxIssue tells a failure to decode YAML in the file's terms, where the library's are Go's.
func SyntaxIssue(path string, err error) Issue {
	located, ok := errors.AsType[yaml.Error](err)
	if !ok || located.GetToken() == nil {
		return Issue{Path: path, Message: phrase.From(err)}
	}
	return Issue{Path: path, Line: located.GetToken().Position.Line, Message: faultOf(located)}
}

func faultOf(err yaml.Error) phrase.Phrase {
	word := err.GetToken().Value
	if form, isKnown := wantedForm(err); isKnown {
		return phrase.Of("catalog/wrong_form", form)
	}
	if _, isUnknown := errors.AsType[*yaml.UnknownFieldError](err); isUnknown {
		return phrase.Of("catalog/unknown_key", word)
	}
	if _, overflows := errors.AsType[*yaml.OverflowError](err); overflows {
		return phrase.Of("catalog/number_out_of_range", word)
	}
	// The parser reports a repeated key as one syntax error among others.
	if strings.HasPrefix(err.GetMessage(), "mapping key ") && strings.Contains(err.GetMessage(), "already defined") {
		return phrase.Of("catalog/repeated_key", word)
	}
	return phrase.Of("catalog/not_yaml", err.GetMessage())
}

var (
	listForm    = phrase.Of("catalog/form_list")
	mappingForm = phrase.Of("catalog/form_mapping")
)

// wantedForm says what should have stood in the place of a value of the wrong form.
func wantedForm(err error) (form phrase.Phrase, isKnown bool) {
	if mistyped, ok := errors.AsType[*yaml.TypeError](err); ok {
		return formOf(mistyped.DstType), true
	}
	misplaced, ok := errors.AsType[*yaml.UnexpectedNodeTypeError](err)
	switch {
	case ok && misplaced.Expected == ast.SequenceType:
		return listForm, true
	case ok && misplaced.Expected == ast.MappingType:
		return mappingForm, true
	}
	return phrase.Phrase{}, false
}

func formOf(typ reflect.Type) phrase.Phrase {
	switch typ.Kind() {
	case reflect.Bool:
		return phrase.Of("catalog/form_boolean")
	case reflect.String:
		return phrase.Of("catalog/form_text")
	case reflect.Slice:
		return listForm
	case reflect.Map, reflect.Struct:
		return mappingForm
	case reflect.Pointer:
		return formOf(typ.Elem())
	}
	return phrase.Of("catalog/form_number")
}
