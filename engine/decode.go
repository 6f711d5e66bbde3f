package engine

import (
	"errors"

	"github.com/go-json-experiment/json"
)

// DecodeStrictly reads the JSON of the argument called name, refusing a field that into does not have.
func DecodeStrictly(name string, data []byte, into any) error {
	err := json.Unmarshal(data, into, json.RejectUnknownMembers(true))
	if err == nil {
		return nil
	}
	problem := "has the wrong type"
	if errors.Is(err, json.ErrUnknownName) {
		problem = "is not a known field"
	}
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		name += string(mismatch.JSONPointer)
	}
	return Errorf(CodeInvalidArgument, "%.200s %s.", name, problem).Remedy("Follow the schema or template that Flash gave for it.")
}
