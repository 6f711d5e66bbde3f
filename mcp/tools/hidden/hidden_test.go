package hidden

import (
	"bytes"
	"encoding/json"
	"flag"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/mcp/tools"
	"github.com/otflash/flash/store"
)

var (
	seed   = flag.Uint64("seed", 1, "seed of the data and the probes")
	rounds = flag.Int("rounds", 3, "how many versions of the hidden data to compare")
)

// Every area works in this ontology, and restricts this user.
const (
	ontology = "shop"
	user     = "ana"
)

// secret is part of every hidden text, and of no probe.
const secret = "zq~"

// An area is one family of tools with its data.
type area struct {
	// write imports the data, again in each round. It draws what the user sees from shown, which
	// repeats, and all else from hidden, which does not. Round 0 has as little hidden as it can.
	write func(w *enginetest.Workspace, round int, shown, hidden *rand.Rand)
	// permit gives the user their rules, after the first write.
	permit func(w *enginetest.Workspace)
	// probes lists the calls to compare. It may ask the user's agent for ids.
	probes func(agent *mcptest.Agent, random *rand.Rand) []probe
	// volatile names the fields of its results that may differ, besides receipts, versions and types.
	volatile []string
}

// A probe is a call, or with run a series of them, whose answer must not depend on hidden data.
type probe struct {
	tool string
	args mcptest.Args
	// want is part of the answer, and shows that the probe tests what it means to.
	want string
	run  func(*mcptest.Agent) string
	// volatile is its area's.
	volatile []string
}

var areas []area

// connect returns a user's agent, under a new Grant with every scope of an author.
func connect(w *enginetest.Workspace, name string) *mcptest.Agent {
	scopes := engine.ScopesOf(store.RoleAuthor, engine.EndpointOntology)
	issued := expect.Must(w.Access.CreateToken(access.TokenRequest{
		User: name, Ontologies: []string{ontology}, Scopes: scopes,
	}))
	caller := expect.Must(w.Access.Authenticate(issued.Token, engine.EndpointOntology))
	offered := tools.NewSet(engine.EndpointOntology, w.Workspace, tools.Options{Deadline: time.Hour})
	front := mcp.NewFront(w.Access, offered, "test")
	serve := func(out http.ResponseWriter, r *http.Request) { front.Serve(out, r, caller) }
	return mcptest.InProcess(w.T, http.HandlerFunc(serve)).Agent(mcptest.Modern, "/mcp", "")
}

// importInto imports tables, or with a knowledge base documents, into the ontology.
func importInto(w *enginetest.Workspace, knowledgeBase string, paths ...string) {
	request := load.ImportRequest{KnowledgeBase: knowledgeBase}
	request.Ontology, request.Paths = ontology, paths
	report := expect.Must(w.Load.Import(w.T.Context(), request, engine.Silent))
	expect.Equal(w.T, len(report.Failures), 0)
}

func join(a area) { areas = append(areas, a) }

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func without(value any, fields []string) any {
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			without(inner, fields)
			if slices.Contains(fields, name) {
				delete(value, name)
			}
		}
	case []any:
		for _, inner := range value {
			without(inner, fields)
		}
	}
	return value
}

func (p probe) ask(agent *mcptest.Agent) string {
	var text string
	if p.run != nil {
		text = p.run(agent)
	} else {
		text, _ = agent.Try(p.tool, p.args)
	}
	volatile := append([]string{"executionReceipt", "version", "sqlDataType", "dataType"}, p.volatile...)
	stable, _ := json.Marshal(without(expect.Decode[any](agent.T, text), volatile))
	return string(stable)
}

func TestHiddenDataChangesNoResponse(t *testing.T) {
	var log bytes.Buffer
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))
	w := enginetest.Open(t)
	w.AddUser(user, store.RoleAuthor)
	random := func(stream int) *rand.Rand { return rand.New(rand.NewPCG(*seed, uint64(stream))) }
	for _, a := range areas {
		a.write(w, 0, random(0), random(1))
		a.permit(w)
	}

	agent := connect(w, user)
	var probes []probe
	var first []string
	for _, a := range areas {
		for _, p := range a.probes(agent, random(0)) {
			p.volatile = a.volatile
			answer := p.ask(agent)
			if !strings.Contains(answer, p.want) || strings.Contains(answer, secret) {
				t.Errorf("seed %d: %s %v: want %q and no hidden text, got %s", *seed, p.tool, p.args, p.want, answer)
			}
			probes, first = append(probes, p), append(first, answer)
		}
	}

	for round := 1; round < *rounds; round++ {
		w.Clock.Advance(time.Minute)
		for _, a := range areas {
			a.write(w, round, random(0), random(round+1))
		}
		for i, p := range probes {
			if diff := cmp.Diff(first[i], p.ask(agent)); diff != "" {
				t.Errorf("seed %d, round %d: %s %v changed with the hidden data:\n%s",
					*seed, round, p.tool, p.args, diff)
			}
		}
	}
	expect.OK(t, w.Close())
	expect.Equal(t, strings.Contains(log.String(), secret), false)
}
