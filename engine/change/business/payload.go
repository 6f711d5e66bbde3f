package business

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/phrase"
)

// readPayload keeps a JSON number as its digits.
func readPayload(given map[string]jsontext.Value) (Fields, error) {
	payload := Fields{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value, isScalar := readScalar(given[name])
		if !isScalar {
			return nil, invalidPayload("business/payload_not_scalar", name)
		}
		payload[name] = value
	}
	return payload, nil
}

func readScalar(raw jsontext.Value) (value any, isScalar bool) {
	switch raw.Kind() {
	case '0': // any number
		return string(raw), true
	case '{', '[':
		return nil, false
	}
	err := json.Unmarshal(raw, &value)
	return value, err == nil
}

func invalidPayload(id phrase.ID, args ...any) error {
	return message.Error(engine.CodeInvalidArgument, id, args...)
}

// withPayload returns a record's fields with a checked payload in place.
func withPayload(object Object, command Command, before, payload Fields) (Fields, error) {
	fields, accepted := Fields{}, slices.Concat(command.Payload, command.Optional)
	for _, field := range object.Fields {
		fields[field.Name] = before[field.Name]
	}
	for _, name := range slices.Sorted(maps.Keys(payload)) {
		if !slices.Contains(accepted, name) {
			return nil, invalidPayload("business/payload_unknown_field", command.Type, name,
				message.Suggest(name, accepted))
		}
		field, _ := object.field(name)
		value, err := conform(payload[name], field.sqlType())
		if err != nil {
			return nil, invalidPayload("business/payload_misfit", name, err)
		}
		fields[name] = value
	}
	if name, missing := find(command.Payload, func(name string) bool { return payload[name] == nil }); missing {
		return nil, invalidPayload("business/payload_required", name)
	}
	return fields, nil
}
