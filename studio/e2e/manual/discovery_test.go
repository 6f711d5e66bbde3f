package manual

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// post sends a request of the legacy era, which needs no handshake here.
func (d demo) post(token, method string, params flashtest.Args) flashtest.Response {
	body, _ := json.Marshal(flashtest.Args{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
	return d.server.Do("POST", "/mcp", string(body), "Authorization", "Bearer "+token)
}

func (d demo) checkDiscovery(t *testing.T) {
	printed := regexp.MustCompile(`Bearer token for admin: (\S+)`)
	expect.Eventually(t, "the demo prints its token", func() bool { return printed.MatchString(d.server.Log()) })
	byDefault, everything := d.post(printed.FindStringSubmatch(d.server.Log())[1], "tools/list", flashtest.Args{}).Body, d.post(d.token, "tools/list", flashtest.Args{}).Body
	if t.Logf("tools/list has %d bytes with the default scopes, and %d with all", len(byDefault), len(everything)); len(byDefault) >= 24_000 || len(everything) >= 30_000 {
		t.Error("that is too long")
	}

	agent, tools := d.connect(t, "/mcp", d.token), map[string]any{}
	for _, tool := range at(expect.Decode[any](t, everything), "result.tools").([]any) {
		name := at(tool, "name").(string)
		if tools[name] = tool; at(tool, "outputSchema") == nil {
			continue
		}
		text, _ := json.Marshal(at(tool, "outputSchema"))
		schema, err := expect.Decode[*jsonschema.Schema](t, string(text)).Resolve(nil)
		expect.Equal(t, err, nil)
		if failure, isError := agent.Try(name, flashtest.Args{}); !isError || schema.Validate(expect.Decode[any](t, failure)) != nil {
			t.Errorf("%s: a client that checks results would lose %s", name, failure)
		}
	}
	for path, want := range map[string]any{
		"dfc_table.inputSchema.properties.action.description":           "detail(id); query(sql, maxRows?)",
		"dfc_ontology_knowledge_question_submit.inputSchema.required.6": "expectedRevision",
		"dfc_table.annotations":                 flashtest.Args{"readOnlyHint": true, "idempotentHint": true, "openWorldHint": false},
		"dfc_artifact_plan.annotations":         flashtest.Args{"readOnlyHint": false, "idempotentHint": true, "destructiveHint": false, "openWorldHint": false},
		"dfc_artifact_apply.annotations":        flashtest.Args{"readOnlyHint": false, "idempotentHint": true, "destructiveHint": true, "openWorldHint": false},
		"dfc_search.annotations.idempotentHint": false,
	} {
		expect.Equal(t, []any{path, at(tools, path)}, []any{path, want})
	}
	expect.Contains(t, agent.Refused("INVALID_ARGUMENT", "dfc_table", flashtest.Args{"action": "detail", "sql": "SELECT 1"}).Message, "not an argument of detail")
	expect.Contains(t, agent.Refused("INVALID_ARGUMENT", "metric_query", flashtest.Args{"metrics": []string{"m"}, "filters": []flashtest.Args{{"feld": "m"}}}).Message, "filters/0/feld", `Did you mean "field"`)
	expect.Contains(t, agent.Refused("INVALID_ARGUMENT", "dfc_search", flashtest.Args{"action": "poll", "data": flashtest.Args{"sesionId": "s"}}).Message, `Did you mean "sessionId"`)
	expect.Contains(t, agent.Refused("INVALID_ARGUMENT", "dfc_search", flashtest.Args{"action": "poll"}).Message, "sessionId is required")

	// A narrow Grant hears only of its own tools, and has no resources.
	token := d.Token("admin", "--scope", "ontology.knowledge:read")
	narrow := d.connect(t, "/mcp", token)
	for _, a := range []*flashtest.Agent{agent, narrow} {
		named, offered := regexp.MustCompile(`(dfc|metric|catalog)_\w+`).FindAllString(a.InitializeResult().Instructions, -1), a.ToolNames()
		if len(named) == 0 || slices.ContainsFunc(named, func(name string) bool { return !slices.Contains(offered, name) }) {
			t.Errorf("the instructions name %v, and the tools are %v", named, offered)
		}
		expect.Equal(t, a.InitializeResult().Capabilities.Resources != nil, a == agent)
	}
	for _, method := range []string{"resources/list", "resources/read"} {
		res := d.post(token, method, flashtest.Args{"uri": "datafocus://manuals/etl-formulas/v1"})
		expect.Equal(t, res.Status, 403)
		expect.Contains(t, res.Header.Get("WWW-Authenticate"), `scope="ontology.metadata:read ontology.knowledge:read"`)
	}

	web := `{"application_type": "web", "redirect_uris": ["http://127.0.0.1:8765/callback"]}`
	expect.Contains(t, d.server.Do("POST", "/oauth/register", web).Body, "invalid_redirect_uri", "native")
	expect.Equal(t, d.server.Do("POST", "/oauth/register", strings.Replace(web, "http:", "https:", 1)).Status, 201)
}
