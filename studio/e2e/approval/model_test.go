package approval

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

const shop = `{"name": "shop",
"objects": [
  {"name": "Order", "sourceAssetRef": %q, "key": ["number"], "properties": [{"name": "number", "sourceField": "order_no"}, {"name": "buyer", "sourceField": "customer_id"},
    {"name": "area", "sourceField": "region"}, {"name": "price", "sourceField": "amount"}, {"name": "state", "sourceField": "status"},
    {"name": "money", "sourceField": "currency"}, {"name": "pieces", "sourceField": "quantity"}]},
  {"name": "Customer", "sourceAssetRef": %q, "key": ["id"], "properties": [{"name": "id", "sourceField": "customer_id"}, {"name": "level", "sourceField": "tier"}]}],
"links": [{"name": "placed by", "from": {"object": "Order", "property": "buyer"}, "to": {"object": "Customer", "property": "id"}, "cardinality": "many_to_one"}],
"measures": [
  {"name": "takings", "object": "Order", "aggregate": "sum", "property": "price", "unit": "CNY", "filters": [{"property": "state", "value": "completed"}, {"property": "money", "value": "CNY"}]},
  {"name": "buyers", "object": "Customer", "aggregate": "count"},
  {"name": "golden", "object": "Order", "aggregate": "sum", "expression": "pieces * 2", "filters": [{"object": "Customer", "property": "level", "value": "gold"}]},
  {"name": "spread", "formula": "takings - buyers"}]}`

const takings = `SUM(CASE WHEN status = 'completed' AND currency = 'CNY' THEN amount END)`

