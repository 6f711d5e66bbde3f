package receipt

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"maps"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
)

// CodeInvalid reports a saved result that its receipt does not vouch for.
var CodeInvalid = engine.Invalid.Code("RECEIPT_INVALID")

// Verify checks a saved table result against its receipt and returns it. The result may
// still be wrapped in the tool result or JSON-RPC response that carried it.
//
//  1. Every copy of the result in what was saved must be the same.
//  2. The rows must have the hash that the result states.
//  3. All the rest, that hash included, must have the signature, under one of the keys.
func Verify(saved []byte, keys KeySet) (engine.TableResult, error) {
	var result engine.TableResult
	reply, err := readReply(saved)
	if err != nil {
		return result, err
	}
	data, err := json.Marshal(reply.result)
	if err == nil {
		err = json.Unmarshal(data, &result)
	}
	if err != nil {
		return result, unreadable(err)
	}

	hash, err := engine.CanonicalSHA256(reply.result[rowsField])
	if err != nil || hash != result.RowsSHA256 {
		return result, message.Error(CodeInvalid, "receipt/rows_altered")
	}
	key, err := keys.find(result.Receipt.KeyID)
	if err != nil {
		return result, err
	}
	signed, err := signedPart(reply.result)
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

// signedPart works on the saved fields, not on a decoded struct, so that an added field breaks the signature too.
func signedPart(saved object) ([]byte, error) {
	receipt, _ := saved[receiptField].(object) // it has been decoded as a receipt
	fields, receipt := maps.Clone(saved), maps.Clone(receipt)
	delete(receipt, "signature")
	delete(fields, rowsField)
	fields[receiptField] = receipt
	return engine.Canonical(fields)
}
