package mcp_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/change/business"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
)

func importInto(w *enginetest.Workspace, ontology, base, name, content string) {
	request := load.ImportRequest{KnowledgeBase: base}
	request.Ontology, request.Paths = ontology, []string{w.Write(ontology+"/"+base+"/"+name, content)}
	expect.Must(w.Load.Import(w.T.Context(), request, engine.Silent))
}

func TestANameGivesWhatItsIDGives(t *testing.T) {
	w, site := openWithEveryTool(t)
	importInto(w, "default", "", "sales.csv", "id,region\n1,East\n")
	importInto(w, "default", "", "2024.csv", "id\n1\n")
	importInto(w, "default", "rules", "returns.md", "# Returns\n\nWithin thirty days.\n")
	importInto(w, "default", "rules", "9000.md", "# Quality\n\nAlways.\n")
	w.Publish(w.Admin, w.Propose(w.Admin, artifact.View,
		`{"id": "count", "query": {"table": "sales", "measures": [{"aggregate": "count"}]}}`))
	client := site.Agent(mcptest.Modern, "/mcp", w.Token("admin", everyScope...))

	var toID, toName []string
	lists := mcptest.Call[map[string]engine.List[engine.Resource]](client, "dfc_ontology_resources", nil)
	lists["ontologies"] = mcptest.Call[engine.List[engine.Resource]](client, "dfc_ontologies", nil)
	for _, list := range lists {
		for _, r := range list.Items {
			toID = append(toID, "<"+r.Name+">", r.ID.String())
			toName = append(toName, "<"+r.Name+">", strings.ToUpper(r.Name))
		}
	}
	for _, c := range [][2]string{
		{"dfc_table", `"action": "schema", "ontologyId": "<default>"`},
		{"dfc_table", `"action": "detail", "ontologyId": "<default>", "id": "<sales>"`},
		{"dfc_table", `"action": "detail", "id": "<2024>"`},
		{"dfc_knowledge_search", `"query": "days", "knowledgeIds": ["<rules>"]`},
		{"dfc_ontology_query", `"question": "days", "knowledgeIds": ["<rules>"]`},
		{"dfc_knowledge_detail", `"action": "document", "documentId": "<returns>"`},
		{"dfc_knowledge_detail", `"action": "document", "documentId": "<9000>"`},
		{"dfc_ontology_graph", `"action": "neighbors", "nodeId": "table:<sales>"`},
		{"dfc_ontology_graph", `"action": "neighbors", "nodeId": "document:<returns>"`},
		{"dfc_search", `"action": "model_create", "data": {"tableIds": ["<sales>", "<2024>"]}`},
		{"dfc_search", `"action": "model_create", "data": {"tableIds": ["<2024>"]}`},
		{"dfc_ontology_table_schema", `"sourceAssetRef": "table:<sales>"`},
		{"dfc_ontology_table_schema", `"sourceAssetRef": "<sales>"`},
		{"dfc_artifact_context",
			`"artifactType": "VIEW_SPEC", "instruction": "i", "projectId": "<default>", "artifactId": "<count>"`},
		{"artifact_retire", `"artifactId": "<count>", "idempotencyKey": "k"`},
	} {
		ask := func(pairs []string) string {
			arguments := "{" + strings.NewReplacer(pairs...).Replace(c[1]) + "}"
			text, isError := client.Try(c[0], expect.Decode[mcptest.Args](t, arguments))
			if isError {
				t.Errorf("%s %s: %s", c[0], c[1], text)
			}
			return text
		}
		expect.Equal(t, ask(toName), ask(toID))
	}

	for name, kind := range map[string]string{"sales": "table", "returns": "document"} {
		text, _ := client.Try("dfc_ontology_graph", mcptest.Args{"action": "neighbors", "nodeId": name})
		expect.Contains(t, text, `"node":{"nodeId":"`+kind+":")
	}

	brief := mcptest.Args{"artifactType": artifact.Model, "instruction": "i"}
	brief["contextHash"] = mcptest.Call[mcptest.Args](client, "dfc_artifact_context", brief)["contextHash"]
	for _, source := range []string{"sales", "table:seles"} {
		brief["clientRequestId"] = engine.NewID("key")
		brief["candidate"] = json.RawMessage(`{"name": "m", "objects": [{"name": "Sale", "sourceAssetRef": "` + source +
			`", "key": ["id"], "properties": [{"name": "id", "sourceField": "id"}]}]}`)
		text, isError := client.Try("dfc_artifact_submit", brief)
		hasIssue := strings.Contains(text, "objects[0].sourceAssetRef")
		expect.Equal(t, []bool{isError, hasIssue}, []bool{false, source != "sales"})
	}

	const strict = "dfc_ontology_knowledge_input_preview"
	client.Refused("KNOWLEDGE_INPUT_NOT_FOUND", strict, mcptest.Args{"ontologyId": "default", "idempotencyKey": "k"})
	client.Refused(engine.CodeInvalidArgument, strict, mcptest.Args{"idempotencyKey": "k"})
	client.Refused(engine.CodeInvalidArgument, strict, mcptest.Args{"ontologyId": "", "idempotencyKey": "k"})
	narrow := site.Agent(mcptest.Modern, "/mcp", w.Token("admin", engine.ScopeGraph))
	unseen := narrow.Refused(knowledge.CodeDocumentNotFound, "dfc_ontology_graph",
		mcptest.Args{"action": "neighbors", "nodeId": "document:return"})
	expect.Equal(t, strings.Contains(unseen.Message, "returns"), false)
}