func TestModels(t *testing.T) {
	d := newDesk(t, "en", "")
	candidate := string(raw(shop, d.source("sales"), d.source("customers")))
	for _, broken := range [][3]string{
		{`"key": ["number"]`, `"key": ["area"]`, "is not unique"},
		{`"many_to_one"`, `"one_to_one"`, "is not one_to_one"},
		{`"property": "buyer"`, `"property": "area"`, "does not resolve"},
		{`"property": "buyer"`, `"property": "price"`, "types do not agree"},
		{`"sourceField": "amount"`, `"sourceField": "amount", "type": "DECIMAL"`, "precision and scale"},
		{`"sourceField": "amount"`, `"sourceField": "amount", "type": "BIGINT"`, "not the declared type"},
		{`"key": ["id"]`, `"key": ["id"], "bindingFingerprint": "0"`, "fingerprint"},
		{`takings - buyers`, `spread + 1`, "no measure named"},
	} {
		proposal := d.submit(model, json.RawMessage(strings.Replace(candidate, broken[0], broken[1], 1)))
		expect.Contains(t, string(proposal.Validation.Issues), broken[2])
		d.refused("VALIDATION_UNSATISFIED", "dfc_artifact_plan", with(proposal.planning(), "idempotencyKey", newKey()))
	}

	draft := d.submit(model, json.RawMessage(strings.Replace(candidate, "completed", "returned", 1)))
	revising := with(d.submission(model, json.RawMessage(candidate)), "workspaceId", draft.WorkspaceID, "workspaceRevision", 1)
	proposal := flashtest.Call[reply](d.Agent, "dfc_artifact_submit", revising)
	d.refused("REVISION_CONFLICT", "dfc_artifact_submit", with(revising, "clientRequestId", newKey()))
	d.refused("REVISION_CONFLICT", "dfc_artifact_plan", draft.planning())
	byArea := raw(`{"version": 1, "measures": ["takings", "buyers", "spread"], "dimensions": [{"property": "area"}], "order": [{"field": "area"}]}`)
	want := d.sql(`SELECT region, ` + takings + `, COUNT(DISTINCT customer_id), ` + takings + ` - COUNT(DISTINCT customer_id) FROM sales GROUP BY region ORDER BY region`)
	// A customer without orders has no area.
	if idle := d.sql(`SELECT COUNT(*) FROM customers WHERE customer_id NOT IN (SELECT customer_id FROM sales)`); idle != "0" {
		want = "NULL|NULL|" + idle + "|NULL; " + want
	}
	asking := flashtest.Args{"action": "candidate_query", "workspaceId": proposal.WorkspaceID, "revision": 2, "candidateHash": proposal.CandidateHash, "typedQuery": byArea}
	provisional := flashtest.Call[engine.TableResult](d.Agent, graph, asking)
	expect.Equal(t, []any{expect.Grid(provisional), provisional.Provisional, provisional.Published}, []any{want, true, false})
	d.refused("REVISION_CONFLICT", graph, with(asking, "revision", 1))
	expect.Equal(t, flashtest.Call[reply](d.Agent, "dfc_artifact_status", flashtest.Args{"proposalId": proposal.ProposalID}).PlanningStatus, "MODEL_PLAN_SUBMITTED")

	release := d.publish(proposal)
	expect.Equal(t, release.PlanningStatus, "MODEL_PLAN_COMPLETED")
	published := flashtest.Args{"action": "published_query", "releaseId": release.ReleaseID, "typedQuery": byArea}
	text := d.try(graph, published)
	result := expect.Decode[engine.TableResult](t, text)
	expect.Equal(t, []any{expect.Grid(result), result.Provisional, result.Units["takings"]}, []any{want, false, "CNY"})
	d.Run("verify", "--replay", d.Write("result.json", text))
	d.refused("RELEASE_NOT_FOUND", graph, with(published, "releaseId", "latest"))
	d.refused("INVALID_ARGUMENT", graph, with(published, "typedQuery", flashtest.Args{"version": 1, "sql": "SELECT 1"}))
	d.refused("MODEL_REFERENCE_NOT_FOUND", graph, with(published, "typedQuery", raw(`{"version": 1, "object": "sales", "dimensions": [{"property": "region"}]}`)))
	expect.Contains(t, d.try(graph, flashtest.Args{"action": "search", "query": "takings"}), `"kind":"measure"`, release.ReleaseID)
	expect.Equal(t, d.search("takings by region"), d.sql(`SELECT region, `+takings+` FROM sales GROUP BY region ORDER BY CONCAT(region, '|')`))
	expect.Contains(t, d.try(graph, flashtest.Args{"action": "published_model"}), release.ReleaseID)

	describing := flashtest.Args{"action": "published_model", "releaseId": release.ReleaseID}
	for contract, has := range map[string][]bool{"v1": {false, false, false}, "v2": {true, true, false}, "v3": {true, true, true}} {
		text := d.try(graph, with(describing, "contractVersion", contract))
		expect.Equal(t, []bool{strings.Contains(text, "PERSISTED"), strings.Contains(text, "releaseSelections"), strings.Contains(text, "domainRef")}, has)
		template := expect.Decode[struct{ QueryTemplates []json.RawMessage }](t, text).QueryTemplates[0]
		expect.Equal(t, expect.Grid(flashtest.Call[engine.TableResult](d.Agent, graph, with(published, "typedQuery", template))), d.sql("SELECT "+takings+" FROM sales"))
	}

	// The next release keeps one measure, with what it needs, and adds another.
	d.Run("policy", "retail", "--publish", "auto")
	golden := flashtest.Call[struct {
		Measures []struct{ Ref json.RawMessage }
	}](d.Agent, graph, describing).Measures[2].Ref
	selections := raw(`[{"releaseId": %q, "releaseHash": %q}]`, release.ReleaseID, release.ReleaseHash)
	const partial = `{"name": "shop", "dependencies": [%s], "releaseSelections": %s, "measures": [{"name": "half", "formula": "golden - 1"}]}`
	expect.Contains(t, string(d.submit(model, raw(partial, golden, "[]"), "artifactId", release.ArtifactID).Validation.Issues), "must be exactly", release.ReleaseHash)
	second := d.submit(model, raw(partial, golden, selections), "artifactId", release.ArtifactID)
	mixed := raw(`{"version": 2, "measures": [%s, {"kind": "LOCAL", "localRef": "half"}]}`, golden)
	asking = with(asking, "workspaceId", second.WorkspaceID, "revision", 1, "candidateHash", second.CandidateHash, "typedQuery", mixed)
	d.refused("RELEASE_SELECTION_INVALID", graph, asking)
	expect.Equal(t, expect.Grid(flashtest.Call[engine.TableResult](d.Agent, graph, with(asking, "releaseSelections", selections))),
		d.sql(`SELECT SUM(quantity * 2), SUM(quantity * 2) - 1 FROM sales s JOIN customers c ON s.customer_id = c.customer_id WHERE tier = 'gold'`))
	closure := d.try(graph, with(describing, "releaseId", d.publish(second).ReleaseID))
	expect.Contains(t, closure, "placed by", `"releaseNumber":"2"`)
	expect.Equal(t, strings.Contains(closure, "takings"), false)
	expect.Equal(t, expect.Grid(flashtest.Call[engine.TableResult](d.Agent, graph, published)), want)

	checkKnowledgeInputs(d, second, release)

	// A key that stops being unique after the plan, and then an author who sees only some rows.
	d.Import("shops.csv", "id\n1\n2\n", "--ontology", "retail")
	shops := raw(`{"name": "shops", "objects": [{"name": "Shop", "sourceAssetRef": %q, "key": ["id"], "properties": [{"name": "id", "sourceField": "id"}]}]}`, d.source("shops"))
	plan := d.plan(d.submit(model, shops))
	d.Import("shops.csv", "id\n1\n1\n", "--ontology", "retail")
	d.refused("VALIDATION_UNSATISFIED", "dfc_artifact_apply", plan.applying())
	d.Run("allow", "ana", "--ontology", "retail", "--table", "sales", "--rows", "region = 'East'")
	expect.Equal(t, d.refused("PLANNING_INCOMPLETE", "dfc_artifact_plan", d.submit(model, json.RawMessage(strings.Replace(candidate, "shop", "east", 1))).planning()).NextAction, "REQUEST_SOURCE_ACCESS")
	total := with(published, "typedQuery", raw(`{"version": 1, "measures": ["takings"]}`))
	expect.Equal(t, expect.Grid(flashtest.Call[engine.TableResult](d.Agent, graph, total)), expect.Grid(d.Workspace.Query("SELECT "+takings+" FROM sales WHERE region = 'East'")))
	d.Run("allow", "ana", "--ontology", "retail", "--table", "sales", "--columns", "order_no,amount,currency")
	d.refused("MODEL_REFERENCE_NOT_FOUND", graph, total)
}

