package receipt

// A saved reply can hold its table result more than once, and a reader may look at any of the copies.
//
//  1. Follow "result" and "structuredContent", or else the first text block, down to the table result.
//  2. On the way, every content block must be a text copy of it.
//  3. Anything else on the way that looks like a table result must be a copy too, however deep it lies.
//  4. What is left, other than the protocol's own fields, is named as not covered by the receipt.

import (
	"bytes"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine/message"
)

const (
	receiptField = "executionReceipt"
	rowsField    = "evidenceRows"
)

// protocolFields are those of JSON-RPC and MCP that say nothing about the answer.
var protocolFields = []string{"jsonrpc", "id", "_meta", "resultType"}

type object = map[string]any

// A reply is a saved table result with what was saved around it.
type reply struct {
	result    object
	uncovered []string
}

// Uncovered names the fields that were saved beside a table result, and that its receipt says nothing about.
func Uncovered(saved []byte) []string {
	r, _ := readReply(saved) // Verify reports what is wrong with it
	return r.uncovered
}

func readReply(saved []byte) (r reply, err error) {
	var top object
	saved = bytes.TrimPrefix(saved, []byte("\uFEFF")) // some editors and shells save one
	if err := json.Unmarshal(saved, &top); errors.Is(err, jsontext.ErrDuplicateName) {
		return r, message.Error(CodeInvalid, "receipt/field_repeated")
	} else if err != nil {
		return r, unreadable(err)
	}
	err = r.unwrap(top)
	slices.Sort(r.uncovered)
	return r, err
}

func (r *reply) unwrap(fields object) error {
	if fields[receiptField] != nil {
		r.result = fields
		return nil
	}
	inner, innerName := wrapped(fields)
	if inner == nil {
		return message.Error(CodeInvalid, "receipt/no_receipt")
	}
	if err := r.unwrap(inner); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if name != innerName && !r.agrees(name, fields[name]) {
			return message.Error(CodeInvalid, "receipt/copies_differ", name)
		}
	}
	return nil
}

// wrapped returns what a response or a tool result carries, with its field's name unless that has more to check.
func wrapped(fields object) (inner object, name string) {
	for _, name := range []string{"result", "structuredContent"} {
		if inner, found := fields[name].(object); found {
			return inner, name
		}
	}
	if blocks, _ := fields["content"].([]any); len(blocks) > 0 {
		return textOf(blocks[0]), ""
	}
	return nil, ""
}

// textOf returns the JSON object in a text block, or nil.
func textOf(block any) (held object) {
	fields, _ := block.(object)
	text, _ := fields["text"].(string)
	if fields["type"] != "text" || json.Unmarshal([]byte(text), &held) != nil {
		return nil
	}
	return held
}

// agrees reports whether a field beside the result tells nothing else than the result does.
// Names are compared without regard to case, as some readers of JSON do.
func (r *reply) agrees(name string, value any) bool {
	switch strings.ToLower(name) {
	case "content":
		blocks, isList := value.([]any)
		return value == nil || isList && !slices.ContainsFunc(blocks, func(b any) bool { return !r.isTextCopy(b) })
	case "result", "structuredcontent":
		return value == nil || r.isResult(value)
	case "error", "iserror":
		return value == nil || value == false
	}
	if value != nil && !slices.Contains(protocolFields, name) {
		r.uncovered = append(r.uncovered, name)
	}
	return !r.holdsAnother(object{name: value})
}

func (r *reply) isResult(value any) bool { return reflect.DeepEqual(value, r.result) }

func (r *reply) isTextCopy(block any) bool {
	if !r.isResult(textOf(block)) {
		return false
	}
	fields, _ := block.(object)
	for name, value := range fields {
		isOwn := name == "type" || name == "text"
		if !isOwn && (strings.EqualFold(name, "text") || !r.agrees(name, value)) {
			return false
		}
	}
	return true
}

// holdsAnother reports whether a value holds rows or a receipt, as JSON or as text, other than a copy of the result.
func (r *reply) holdsAnother(value any) bool {
	switch value := value.(type) {
	case object:
		if value[rowsField] != nil || value[receiptField] != nil {
			return !r.isResult(value)
		}
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), r.holdsAnother)
	case []any:
		return slices.ContainsFunc(value, r.holdsAnother)
	case string:
		var held any
		return strings.Contains(value, rowsField) && (json.Unmarshal([]byte(value), &held) != nil || r.holdsAnother(held))
	}
	return false
}
