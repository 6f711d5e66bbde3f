package authoring

import (
	_ "embed"

	"github.com/goccy/go-yaml"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
)

//go:embed help.yaml
var helpText []byte

// A Dictionary explains one part of the catalog, to a language model or to a person.
type Dictionary struct {
	Topic   string   `json:"topic"`
	Summary string   `json:"summary"`
	Terms   []Term   `json:"terms"`
	Rules   []string `json:"rules"`
	// Examples are operations for an update. Together they make a valid catalog for the sample that the
	// overview describes.
	Examples []Example `json:"examples"`
}

// A Term is a key or a value, and what it means.
type Term struct {
	Name    string `json:"name"`
	Meaning string `json:"meaning"`
}

// An Example is an Operation.
type Example struct {
	Op    string `json:"op"`
	Kind  string `json:"kind"`
	Value any    `json:"value"`
}

// Dictionaries returns every topic, starting with the overview.
func Dictionaries() (all []Dictionary) {
	if err := yaml.UnmarshalWithOptions(helpText, &all, yaml.Strict()); err != nil {
		panic(err) // it is embedded, and a test reads it
	}
	return all
}

// Help returns one topic, by default the overview.
func (s *Service) Help(caller engine.Caller, topic string) (Dictionary, error) {
	if _, err := s.rights(caller); err != nil {
		return Dictionary{}, err
	}
	all := Dictionaries()
	for _, dictionary := range all {
		if topic == "" || topic == dictionary.Topic {
			return dictionary, nil
		}
	}
	topics := engine.Map(all, func(d Dictionary) string { return d.Topic })
	return Dictionary{}, message.Error(engine.CodeInvalidArgument, "authoring/no_topic", topic, message.Commas(topics))
}
