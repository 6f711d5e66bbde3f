package manual

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
)

var (
	toolName    = regexp.MustCompile(`(?m)^df[cb]_\w+$`)
	placeholder = regexp.MustCompile(`<[A-Z_]+>`)
	header      = regexp.MustCompile(`(?m)^([A-Z][\w-]+): (.+)$`)
	shellLine   = regexp.MustCompile(`(?m)^(export |read |unset |python3 |  --).*$`)
)

// sources names, for each placeholder, the tool that returns its value and the path to it.
var sources = map[string][2]string{
	"<ONTOLOGY_ID>":                             {"dfc_ontologies", "items.0.id"},
	"<TABLE_RESOURCE_ID>":                       {"dfc_ontology_resources", "tables.items.0.id"},
	"<ACTUAL_TABLE_ID>":                         {"dfc_ontology_resources", "tables.items.0.id"},
	"<EVIDENCE_ID_FROM_THE_SAME_SEARCH_RESULT>": {"dfc_knowledge_search", "hits.0.evidenceId"},
	"<MODEL_SOURCE_TOKEN>":                      {"dfc_search", "sourceToken"},
	"<SEARCH_SESSION_ID>":                       {"dfc_search", "sessionId"},
	"<ACTUAL_KEYWORD_ID>":                       {"dfc_manual", "keywords.0.id"},
	"<REPORT_ID>":                               {"dfc_report_create", "reportId"},
	"<RUN_ID>":                                  {"dfc_ontology_agent", "runId"},
}

// A reader follows the manual from top to bottom, filling each placeholder from an earlier answer.
type reader struct {
	demo
	t      *testing.T
	agent  *mcptest.Agent
	values map[string]string
}

func (d demo) checkExamples(t *testing.T) {
	paths, _ := filepath.Glob(expect.Path("../shared/seeds/001_*"))
	if len(paths) == 0 {
		expect.Missing(t, "the OT Flash manual in ../shared/seeds")
	}
	manual := d.ReadFile(paths[0])
	expect.Equal(t, d.cataloguedTools(t), slices.Sorted(slices.Values(toolName.FindAllString(manual, -1))))
	r := reader{
		d, t, d.connect(t, "/mcp", d.token),
		map[string]string{"<ACCESS_TOKEN>": d.token, "<QUERY_USING_ACTUAL_COLUMNS>": "数量 by 区域"},
	}
	r.call("dfc_manual", mcptest.Args{"action": "keywords"})

	var calls, read int
	for _, start := range regexp.MustCompile(`(?m)^\{`).FindAllStringIndex(manual, -1) {
		var example json.RawMessage
		if err := json.NewDecoder(strings.NewReader(manual[start[0]:])).Decode(&example); err != nil {
			t.Fatalf("the example at byte %d: %v", start[0], err)
		}
		r.run(manual[read:start[0]], r.fill(string(example)))
		calls, read = calls+strings.Count(string(example), `"arguments"`), start[0]+len(example)
	}
	expect.Equal(t, calls, strings.Count(manual, `"arguments"`))
	expect.Eventually(t, "the search ends", func() bool {
		polled, _ := r.agent.Try("dfc_search", mcptest.Args{
			"action": "poll", "data": mcptest.Args{"sessionId": r.values["<SEARCH_SESSION_ID>"], "waitMillis": 1000},
		})
		return strings.Contains(polled, `"type":"result"`)
	})
	for _, uri := range regexp.MustCompile(`(datafocus|ui)://[\w/.-]+\w`).FindAllString(manual, -1) {
		res := d.post(d.token, "resources/read", mcptest.Args{"uri": uri})
		if text, _ := at(expect.Decode[any](t, res.Body), "result.contents.0.text").(string); text == "" {
			t.Errorf("%s: %s", uri, res.Body)
		}
	}
	frame := regexp.MustCompile(`src="https://[^/]+([^#]+)#`).FindStringSubmatch(manual)[1]
	expect.Equal(t, d.server.Do("GET", frame, "").Status, 200)
	t.Run("client", func(t *testing.T) { r.runShell(t, strings.Join(shellLine.FindAllString(manual, -1), "\n")) })
}

func (r reader) fill(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(name string) string {
		if r.values[name] == "" {
			r.t.Fatalf("no earlier answer gave %s, for %s", name, text)
		}
		return r.values[name]
	})
}