// search returns the rows of a keyword search over sales, sorted.
func (d *desk) search(text string) (grid string) {
	call := func(action string, data flashtest.Args) flashtest.Args {
		return flashtest.Args{"action": action, "data": data}
	}
	source := flashtest.Call[flashtest.Args](d.Agent, "dfc_search", call("model_create", flashtest.Args{"tableIds": []any{d.resources("tables")["sales"].ID}}))
	session := flashtest.Args{"sessionId": flashtest.Call[flashtest.Args](d.Agent, "dfc_search", call("open", flashtest.Args{"sourceToken": source["sourceToken"], "language": "en-US"}))["sessionId"]}
	d.try("dfc_search", call("poll", with(session, "waitMillis", 10000)))
	d.try("dfc_search", call("request", with(session, "message", flashtest.Args{"type": "search", "datas": flashtest.Args{"search": text}})))
	expect.Eventually(d.t, "the search ends", func() bool {
		for _, frame := range flashtest.Call[struct{ Frames []flashtest.Args }](d.Agent, "dfc_search", call("poll", with(session, "waitMillis", 10000))).Frames {
			if datas, _ := json.Marshal(frame["datas"]); frame["terminal"] == true {
				if frame["type"] != "result" {
					d.t.Fatalf("%q ended in %s: %s", text, frame["type"], datas)
				}
				grid = strings.Join(slices.Sorted(strings.SplitSeq(expect.Grid(expect.Decode[engine.TableResult](d.t, string(datas))), "; ")), "; ")
				return true
			}
		}
		return false
	})
	return grid
}

