package e2e

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func legacyCall(tool, arguments string) string {
	return `{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + arguments + `}}`
}

func modernRequest(method string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`
}

func TestHTTPScenarios(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Write(w.In("flash.toml"), "[http]\nallowed_hosts = ['flash.example.com']\nallowed_origins = ['https://app.example.com']\n")
	w.Run("init")
	server, auth := w.Serve(), "Bearer "+w.Token("admin")
	narrow, expired := "Bearer "+w.Token("admin", "--scope", "ontology.metadata:read"), "Bearer "+w.Token("admin", "--ttl", "1ns")
	list, query := legacyCall("dfc_ontologies", "{}"), legacyCall("dfc_table", `{"action":"query","sql":"SELECT 1"}`)
	modern := func(method string) []string {
		return []string{"MCP-Protocol-Version", flashtest.Modern, "Mcp-Method", method}
	}
	for _, c := range []struct {
		name, route, body string
		headers           []string
		status            int
		want              string
	}{
		{"exact id", "POST /mcp", list, nil, 200, `"id":9007199254740993`},
		{"exact argument", "POST /mcp", legacyCall("dfc_table", `{"action":"detail","id":9007199254740993}`), nil, 200, "id 9007199254740993"},
		{"no token", "POST /mcp", list, []string{"Authorization", ""}, 401, "Bearer "},
		{"expired token", "POST /mcp", list, []string{"Authorization", expired}, 401, "invalid_token"},
		{"other endpoint", "POST /mcp/business", list, nil, 401, "invalid_token"},
		{"missing scope", "POST /mcp", query, []string{"Authorization", narrow, "Mcp-Name", "dfc_ontologies"}, 403, "insufficient_scope"},
		{"hidden tool", "POST /mcp", legacyCall("dfc_etl", "{}"), nil, 403, "etl:operate"},
		{"narrowed actions", "POST /mcp", modernRequest("tools/list"), append(modern("tools/list"), "Authorization", narrow), 200, `"enum":["detail"]`},
		{"private lists", "POST /mcp", modernRequest("tools/list"), modern("tools/list"), 200, `"ttlMs":0,"cacheScope":"private"`},
		{"capabilities", "POST /mcp", modernRequest("server/discover"), modern("server/discover"), 200, `"prompts":{},"resources":{},"tools":{}`},
		{"header mismatch", "POST /mcp", modernRequest("tools/list"), modern("server/discover"), 400, "mismatch"},
		{"GET", "GET /mcp", "", nil, 405, "POST"},
		{"DELETE", "DELETE /mcp", "", nil, 405, "POST"},
		{"batch", "POST /mcp", "[" + list + "]", nil, 400, "Batches"},
		{"repeated key", "POST /mcp", legacyCall("dfc_ontologies", `{"page":1,"page":2}`), nil, 400, "repeated"},
		{"too large", "POST /mcp", list + strings.Repeat(" ", 1<<20), nil, 413, "1 MiB"},
		{"unknown argument", "POST /mcp", legacyCall("dfc_ontologies", `{"pagesize":1}`), nil, 200, `Did you mean \"pageSize\"`},
		{"argument out of range", "POST /mcp", legacyCall("dfc_ontologies", `{"pageSize":101}`), nil, 200, "at most 100"},
		{"foreign host", "POST /mcp", list, []string{"Host", "other.example.com"}, 403, "allowed_hosts"},
		{"public host", "POST /mcp", list, []string{"Host", "flash.example.com"}, 200, "default"},
		{"foreign origin", "POST /mcp", list, []string{"Origin", "https://other.example.com"}, 403, "allowed_origins"},
		{"allowed origin", "OPTIONS /mcp", "", []string{"Origin", "https://app.example.com"}, 204, "Access-Control-Expose-Headers:[WWW-Authenticate]"},
		{"health", "GET /healthz", "", []string{"Authorization", ""}, 200, "ok"},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		res := server.Do(method, path, c.body, append([]string{"Authorization", auth}, c.headers...)...)
		if whole := fmt.Sprint(res.Header, res.Body); res.Status != c.status || !strings.Contains(whole, c.want) {
			t.Errorf("%s: want %d with %q, got %d %s", c.name, c.status, c.want, res.Status, whole)
		}
	}
}

func TestStdoutCarriesOnlyJSONRPC(t *testing.T) {
	t.Parallel()
	w := flashtest.Sample(t, "en")
	cmd := w.Command("stdio")
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	expect.Equal(t, cmd.Start(), nil)
	answers := bufio.NewScanner(stdout)
	for line, want := range map[string]string{
		"not json": "-32700", "[]": "-32600", `{"jsonrpc":"2.0","id":1,"method":"nope"}`: "-32601", strings.Repeat("x", 2<<20): "REQUEST_TOO_LARGE",
		legacyCall("dfc_etl", `{"action":"capabilities"}`): "ETL_NOT_INCLUDED_IN_OT_FLASH",
	} {
		_, _ = io.WriteString(stdin, "\n"+line+"\n")
		answers.Scan()
		expect.Equal(t, expect.Decode[map[string]any](t, answers.Text())["jsonrpc"], "2.0")
		expect.Contains(t, answers.Text(), want)
	}
	expect.Equal(t, stdin.Close(), nil)
	expect.Equal(t, answers.Scan(), false)
	expect.Equal(t, cmd.Wait(), nil)

	expect.Contains(t, w.Feed(legacyCall("dfc_ontologies", "{}"), "stdio").Stdout, "retail")
	refused := w.Try("stdio", "--user", "nobody", "--json")
	expect.Equal(t, fmt.Sprint(refused.Exit, refused.Stdout), "1")
}

func TestPlainCallsAreAnsweredAsTheSDKWould(t *testing.T) {
	t.Parallel()
	w := flashtest.Sample(t, "en")
	server, token := w.Serve(), "Bearer "+w.Token("admin")
	modern := `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	for version, meta := range map[string]string{flashtest.Legacy: "", flashtest.Modern: modern} {
		for id, arguments := range map[string]string{`9007199254740993`: `{}`, `"<a>"`: `{"<x>":1}`} {
			body := `{"jsonrpc":"2.0","id":` + id + `,"method":"tools/call","params":{"name":"dfc_ontologies","arguments":` + arguments + meta + `}}`
			answer := func(accept string) any {
				res := server.Do("POST", "/mcp", body, "Authorization", token, "Accept", accept, "Mcp-Protocol-Version", version, "Mcp-Method", "tools/call", "Mcp-Name", "dfc_ontologies")
				expect.Contains(t, res.Body, "structuredContent")
				return expect.Decode[any](t, res.Body)
			}
			expect.Equal(t, answer("application/json, text/event-stream"), answer("*/*")) // a wildcard is left to the SDK
		}
	}
}
