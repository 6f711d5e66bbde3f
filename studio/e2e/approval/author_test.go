package approval

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

const (
	password    = "correct horse"
	instruction = "为当前授权销售指标建立区域比较面板"
	panel       = "CONTROL_PANEL_SPEC"
	view        = "VIEW_SPEC"
	model       = "ONTOLOGY_MODEL"
	graph       = "dfc_ontology_graph"
)

// An author is the agent of ana, on a served sample whose admin can sign in.
type author struct {
	*flashtest.Workspace
	*mcptest.Agent
	t        *testing.T
	server   *flashtest.Server
	ontology string
}

func newAuthor(t *testing.T, language string) *author {
	w := flashtest.Sample(t, language)
	d := &author{Workspace: w, t: t, server: w.Serve()}
	d.signed("user", "passwd", "admin")
	d.signed("user", "add", "ana", "--role", "author")
	w.Run("allow", "ana", "--ontology", "retail")
	d.Agent = d.connect("ana")
	d.ontology = mcptest.Call[engine.List[engine.Resource]](d.Agent, "dfc_ontologies", nil).Items[0].ID.String()
	return d
}

func (d *author) connect(user string) *mcptest.Agent {
	scopes := engine.ScopeNames(engine.DefaultScopes(engine.EndpointOntology))
	scopes = append(scopes, "search:operate", "authoring.artifact:read", "authoring.artifact:write")
	return d.server.Agent(mcptest.Modern, "/mcp", d.Token(user, "--scope", strings.Join(scopes, ",")))
}

func (d *author) call(tool string, args mcptest.Args) reply {
	d.t.Helper()
	return mcptest.Call[reply](d.Agent, tool, args)
}

func (d *author) signed(args ...string) string {
	d.t.Helper()
	outcome := d.Feed(password+"\n", append(args, "--password-stdin")...)
	if outcome.Exit != 0 {
		d.t.Fatalf("%v: %+v", args, outcome)
	}
	return outcome.Stdout
}

func (d *author) refusedSigned(code, password string, args ...string) {
	d.t.Helper()
	expect.Contains(d.t, d.Feed(password+"\n", append(args, "--password-stdin", "--json")...).Stdout, code)
}

func (d *author) refused(code engine.Code, tool string, args mcptest.Args) engine.Error {
	d.t.Helper()
	return *d.Agent.Refused(code, tool, args)
}

func (d *author) try(tool string, args mcptest.Args) string {
	text, _ := d.Agent.Try(tool, args)
	return text
}

func (d *author) sql(text string) string { return expect.Grid(d.Agent.Query(text)) }

func (d *author) resources(kind string) map[string]engine.Resource {
	type lists = map[string]engine.List[engine.Resource]
	byName := map[string]engine.Resource{}
	for _, r := range mcptest.Call[lists](d.Agent, "dfc_ontology_resources", nil)[kind].Items {
		byName[r.Name] = r
	}
	return byName
}

func (d *author) source(table string) string {
	return "table:" + d.resources("tables")[table].ID.String()
}

// A reply holds the fields of every answer about a draft.
type reply struct {
	ContextHash, ProposalID, CandidateHash, IdempotencyKey, PlanID, PlanHash string
	Status, ApprovalMode, ApprovalURL, ApprovalToken                         string
	ArtifactVersion, WorkspaceID, PreparationDigest, ReleaseID               string

	DomainRef                mcptest.Args
	Example, CandidateSchema json.RawMessage
	Preview, Tiles           []struct{ Result engine.TableResult }
	Result                   engine.TableResult
}

func raw(format string, args ...any) json.RawMessage { return fmt.Appendf(nil, format, args...) }

func with(args mcptest.Args, more ...any) mcptest.Args {
	changed := mcptest.Args{}
	for name, value := range args {
		changed[name] = value
	}
	for ; len(more) > 0; more = more[2:] {
		changed[more[0].(string)] = more[1]
	}
	return changed
}

// submission reads a context, and returns the arguments that submit a candidate on it.
func (d *author) submission(kind string, candidate json.RawMessage) mcptest.Args {
	d.t.Helper()
	brief := mcptest.Args{"artifactType": kind, "instruction": instruction}
	hash := d.call("dfc_artifact_context", brief).ContextHash
	return with(brief, "contextHash", hash, "candidate", candidate, "clientRequestId", engine.NewID("request"))
}

func (d *author) submit(kind string, candidate json.RawMessage) reply {
	d.t.Helper()
	return d.call("dfc_artifact_submit", d.submission(kind, candidate))
}

func (r reply) planning() mcptest.Args {
	return mcptest.Args{
		"proposalId": r.ProposalID, "candidateHash": r.CandidateHash, "idempotencyKey": r.IdempotencyKey,
	}
}

func (r reply) applying() mcptest.Args {
	return mcptest.Args{"planId": r.PlanID, "planHash": r.PlanHash, "approvalToken": r.ApprovalToken}
}

func (d *author) plan(proposal reply) reply {
	d.t.Helper()
	return d.call("dfc_artifact_plan", proposal.planning())
}

func (d *author) status(plan reply) reply {
	d.t.Helper()
	return d.call("dfc_artifact_status", mcptest.Args{"planId": plan.PlanID})
}

func (d *author) publish(proposal reply) reply {
	d.t.Helper()
	plan := d.plan(proposal)
	d.signed("approve", plan.PlanID, "--user", "admin")
	return d.call("dfc_artifact_apply", d.status(plan).applying())
}

func countView(name, table string) json.RawMessage {
	return raw(`{"id": %q, "query": {"table": %q, "measures": [{"aggregate": "count"}]}}`, name, table)
}
