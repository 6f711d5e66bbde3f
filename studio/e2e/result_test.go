package e2e

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/trust/receipt"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func numbers(n int) string {
	var text strings.Builder
	text.WriteString("n\n")
	for i := range n {
		fmt.Fprintln(&text, i+1)
	}
	return text.String()
}

func TestValuesComeBackExactlyInAnyHostZone(t *testing.T) {
	t.Parallel()
	for _, zone := range []string{"Pacific/Kiritimati", "America/Los_Angeles"} {
		w := flashtest.New(t)
		w.Env = append(w.Env, "TZ="+zone)
		w.Import("t.csv", "id,big,price,day,at,code\n"+
			"9007199254740993,12345678901234567.89,19.90,2026-03-01,2026-03-08 02:30:08.250,00123\n")
		const want = "9007199254740993|12345678901234567.89|19.90|2026-03-01|2026-03-08 02:30:08.250|00123"
		const sql = "SELECT id, big, price, day, at, code FROM t"
		expect.Equal(t, expect.Grid(w.Stdio(mcptest.Modern).Query(sql)), want)

		w.Run("query", sql, "--output", "copy.parquet")
		w.Run("query", sql, "--output", "text.csv")
		w.Run("import", "copy.parquet")
		expect.Equal(t, expect.Grid(w.Query("SELECT id, big, price, day, CAST(at AS DATETIME(3)), code FROM copy")), want)
		expect.Equal(t, w.ReadFile(w.Outside+"/text.csv"), w.ReadFile(w.Outside+"/t.csv"))
	}
}

func TestAReceiptVerifiesWithoutFlashAndShowsAnyChange(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("t.csv", "city,amount\n杭州<&>,19.90\n")
	server := w.Serve()
	saved := w.Run("query", "--json", "SELECT city, SUM(amount), NOW() FROM t GROUP BY 1")
	published := server.Do("GET", "/.well-known/flash-receipt-keys", "").Body

	// With ASCII keys and small integers, encoding/json's sorted and unescaped output is RFC 8785.
	canonical := func(value any) []byte {
		var out bytes.Buffer
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		expect.Equal(t, encoder.Encode(value), nil)
		return bytes.TrimSpace(out.Bytes())
	}
	fields := expect.Decode[map[string]any](t, saved)
	rowsHash := fmt.Sprintf("%x", sha256.Sum256(canonical(fields["evidenceRows"])))
	expect.Equal(t, fields["evidenceRowsSha256"], any(rowsHash))
	signed := fields["executionReceipt"].(map[string]any)
	signature, _ := base64.RawURLEncoding.DecodeString(signed["signature"].(string))
	key, _ := base64.RawURLEncoding.DecodeString(expect.Decode[receipt.KeySet](t, published).Keys[0].X)
	delete(signed, "signature")
	delete(fields, "evidenceRows")
	expect.Equal(t, ed25519.Verify(key, canonical(fields), signature), true)

	w.Import("t.csv", "city,amount\nx,1.00\n")
	w.Run("verify", w.Write("saved.json", saved), "--replay")
	elsewhere := flashtest.New(t)
	elsewhere.Run("verify", w.Write("saved.json", saved), "--key", w.Write("keys.json", published))
	for from, to := range map[string]string{
		"19.90": "19.91", `"truncated": false`: `"truncated": true`, "DECIMAL(38,2)": "DECIMAL(38,3)",
		`"version": "1"`: `"version": "2"`, `"rowCount"`: `"note": "approved", "rowCount"`,
	} {
		w.Refused(receipt.CodeInvalid, "verify", w.Write("changed.json", strings.Replace(saved, from, to, 1)))
	}
}
