package approval

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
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

// A desk is a served sample with an admin who can sign in, and an author's agent.
type desk struct {
	*flashtest.Workspace
	*flashtest.Agent
	t        *testing.T
	server   *flashtest.Server
	ontology string
}

func newDesk(t *testing.T, language, settings string) *desk {
	w := flashtest.Sample(t, language)
	w.Write(w.In("flash.toml"), w.ReadFile(w.In("flash.toml"))+settings)
	d := &desk{Workspace: w, t: t, server: w.Serve()}
	d.signed("user", "passwd", "admin")
	d.signed("user", "add", "ana", "--role", "author")
	w.Run("allow", "ana", "--ontology", "retail")
	d.Agent = d.connect("ana", "author")
	d.ontology = flashtest.Call[engine.List[engine.Resource]](d.Agent, "dfc_ontologies", nil).Items[0].ID.String()
	return d
}

func (d *desk) connect(user string, role string) *flashtest.Agent {
	scopes := engine.ScopeNames(engine.DefaultScopes(engine.EndpointOntology))
	if scopes = append(scopes, "search:operate"); role != "reader" {
		scopes = append(scopes, "authoring.artifact:read", "authoring.artifact:write")
	}
	return d.server.Agent(flashtest.Modern, "/mcp", d.Token(user, "--scope", strings.Join(scopes, ",")))
}

func (d *desk) signed(args ...string) string {
	d.t.Helper()
	outcome := d.Feed(password+"\n", append(args, "--password-stdin")...)
	if outcome.Exit != 0 {
		d.t.Fatalf("%v: %+v", args, outcome)
	}
	return outcome.Stdout
}

func (d *desk) refusedSigned(code, password string, args ...string) {
	d.t.Helper()
	expect.Contains(d.t, d.Feed(password+"\n", append(args, "--password-stdin", "--json")...).Stdout, code)
}

func (d *desk) refused(code engine.Code, tool string, args flashtest.Args) engine.Error {
	d.t.Helper()
	return *d.Agent.Refused(code, tool, args)
}

func (d *desk) try(tool string, args flashtest.Args) string {
	text, _ := d.Agent.Try(tool, args)
	return text
}

func (d *desk) sql(text string) string { return expect.Grid(d.Agent.Query(text)) }

func (d *desk) resources(kind string) map[string]engine.Resource {
	byName := map[string]engine.Resource{}
	for _, r := range flashtest.Call[map[string]engine.List[engine.Resource]](d.Agent, "dfc_ontology_resources", flashtest.Args{"pageSize": 100})[kind].Items {
		byName[r.Name] = r
	}
	return byName
}

func (d *desk) source(table string) string {
	return "table:" + d.resources("tables")[table].ID.String()
}

// A reply holds the fields of every answer about a draft.
type reply struct {
	ContextHash, ProposalID, CandidateHash, IdempotencyKey, PlanID, PlanHash string
	Status, PlanningStatus, NextAction, ApprovalMode, ApprovalURL            string
	ApprovalToken, ArtifactID, ArtifactVersion, BaseArtifactVersion          string
	WorkspaceID, PreparationDigest, ReleaseID, ReleaseHash                   string
	WorkspaceRevision                                                        int
	DomainRef                                                                flashtest.Args
	Example, CandidateSchema, BaseArtifact                                   json.RawMessage
	Receipt                                                                  struct{ ReceiptID string }
	Preview                                                                  []struct{ Result engine.TableResult }
	Validation                                                               struct {
		OK                 bool
		Status, NextAction string
		Issues             json.RawMessage
	}
}

var keys atomic.Int64

func newKey() string { return fmt.Sprint("key-", keys.Add(1)) }

func raw(format string, args ...any) json.RawMessage { return fmt.Appendf(nil, format, args...) }

func with(args flashtest.Args, more ...any) flashtest.Args {
	changed := flashtest.Args{}
	for name, value := range args {
		changed[name] = value
	}
	for ; len(more) > 0; more = more[2:] {
		changed[more[0].(string)] = more[1]
	}
	return changed
}

// submission reads a context, with more arguments if given, and returns the arguments that submit a candidate on it.
func (d *desk) submission(kind string, candidate json.RawMessage, more ...any) flashtest.Args {
	d.t.Helper()
	brief := flashtest.Args{"artifactType": kind, "instruction": instruction}
	context := flashtest.Call[reply](d.Agent, "dfc_artifact_context", with(brief, more...))
	return with(brief, "contextHash", context.ContextHash, "candidate", candidate, "clientRequestId", newKey())
}

func (d *desk) submit(kind string, candidate json.RawMessage, more ...any) reply {
	d.t.Helper()
	return flashtest.Call[reply](d.Agent, "dfc_artifact_submit", d.submission(kind, candidate, more...))
}

func (r reply) planning() flashtest.Args {
	return flashtest.Args{"proposalId": r.ProposalID, "candidateHash": r.CandidateHash, "idempotencyKey": r.IdempotencyKey}
}

func (r reply) applying() flashtest.Args {
	return flashtest.Args{"planId": r.PlanID, "planHash": r.PlanHash, "approvalToken": r.ApprovalToken}
}

func (d *desk) plan(proposal reply) reply {
	d.t.Helper()
	return flashtest.Call[reply](d.Agent, "dfc_artifact_plan", proposal.planning())
}

func (d *desk) status(plan reply) reply {
	d.t.Helper()
	return flashtest.Call[reply](d.Agent, "dfc_artifact_status", flashtest.Args{"planId": plan.PlanID})
}

// ready plans a proposal and, unless the policy does, has the admin approve it.
func (d *desk) ready(proposal reply) reply {
	d.t.Helper()
	plan := d.plan(proposal)
	if plan.Status != "READY" {
		d.signed("approve", plan.PlanID, "--user", "admin")
	}
	return d.status(plan)
}

func (d *desk) publish(proposal reply) reply {
	d.t.Helper()
	applied := flashtest.Call[reply](d.Agent, "dfc_artifact_apply", d.ready(proposal).applying())
	expect.Equal(d.t, applied.Status, "APPLIED")
	return applied
}

func countView(name, table string) json.RawMessage {
	return raw(`{"id": %q, "query": {"table": %q, "measures": [{"aggregate": "count"}]}}`, name, table)
}
