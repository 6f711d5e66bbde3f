package approval

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
)

const shop = `{"name": "shop",
"objects": [{"name": "Order", "sourceAssetRef": %q, "key": ["number"], "properties": [
  {"name": "number", "sourceField": "order_no"}, {"name": "area", "sourceField": "region"},
  {"name": "price", "sourceField": "amount"}, {"name": "state", "sourceField": "status"}]}],
"measures": [{"name": "takings", "object": "Order", "aggregate": "sum", "property": "price",
  "filters": [{"property": "state", "value": "completed"}]}]}`

func TestAModelFromItsCandidateToItsUses(t *testing.T) {
	t.Parallel()
	d := newAuthor(t, "en")
	want := d.sql(`SELECT region, SUM(CASE WHEN status = 'completed' THEN amount END) FROM sales GROUP BY 1 ORDER BY 1`)
	byArea := raw(
		`{"version": 1, "measures": ["takings"], "dimensions": [{"property": "area"}], "order": [{"field": "area"}]}`,
	)

	candidate := raw(shop, d.source("sales"))
	revising := with(d.submission(model, candidate), "workspaceId", d.submit(model, candidate).WorkspaceID,
		"workspaceRevision", 1)
	proposal := d.call("dfc_artifact_submit", revising)
	provisional := mcptest.Call[engine.TableResult](d.Agent, graph, mcptest.Args{
		"action":        "candidate_query",
		"workspaceId":   proposal.WorkspaceID,
		"revision":      2,
		"candidateHash": proposal.CandidateHash,
		"typedQuery":    byArea,
	})
	expect.Equal(t, []any{expect.Grid(provisional), provisional.Provisional}, []any{want, true})

	release := d.publish(proposal)
	published := mcptest.Args{"action": "published_query", "releaseId": release.ReleaseID, "typedQuery": byArea}
	text := d.try(graph, published)
	expect.Equal(t, expect.Grid(expect.Decode[engine.TableResult](t, text)), want)
	d.Run("verify", "--replay", d.Write("result.json", text))
	d.refused("INVALID_ARGUMENT", graph, with(published, "typedQuery", raw(`{"version": 1, "sql": "SELECT 1"}`)))

	expect.Contains(t, d.try(graph, mcptest.Args{"action": "published_model"}), release.ReleaseID)
	describing := mcptest.Args{"action": "published_model", "releaseId": release.ReleaseID, "contractVersion": "v2"}
	expect.Contains(t, d.try(graph, describing), `"contractVersion":"v2"`, "queryTemplates")
	found := d.try(graph, mcptest.Args{"action": "search", "query": "takings"})
	expect.Contains(t, found, `"kind":"measure"`, release.ReleaseID)
	expect.Equal(t, d.search("takings by region"), sortedRows(want))

	d.checkKnowledgeInput(proposal)
	d.checkConsumerScope(release)
}

func sortedRows(grid string) []string { return slices.Sorted(strings.SplitSeq(grid, "; ")) }

// search returns the rows of a keyword search over sales, sorted.
func (d *author) search(text string) []string {
	type frame struct {
		Type     string
		Terminal bool
		Datas    json.RawMessage
	}
	type answer struct {
		SourceToken, SessionID string
		Frames                 []frame
	}
	call := func(action string, data mcptest.Args) answer {
		return mcptest.Call[answer](d.Agent, "dfc_search", mcptest.Args{"action": action, "data": data})
	}
	source := call("model_create", mcptest.Args{"tableIds": []any{d.resources("tables")["sales"].ID}})
	opened := call("open", mcptest.Args{"sourceToken": source.SourceToken, "language": "en-US"})
	session := mcptest.Args{"sessionId": opened.SessionID}
	polling := with(session, "waitMillis", 10000)
	call("poll", polling)
	call("request", with(session, "message", raw(`{"type": "search", "datas": {"search": %q}}`, text)))
	var last frame
	expect.Eventually(d.t, "the search ends", func() bool {
		for _, next := range call("poll", polling).Frames {
			last = next
		}
		return last.Terminal
	})
	expect.Equal(d.t, last.Type, "result")
	return sortedRows(expect.Grid(expect.Decode[engine.TableResult](d.t, string(last.Datas))))
}

// strict calls a strict tool, and checks its result against the tool's outputSchema.
func (d *author) strict(tool string, args mcptest.Args) mcptest.Args {
	d.t.Helper()
	result := mcptest.Call[mcptest.Args](d.Agent, tool, args)
	for listed := range d.Tools(d.t.Context(), nil) {
		if listed.Name == tool {
			text, _ := json.Marshal(listed.OutputSchema)
			schema, err := expect.Decode[*jsonschema.Schema](d.t, string(text)).Resolve(nil)
			if err != nil || schema.Validate(result) != nil || schema.Validate(with(result, "confirmed", true)) == nil {
				d.t.Errorf("%s: %v does not bind %v", tool, listed.OutputSchema, result)
			}
		}
	}
	return result
}

