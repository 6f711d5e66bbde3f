package tools

import (
	"bytes"
	"context"
	"reflect"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// The limits on the arguments of a strict tool.
const (
	maxStrictDepth = 4
	smallRequest   = 4 << 10
	largeRequest   = 128 << 10
)

// NamedOntology is InOntology for a strict tool, where it cannot be left out.
type NamedOntology struct {
	OntologyID store.ID `json:"ontologyId" required:"true"`
}

func (a NamedOntology) ref() (engine.OntologyRef, error) {
	if a.OntologyID == 0 {
		return engine.OntologyRef{}, invalidArgument("tool/ontologyid_cannot")
	}
	return engine.OntologyRef{ID: a.OntologyID}, nil
}

// Keyed is embedded in the arguments of a strict tool that is safe to repeat.
type Keyed struct {
	NamedOntology
	Key string `json:"idempotencyKey" required:"true" maxLength:"128"`
}

// strictly is does for an action that takes every one of its fields and no more, within limits on bytes and depth.
func strictly[A interface {
	ref() (engine.OntologyRef, error)
}, R any](name string, scopes []engine.Scope, maxBytes int, run func(engine.Caller, engine.OntologyRef, A) (R, error)) action {
	a := does(name, scopes, func(_ context.Context, caller engine.Caller, args A) (result R, err error) {
		ontology, err := args.ref()
		if err != nil {
			return result, err
		}
		return run(caller, ontology, args)
	})
	lenient, fields := a.run, a.fields
	a.result = reflect.TypeFor[R]()
	a.fields = engine.Map(fields, func(f field) field {
		f.required = true
		return f
	})
	a.run = func(ctx context.Context, caller engine.Caller, given arguments) (any, error) {
		if err := checkStrictly(given, fields, maxBytes); err != nil {
			return nil, err
		}
		return lenient(ctx, caller, given)
	}
	return a
}

func checkStrictly(given arguments, fields []field, maxBytes int) error {
	size := 0
	for name, value := range given {
		if size += len(name) + len(value); size > maxBytes {
			return message.Error(engine.CodeTooLarge, "tool/arguments_larger_than", maxBytes>>10)
		}
		for tokens := jsontext.NewDecoder(bytes.NewReader(value)); tokens.PeekKind() != 0; {
			if _, _ = tokens.ReadToken(); tokens.StackDepth() >= maxStrictDepth { // the message has been parsed once
				return invalidArgument("tool/nests_deeper_than", name, maxStrictDepth)
			}
		}
	}
	for _, f := range fields {
		if given[f.name] == nil && !f.required {
			return invalidArgument("tool/must_sent_if", f.name)
		}
	}
	return nil
}

// outputSchema describes a result. It requires no field: clients check a failure against it too, and would lose the error.
func outputSchema(result reflect.Type) *schema {
	output := schemaOf(result)
	output.Required = nil
	return output
}
