// Package phrase is a message before it is put into words: an id and its arguments. A phrase can be stored,
// and worded later for whoever reads it. The package engine/message holds the words.
package phrase

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxTextRunes bounds an argument, which may be a caller's own text.
const maxTextRunes = 4096

// An ID names a message as area/name: the entry [name] of engine/message/texts/area.toml.
type ID string

// Area is the part of the id before its slash.
func (id ID) Area() string {
	area, _, _ := strings.Cut(string(id), "/")
	return area
}

// Remedy is the id of the advice that goes with a message.
func (id ID) Remedy() ID { return id + ".remedy" }

// A Phrase is a message with its arguments, or else plain Text that reads the same to everyone.
type Phrase struct {
	ID   ID       `json:"id,omitempty"`
	Args []Phrase `json:"args,omitempty"`
	// IsList says that the message stands between the Args, as a separator.
	IsList bool   `json:"list,omitzero"`
	Text   string `json:"-"`
}

// A Source is a value, such as an error, that can stand in a message as a phrase.
type Source interface{ AsPhrase() Phrase }

// Of returns a message with its arguments. An argument that is a Phrase or a Source is worded with the message;
// any other is printed now.
func Of(id ID, args ...any) Phrase {
	p := Phrase{ID: id}
	for _, arg := range args {
		p.Args = append(p.Args, From(arg))
	}
	return p
}

// List returns items with a separator between them.
func List[T any](separator ID, items []T) Phrase {
	p := Phrase{ID: separator, IsList: true}
	for _, item := range items {
		p.Args = append(p.Args, From(item))
	}
	return p
}

// From returns any value as a phrase. Only names, numbers and other people's words should be plain text.
func From(value any) Phrase {
	switch value := value.(type) {
	case Phrase:
		return value
	case Source:
		return value.AsPhrase()
	case []byte:
		return From(string(value))
	case error:
		var source Source
		if errors.As(value, &source) {
			return source.AsPhrase()
		}
	}
	text := fmt.Sprint(value)
	if utf8.RuneCountInString(text) > maxTextRunes {
		text = fmt.Sprintf("%.*s…", maxTextRunes-1, text)
	}
	return Phrase{Text: text}
}

// IsZero reports whether the phrase says nothing.
func (p Phrase) IsZero() bool { return p.ID == "" && p.Text == "" }

// Equal reports whether two phrases say the same.
func (p Phrase) Equal(other Phrase) bool {
	same := p.ID == other.ID && p.IsList == other.IsList && p.Text == other.Text
	return same && slices.EqualFunc(p.Args, other.Args, Phrase.Equal)
}

// ReplaceText returns a copy in which old is replaced in every plain text.
func (p Phrase) ReplaceText(old, replacement string) Phrase {
	p.Text, p.Args = strings.ReplaceAll(p.Text, old, replacement), slices.Clone(p.Args)
	for i, arg := range p.Args {
		p.Args[i] = arg.ReplaceText(old, replacement)
	}
	return p
}

// String gives plain text as it is, and a message as id(arguments), which is for logs and not for people.
func (p Phrase) String() string {
	if p.ID == "" {
		return p.Text
	}
	args := make([]string, len(p.Args))
	for i, arg := range p.Args {
		args[i] = arg.String()
	}
	return string(p.ID) + "(" + strings.Join(args, ", ") + ")"
}

// fields is a Phrase without its JSON methods.
type fields Phrase

// MarshalJSON writes plain text as a string, and a message as an object.
func (p Phrase) MarshalJSON() ([]byte, error) {
	if p.ID == "" {
		return json.Marshal(p.Text)
	}
	return json.Marshal(fields(p))
}

// UnmarshalJSON reads both forms, so a field that was stored as a sentence can become a Phrase.
func (p *Phrase) UnmarshalJSON(data []byte) error {
	*p = Phrase{}
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, &p.Text)
	}
	return json.Unmarshal(data, (*fields)(p))
}