// checkKnowledgeInput takes a statement about a measure from its proposal to a citation.
func (d *author) checkKnowledgeInput(prepared reply) {
	const (
		propose    = "dfc_ontology_knowledge_input_propose"
		preview    = "dfc_ontology_knowledge_input_preview"
		ask        = "dfc_ontology_knowledge_question_submit"
		statement  = "Zebra vouchers count as half a piece."
		validUntil = "2999-01-01T00:00:00Z"
	)
	t, keyed := d.t, mcptest.Args{"ontologyId": d.ontology, "idempotencyKey": "input-1"}
	input := with(keyed,
		"workspaceId", prepared.WorkspaceID, "workspaceRevision", 2, "preparationDigest", prepared.PreparationDigest,
		"localRef", "takings", "input", mcptest.Args{"title": "Vouchers", "statement": statement})
	for _, c := range []struct {
		code  engine.Code
		name  string
		value any
	}{
		{"INVALID_ARGUMENT", "ontologyId", nil},
		{"INVALID_ARGUMENT", "confirmed", true},
		{"INVALID_ARGUMENT", "input", raw(`{"title": [[[[[]]]]]}`)},
		{"INVALID_ARGUMENT", "input", mcptest.Args{"title": "x", "statement": strings.Repeat("长", 4001)}},
		{"REQUEST_TOO_LARGE", "localRef", strings.Repeat("x", 200<<10)},
		{"REVISION_CONFLICT", "preparationDigest", "0"},
		{"MODEL_REFERENCE_NOT_FOUND", "localRef", "whole"},
	} {
		d.refused(c.code, propose, with(input, c.name, c.value))
	}
	expect.Equal(t, d.strict(propose, input), d.strict(propose, input))
	another := mcptest.Args{"title": "Vouchers", "statement": "Another."}
	d.refused("IDEMPOTENCY_KEY_REUSED", propose, with(input, "input", another))

	question := with(keyed,
		"idempotencyKey", "question-1", "originalInputKey", "input-1",
		"questionRevision", d.strict(preview, keyed)["questionRevision"],
		"validFrom", "2000-01-01T00:00:00Z", "validUntil", validUntil)
	expect.Contains(t, d.refused("INVALID_ARGUMENT", ask, question).Message, "expectedRevision")
	d.refused("REVISION_CONFLICT", ask, with(question, "expectedRevision", 1))
	stored := d.strict(ask, with(question, "expectedRevision", nil))
	id := stored["questionId"].(string)
	expect.Equal(t, stored["status"], "QUESTION_STORED_UNCONFIRMED")
	expect.Equal(t, stored["knowledgeConfirmationPage"], any("/knowledge/confirm/"+id))

	search := func() []mcptest.Args {
		zebra := mcptest.Args{"query": "zebra"}
		return mcptest.Call[struct{ Hits []mcptest.Args }](d.Agent, "dfc_knowledge_search", zebra).Hits
	}
	expect.Equal(t, len(search()), 0)
	d.refusedSigned("KNOWLEDGE_QUESTION_NOT_FOUND", password, "knowledge", "confirm", id, "--user", "ana")
	expect.Contains(t, d.signed("knowledge", "confirm", id, "--user", "admin"), statement)
	d.Run("run")
	cited := d.try("dfc_knowledge_detail", mcptest.Args{"action": "chunk", "evidenceId": search()[0]["evidenceId"]})
	expect.Contains(t, cited, statement, `"citationEligible":true`, `"confirmedBy":"admin"`, `"confirmedAt"`,
		validUntil)

	ended := d.strict(ask, with(question,
		"idempotencyKey", "question-2", "questionRevision", d.strict(preview, keyed)["questionRevision"],
		"expectedRevision", 1, "validUntil", "2001-01-01T00:00:00Z"))
	d.signed("knowledge", "confirm", ended["questionId"].(string), "--user", "admin")
	expect.Equal(t, len(search()), 0)
}

func (d *author) checkConsumerScope(release reply) {
	const tool = "dfc_ontology_business_scope_initialize"
	expect.Equal(d.t, slices.Contains(d.ToolNames(), tool), false)
	admin := d.connect("admin")
	consumer := with(release.DomainRef, "ontologyId", d.ontology, "idempotencyKey", "scope-1", "businessSystemId",
		"returns")
	admin.Refused("BUSINESS_SYSTEM_NOT_FOUND", tool, with(consumer, "businessSystemId", "nowhere"))
	expect.Equal(d.t, mcptest.Call[reply](admin, tool, consumer).Status, "INITIALIZED")
}