// strict calls a strict tool, and checks its result against the tool's outputSchema.
func (d *desk) strict(tool string, args flashtest.Args) flashtest.Args {
	d.t.Helper()
	result := flashtest.Call[flashtest.Args](d.Agent, tool, args)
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

func checkKnowledgeInputs(d *desk, prepared, release reply) {
	const propose, preview, ask = "dfc_ontology_knowledge_input_propose", "dfc_ontology_knowledge_input_preview", "dfc_ontology_knowledge_question_submit"
	const statement = "Zebra vouchers count as half a piece."
	t, keyed := d.t, flashtest.Args{"ontologyId": d.ontology, "idempotencyKey": "input-1"}
	input := with(keyed, "workspaceId", prepared.WorkspaceID, "workspaceRevision", 1, "localRef", "half", "preparationDigest", prepared.PreparationDigest,
		"input", flashtest.Args{"title": "Vouchers", "statement": statement})
	for code, changes := range map[engine.Code][][]any{
		"INVALID_ARGUMENT": {
			{"ontologyId", nil}, {"confirmed", true}, {"input", raw(`{"title": [[[[[]]]]]}`)}, {"input", flashtest.Args{"title": "x", "statement": strings.Repeat("长", 4001)}},
		},
		"REQUEST_TOO_LARGE": {{"localRef", strings.Repeat("x", 200<<10)}}, "REVISION_CONFLICT": {{"preparationDigest", "0"}}, "MODEL_REFERENCE_NOT_FOUND": {{"localRef", "whole"}},
	} {
		for _, change := range changes {
			d.refused(code, propose, with(input, change...))
		}
	}
	expect.Equal(t, d.strict(propose, input), d.strict(propose, input))
	d.refused("IDEMPOTENCY_KEY_REUSED", propose, with(input, "input", flashtest.Args{"title": "Vouchers", "statement": "Another."}))
	now := time.Now().UTC().Truncate(time.Second)
	question := with(keyed, "idempotencyKey", "question-1", "originalInputKey", "input-1", "questionRevision", d.strict(preview, keyed)["questionRevision"],
		"validFrom", now.Add(-time.Hour), "validUntil", now.Add(time.Hour))
	expect.Contains(t, d.refused("INVALID_ARGUMENT", ask, question).Message, "expectedRevision")
	d.refused("REVISION_CONFLICT", ask, with(question, "expectedRevision", 1))
	stored := d.strict(ask, with(question, "expectedRevision", nil))
	id := stored["questionId"].(string)
	expect.Equal(t, []any{stored["status"], stored["knowledgeConfirmationPage"]}, []any{"QUESTION_STORED_UNCONFIRMED", "/knowledge/confirm/" + id})

	search := func() []flashtest.Args {
		return flashtest.Call[struct{ Hits []flashtest.Args }](d.Agent, "dfc_knowledge_search", flashtest.Args{"query": "zebra"}).Hits
	}
	expect.Equal(t, len(search()), 0)
	d.refusedSigned("KNOWLEDGE_QUESTION_NOT_FOUND", password, "knowledge", "confirm", id, "--user", "ana")
	expect.Contains(t, d.signed("knowledge", "confirm", id, "--user", "admin"), statement)
	d.Run("run")
	expect.Contains(t, d.try("dfc_knowledge_detail", flashtest.Args{"action": "chunk", "evidenceId": search()[0]["evidenceId"]}),
		statement, `"citationEligible":true`, `"confirmedBy":"admin"`, `"confirmedAt"`, now.Add(time.Hour).Format(time.RFC3339))
	ended := d.strict(ask, with(question, "idempotencyKey", "question-2", "questionRevision", d.strict(preview, keyed)["questionRevision"], "expectedRevision", 1, "validUntil", now.Add(-time.Minute)))
	d.signed("knowledge", "confirm", ended["questionId"].(string), "--user", "admin")
	expect.Equal(t, len(search()), 0)

	const scope = "dfc_ontology_business_scope_initialize"
	expect.Equal(t, slices.Contains(d.ToolNames(), scope), false)
	admin, consumer := d.connect("admin", "admin"), with(release.DomainRef, "ontologyId", d.ontology, "idempotencyKey", "scope-1", "businessSystemId", "returns")
	admin.Refused("BUSINESS_SYSTEM_NOT_FOUND", scope, with(consumer, "businessSystemId", "nowhere"))
	initialized := flashtest.Call[flashtest.Args](admin, scope, consumer)
	expect.Equal(t, []any{initialized["status"], initialized["published"], initialized["activationAuthorized"]}, []any{"INITIALIZED", false, false})
	expect.Equal(t, flashtest.Call[flashtest.Args](admin, scope, with(consumer, "idempotencyKey", "scope-2")), initialized)
}
