package engine

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// CodeReceiptInvalid reports a saved result that its receipt does not vouch for.
const CodeReceiptInvalid Code = "RECEIPT_INVALID"

type jsonObject map[string]jsontext.Value

// Verify checks a saved table result against its receipt and returns it. The result may
// still be wrapped in the tool result or JSON-RPC response that carried it.
func Verify(saved []byte, keys KeySet) (TableResult, error) {
	var result TableResult
	fields, data, err := unwrapResult(saved)
	if err == nil {
		err = json.Unmarshal(data, &result)
	}
	if err != nil {
		return result, Errorf(CodeReceiptInvalid, "This is not a saved table result: %v.", err).
			Remedy("Save one with `flash query --json`, or save a tool's structuredContent.")
	}

	altered := func(what string) error {
		return Errorf(CodeReceiptInvalid, "The result was changed after it was issued: %s.", what).
			Remedy("Do not rely on it; run the query again.")
	}
	if hash, err := CanonicalSHA256(fields["evidenceRows"]); err != nil || hash != result.RowsSHA256 {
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
	return Canonical(fields)
}

func (s KeySet) find(id string) (ed25519.PublicKey, error) {
	if i := slices.IndexFunc(s.Keys, func(k PublicKey) bool { return k.ID == id }); i >= 0 {
		if key, err := base64.RawURLEncoding.DecodeString(s.Keys[i].X); err == nil && len(key) == ed25519.PublicKeySize {
			return key, nil
		}
	}
	return nil, Errorf(CodeReceiptInvalid, "The receipt names the key %q, which is not among the known keys.", id).
		Remedy("Verify in the workspace that issued it, or pass that server's /.well-known/flash-receipt-keys with --key.")
}