func (r reader) call(tool string, args mcptest.Args) {
	r.learn(tool, mcptest.Call[mcptest.Args](r.agent, tool, args))
}

func (r reader) learn(tool string, result any) {
	if status := at(result, "status"); status != nil && status != "RUNNING" && status != "COMPLETED" ||
		at(result, "rowCount") == 0.0 {
		r.t.Errorf("%s answered %v", tool, result)
	}
	for name, source := range sources {
		if value, found := at(result, source[1]).(string); found && source[0] == tool {
			r.values[name] = value
		}
	}
}

// run sends one JSON example. The prose before it may hold its HTTP headers.
func (r reader) run(prose, text string) {
	switch example := expect.Decode[mcptest.Args](r.t, text); {
	case example["arguments"] != nil:
		r.call(example["name"].(string), example["arguments"].(mcptest.Args))
	case example["jsonrpc"] != nil:
		r.send(prose, text, example)
	case example["redirect_uris"] != nil:
		metadata := expect.Decode[mcptest.Args](r.t,
			r.server.Do("GET", "/.well-known/oauth-authorization-server", "").Body)
		registered := expect.Decode[mcptest.Args](r.t, r.server.Do("POST",
			strings.TrimPrefix(metadata["registration_endpoint"].(string), r.server.URL), text).Body)
		expect.Equal(r.t, taking(example, registered, "client_id", "client_id_issued_at"), registered)
	case example["mcpServers"] != nil:
		expect.Equal(r.t,
			r.server.Do("POST",
				strings.TrimPrefix(at(example, "mcpServers.ot-flash.url").(string), "https://"+exampleHost),
				"{}", "Host", exampleHost).Status, 401)
	default:
		r.t.Errorf("this example is of no known kind: %s", text)
	}
}

func (r reader) send(prose, text string, message mcptest.Args) {
	headers := []string{"Authorization", "Bearer " + r.token}
	tool, _ := at(message, "params.name").(string)
	if _, written, found := strings.Cut(prose, "POST /mcp HTTP/1.1"); found {
		headers = nil
		for _, line := range header.FindAllStringSubmatch(r.fill(written), -1) {
			headers = append(headers, line[1], line[2])
		}
	} else if tool != "" {
		headers = append(headers, "MCP-Protocol-Version",
			mcptest.Modern, "Mcp-Method", "tools/call", "Mcp-Name", tool)
	}
	res := r.server.Do("POST", "/mcp", text, headers...)
	result := at(expect.Decode[any](r.t, res.Body), "result")
	if res.Status != 200 || result == nil || at(result, "isError") == true ||
		res.Header.Get("Mcp-Session-Id") != "" ||
		at(result, "protocolVersion") != at(message, "params.protocolVersion") {
		r.t.Errorf("%s: %d %v %s", text, res.Status, res.Header, res.Body)
	}
	r.learn(tool, at(result, "structuredContent"))
}

// runShell runs the manual's commands beside a copy of examples/, typing the token where they ask for it.
func (r reader) runShell(t *testing.T, script string) {
	expect.Program(t, "python3")
	expect.Equal(t, os.CopyFS(filepath.Join(r.Outside, "examples"), os.DirFS(expect.Path("examples"))), nil)
	requests, _ := filepath.Glob(filepath.Join(r.Outside, "examples/requests/*.json"))
	for _, path := range requests {
		r.Write(path, r.fill(r.ReadFile(path)))
	}
	// The first block ends by forgetting the token, which the second needs.
	script = strings.NewReplacer("https://"+exampleHost, r.server.URL, "unset ", "# unset ").Replace(script)
	cmd := exec.Command(expect.Program(t, "bash"), "-ec", script)
	cmd.Dir, cmd.Stdin, cmd.Env = r.Outside, strings.NewReader(r.token+"\n"), append(os.Environ(), "no_proxy=*")
	output, err := cmd.CombinedOutput()
	if answers := strings.Count(string(output), `"jsonrpc": "2.0"`); err != nil ||
		answers != strings.Count(script, "python3") {
		t.Errorf("%d answers, %v:\n%s", answers, err, output)
	}
	expect.Contains(t, string(output), `"rowCount": 36`)
}
