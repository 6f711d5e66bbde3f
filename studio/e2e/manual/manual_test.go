package manual

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/engine/workspace/enginetest/llm"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

const exampleHost = "flash.example.com"

// A demo is the served sample with every optional part switched on.
type demo struct {
	*flashtest.Workspace
	server *flashtest.Server
	// token has every scope of /mcp, and businessToken those of /mcp/business.
	token, businessToken string
}

func TestTheManual(t *testing.T) {
	endpoint := llm.Start(t)
	endpoint.Play(slices.Repeat([]llm.Turn{llm.Says("Two tables.")}, 10)...)
	w := flashtest.New(t)
	w.Env = append(w.Env, "TEST_LLM_KEY="+llm.Key)
	w.Write(w.In("flash.toml"), fmt.Sprintf(`
features.artifacts = true
http.allowed_hosts = [%q]
model = {base_url = %q, name = "scripted", api_key_env = "TEST_LLM_KEY"}
`, exampleHost, endpoint.URL))
	d := demo{Workspace: w, server: w.Start("demo", "--listen", "127.0.0.1:0")}
	d.token = w.Token("admin", "--scope",
		strings.Join(engine.ScopeNames(engine.ScopesOf("admin", engine.EndpointOntology)), ","))
	d.businessToken = w.Token("admin", "--system", "returns")
	w.Run("policy", "retail", "--publish", "auto")

	// The examples come first, as they are written for the sample without a published model.
	t.Run("examples", d.checkExamples)
	t.Run("tools", d.checkTools)
	printed := regexp.MustCompile(`Bearer token for admin: (\S+)`)
	expect.Eventually(t, "the demo prints its token", func() bool { return printed.MatchString(d.server.Log()) })
	expect.Equal(t, d.post(printed.FindStringSubmatch(d.server.Log())[1], "tools/list", mcptest.Args{}).Status, 200)
}

// post sends a request of the legacy era, which needs no handshake here.
func (d demo) post(token, method string, params mcptest.Args) mcptest.Response {
	body, _ := json.Marshal(mcptest.Args{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
	return d.server.Do("POST", "/mcp", string(body), "Authorization", "Bearer "+token)
}

// connect returns a client whose failures are t's.
func (d demo) connect(t *testing.T, path, token string) *mcptest.Agent {
	agent := d.server.Agent(mcptest.Modern, path, token)
	agent.T = t
	return agent
}

// at follows a path such as "hits.0.evidenceId" into decoded JSON, and returns nil where it ends early.
func at(value any, path string) any {
	for step := range strings.SplitSeq(path, ".") {
		var index int
		if list, isList := value.([]any); isList && json.Unmarshal([]byte(step), &index) == nil && index < len(list) {
			value = list[index]
		} else {
			object, _ := value.(mcptest.Args)
			value = object[step]
		}
	}
	return value
}

// taking returns arguments with the named fields of an earlier result added.
func taking(args, result mcptest.Args, names ...string) mcptest.Args {
	args = maps.Clone(args)
	for _, name := range names {
		args[name] = result[name]
	}
	return args
}

// cataloguedTools lists the manual's part of the reference: Flash's own tools have other prefixes.
func (d demo) cataloguedTools(t *testing.T) (names []string) {
	for _, tool := range expect.Decode[struct{ Tools []struct{ Name string } }](t,
		d.ReadFile(expect.Path("reference/mcp-tool-catalog.json"))).Tools {
		if toolName.MatchString(tool.Name) {
			names = append(names, tool.Name)
		}
	}
	return slices.Sorted(slices.Values(names))
}
