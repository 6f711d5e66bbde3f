package receipt_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/receipt"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func openStore(t *testing.T) *store.DB {
	db := expect.Must(store.OpenScratch())
	t.Cleanup(func() { expect.OK(t, db.Close()) })
	return db
}

func signerOf(db *store.DB) *receipt.Signer {
	return expect.Must(receipt.NewSigner(db, func() time.Time { return time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC) }))
}

// signed returns a result that has a warning.
func signed(t *testing.T, signer *receipt.Signer) engine.TableResult {
	result := engine.TableResult{
		Rows:       engine.Rows{{"East", "15"}},
		RowCount:   1,
		RowsSHA256: engine.SHA256([]byte(`[["East","15"]]`)),
		Warnings:   []engine.Warning{message.Warning("PROVISIONAL", "release/provisional")},
	}
	expect.OK(t, signer.Sign(&result))
	return result
}

func save(result engine.TableResult, reader *message.Reader) string {
	return string(expect.Must(json.Marshal(&result, reader.JSON())))
}

func TestAResultWithAWarningVerifiesWhoeverSavedIt(t *testing.T) {
	signer := signerOf(openStore(t))
	result := signed(t, signer)
	for _, reader := range []*message.Reader{message.Agent, message.Terminal, message.StudioChinese} {
		verified := expect.Must(receipt.Verify([]byte(save(result, reader)), signer.Keys()))
		expect.Equal(t, verified.Receipt.IssuedAt, "2026-03-01T12:00:00Z")
	}
}

func TestAResultVerifiesInsideTheResponseThatCarriedIt(t *testing.T) {
	signer := signerOf(openStore(t))
	response := `{"id": 1, "result": {"structuredContent": ` + save(signed(t, signer), message.Agent) + `}}`
	expect.Equal(t, expect.Grid(expect.Must(receipt.Verify([]byte(response), signer.Keys()))), "East|15")
}

func TestAnyChangeIsFound(t *testing.T) {
	signer := signerOf(openStore(t))
	saved := save(signed(t, signer), message.Agent)
	for _, c := range []struct{ name, old, changed, says string }{
		{"cell", `"15"`, `"51"`, "rows do not match"},
		{"count", `"rowCount":1`, `"rowCount":2`, "signature does not match"},
		{"warning", "nobody", "somebody", "signature does not match"},
		{"added field", `"rowCount"`, `"approved":true,"rowCount"`, "signature does not match"},
		{"time", "2026-03-01", "2026-03-02", "signature does not match"},
		{"key", `"key_`, `"key_x`, "not among the known keys"},
		{"no receipt", "executionReceipt", "other", "has no receipt"},
		{"no JSON", "{", "", "not a saved table result"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := receipt.Verify([]byte(strings.Replace(saved, c.old, c.changed, 1)), signer.Keys())
			expect.Contains(t, expect.Refused(t, receipt.CodeInvalid, err).Message, c.says)
		})
	}
}

func TestARetiredKeyStillVouches(t *testing.T) {
	db := openStore(t)
	old := signerOf(db)
	saved := save(signed(t, old), message.Agent)
	expect.Equal(t, signerOf(db).KeyID(), old.KeyID())

	key, _, err := store.SigningKeys.Load(db, old.KeyID())
	expect.OK(t, err)
	key.RetiredAt = key.CreatedAt
	expect.OK(t, db.Update(func(tx *store.Tx) error { return store.SigningKeys.Put(tx, key.ID, key) }))
	next := signerOf(db)
	expect.Equal(t, next.KeyID() == old.KeyID(), false)
	expect.OK(t, expect.Failure(receipt.Verify([]byte(saved), next.Keys())))
}

func TestASealIsBoundToItsGrantPurposePartsAndWorkspace(t *testing.T) {
	signer, ana := signerOf(openStore(t)), engine.Caller{GrantID: "ana"}
	seal := signer.Seal(ana, "approval", "a", "b")
	expect.Equal(t, signer.Seal(ana, "approval", "a", "b"), seal)
	others := []string{
		signer.Seal(engine.Caller{GrantID: "bo"}, "approval", "a", "b"),
		signer.Seal(ana, "evidence", "a", "b"),
		signer.Seal(ana, "approval", "a b"),
		signerOf(openStore(t)).Seal(ana, "approval", "a", "b"),
	}
	expect.Equal(t, slices.Index(others, seal), -1)
}
