package receipt

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"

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
func Verify(saved []byte, keys KeySet) (engine.TableResult, error) {
	var result engine.TableResult
	fields, data, err := unwrapResult(saved)
	if err == nil {
		err = json.Unmarshal(data, &result)
	}
	if err != nil {
		return result, message.Error(CodeInvalid, "receipt/not_saved_table", err)
	}

	altered := func(what string) error {
		return message.Error(CodeInvalid, "receipt/result_changed_after", what)
	}
	if hash, err := engine.CanonicalSHA256(fields["evidenceRows"]); err != nil || hash != result.RowsSHA256 {
		return result, altered("its rows do not match evidenceRowsSha256")
	}
	key, err := keys.find(result.Receipt.KeyID)
	if err != nil {
		return result, err
	}
	message, err := signedPart(fields)
	if err != nil {
		return result, err
	}
	signature, err := base64.RawURLEncoding.Strict().DecodeString(result.Receipt.Signature)
	if err != nil || !ed25519.Verify(key, message, signature) {
		return result, altered("its signature does not match")
	}
	return result, nil
}

func unwrapResult(data jsontext.Value) (jsonObject, jsontext.Value, error) {
	var fields jsonObject
	if err := json.Unmarshal(data, &fields); err != nil {
		return nil, nil, err
	}
	if fields["executionReceipt"] != nil {
		return fields, data, nil
	}
	for _, wrapper := range []string{"result", "structuredContent"} {
		if inner := fields[wrapper]; inner != nil {
			return unwrapResult(inner)
		}
	}
	return nil, nil, errors.New("it has no executionReceipt")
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
	if fields["executionReceipt"], err = json.Marshal(receipt); err != nil {
		return nil, err
	}
	return engine.Canonical(fields)
}
