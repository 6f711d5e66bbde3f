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
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		name += string(mismatch.JSONPointer)
	}
	if errors.Is(err, json.ErrUnknownName) {
		return Unworded(CodeInvalidArgument, "common/unknown_field", name)
	}
	return Unworded(CodeInvalidArgument, "common/wrong_type", name)
}
