package receipt

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
)

// CodeInvalid reports a saved result that its receipt does not vouch for.
var CodeInvalid = engine.Invalid.Code("RECEIPT_INVALID")

type jsonObject map[string]jsontext.Value

// Verify checks a saved table result against its receipt and returns it. The result may
// still be wrapped in the tool result or JSON-RPC response that carried it.
//
//  1. The rows must have the hash that the result states.
//  2. All the rest, that hash included, must have the signature, under one of the keys.
func Verify(saved []byte, keys KeySet) (engine.TableResult, error) {
	var result engine.TableResult
	fields, data, err := unwrapResult(saved)
	if err != nil {
		return result, err
	}
	if err := json.Unmarshal(data, &result); err != nil {
		return result, unreadable(err)
	}

	hash, err := engine.CanonicalSHA256(fields["evidenceRows"])
	if err != nil || hash != result.RowsSHA256 {
		return result, message.Error(CodeInvalid, "receipt/rows_altered")
	}
	key, err := keys.find(result.Receipt.KeyID)
	if err != nil {
		return result, err
	}
	signed, err := signedPart(fields)
	if err != nil {
		return result, fmt.Errorf("take the signed part of a result: %w", err)
	}
	signature, err := base64.RawURLEncoding.Strict().DecodeString(result.Receipt.Signature)
	if err != nil || !ed25519.Verify(key, signed, signature) {
		return result, message.Error(CodeInvalid, "receipt/signature_mismatch")
	}
	return result, nil
}

func unreadable(cause error) error { return message.Error(CodeInvalid, "receipt/unreadable", cause) }

func unwrapResult(data jsontext.Value) (jsonObject, jsontext.Value, error) {
	var fields jsonObject
	if err := json.Unmarshal(data, &fields); err != nil {
		return nil, nil, unreadable(err)
	}
	if fields["executionReceipt"] != nil {
		return fields, data, nil
	}
	for _, wrapper := range []string{"result", "structuredContent"} {
		if inner := fields[wrapper]; inner != nil {
			return unwrapResult(inner)
		}
	}
	return nil, nil, message.Error(CodeInvalid, "receipt/no_receipt")
}

// signedPart works on the saved fields, not on a decoded struct, so that an added field breaks the signature too.
func signedPart(fields jsonObject) ([]byte, error) {
	var receipt jsonObject
	err := json.Unmarshal(fields["executionReceipt"], &receipt)
	if err != nil {
		return nil, err
	}
	delete(receipt, "signature")
	delete(fields, "evidenceRows")
	fields["executionReceipt"], err = json.Marshal(receipt)
	if err != nil {
		return nil, err
	}
	return engine.Canonical(fields)
}