func TestANameMustBeOfOneThing(t *testing.T) {
	w, site := openWithEveryTool(t)
	importInto(w, "default", "", "sales.csv", "id\n1\n")
	importInto(w, "2025", "", "sales.csv", "other\n1\n")
	importInto(w, "default", "old", "terms.md", "Old terms.\n")
	importInto(w, "default", "new", "terms.md", "New terms.\n")
	dir := expect.Must(w.DB.Directory())
	sales := dir.Tables[0].ID
	importInto(w, "default", "", sales.String()+".csv", "digits\n1\n")
	client := site.Agent(mcptest.Modern, "/mcp", w.Token("admin", everyScope...))

	detail := func(ontology string, id any) string {
		text, _ := client.Try("dfc_table", mcptest.Args{"action": "detail", "ontologyId": ontology, "id": id})
		return text
	}
	expect.Contains(t, detail("2025", "sales"), `"other"`)
	expect.Contains(t, detail("default", sales.String()), `"tblDisplayName":"sales"`)
	expect.Contains(t, detail("default", uint64(sales)), `"tblDisplayName":"sales"`)
	expect.Contains(t, detail("default", "sale"), "TABLE_NOT_FOUND", `Did you mean \"sales\"`)
	expect.Contains(t, detail("nowhere", "sales"), "ONTOLOGY_NOT_FOUND")

	several := client.Refused(engine.CodeInvalidArgument, "dfc_search",
		mcptest.Args{"action": "model_create", "data": mcptest.Args{"tableIds": []string{"sales"}}})
	expect.Contains(t, several.Message, fmt.Sprintf("id %s in default", sales), "in 2025")
	document := mcptest.Args{"action": "document", "ontologyId": "default", "documentId": "terms"}
	several = client.Refused(engine.CodeInvalidArgument, "dfc_knowledge_detail", document)
	expect.Contains(t, several.Message, "in default/old", "in default/new")
	document["documentId"] = "term"
	missing := client.Refused(knowledge.CodeDocumentNotFound, "dfc_knowledge_detail", document)
	expect.Contains(t, missing.Message, `Did you mean "terms"`)
}

func TestABusinessSystemGoesByItsNameToo(t *testing.T) {
	w, site := openWithEveryTool(t)
	expect.Must(w.Business.Publish(business.File{Name: "system.yaml", Text: []byte(`version: 1
id: returns
name: Returns desk
roles: [clerk]
objects: [{key: memo, fields: {text: VARCHAR}, states: [kept]}]
queries: [{key: memos, object: memo, roles: [clerk]}]
commands: [{type: note, object: memo, creates: kept, payload: [text], roles: [clerk], risk: LOW}]`)}))
	w.Allow("admin", access.Permission{System: "returns", Role: "clerk"})
	token := expect.Must(w.Access.CreateToken(access.TokenRequest{User: "admin", Systems: []string{"returns"}}))
	client := site.Agent(mcptest.Modern, "/mcp/business", token.Token)
	described := mcptest.Call[mcptest.Args](client, "dfb_system_describe", mcptest.Args{"systemId": "returns desk"})
	expect.Equal[any](t, described["systemId"], "returns")
	client.Refused(access.CodeSystemNotFound, "dfb_system_describe", mcptest.Args{"systemId": "Front desk"})
}
