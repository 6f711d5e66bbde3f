package hidden

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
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
	write func(w *flashtest.Workspace, round int, shown, hidden *rand.Rand)
	// permit gives the user their rules, after the first write.
	permit func(w *flashtest.Workspace)
	// probes lists the calls to compare. It may ask the user's agent for ids.
	probes func(agent *flashtest.Agent, random *rand.Rand) []probe
	// volatile names the fields of its results that may differ, besides receipts, versions and types.
	volatile []string
}

// A probe is a call, or with run a series of them, whose answer must not depend on hidden data.
type probe struct {
	tool string
	args flashtest.Args
	// want is part of the answer, and shows that the probe tests what it means to.
	want string
	run  func(*flashtest.Agent) string
}

var areas []area

// server serves the workspace, for the areas that write through tools.
var server *flashtest.Server

func join(a area) { areas = append(areas, a) }

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func without(value any, fields []string) any {
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			if without(inner, fields); slices.Contains(fields, name) {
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

func (p probe) ask(agent *flashtest.Agent, volatile []string) string {
	var text string
	if p.run != nil {
		text = p.run(agent)
	} else {
		text, _ = agent.Try(p.tool, p.args)
	}
	stable, _ := json.Marshal(without(expect.Decode[any](agent.T, text), append([]string{"executionReceipt", "version", "sqlDataType", "dataType"}, volatile...)))
	return string(stable)
}

func TestHiddenDataChangesNoResponse(t *testing.T) {
	w := flashtest.New(t)
	w.Write(w.In("flash.toml"), "features.artifacts = true\n")
	w.Run("init")
	server = w.Serve()
	w.Run("user", "add", user, "--role", "author")
	var agent *flashtest.Agent
	probes, first := make([][]probe, len(areas)), map[[2]int]string{}
	for round := range *rounds {
		for _, a := range areas {
			if a.write(w, round, rand.New(rand.NewPCG(*seed, 0)), rand.New(rand.NewPCG(*seed, uint64(round)+1))); round == 0 {
				a.permit(w)
			}
		}
		if round == 0 {
			agent = server.Agent(flashtest.Modern, "/mcp", w.Token(user, "--scope", strings.Join(engine.ScopeNames(engine.ScopesOf("author", engine.EndpointOntology)), ",")))
		}
		for i, a := range areas {
			if round == 0 {
				probes[i] = a.probes(agent, rand.New(rand.NewPCG(*seed, 0)))
			}
			for j, p := range probes[i] {
				answer := p.ask(agent, a.volatile)
				if round == 0 {
					first[[2]int{i, j}] = answer
				}
				if diff := cmp.Diff(first[[2]int{i, j}], answer); diff != "" {
					t.Errorf("seed %d, round %d: %s %v changed with the hidden data:\n%s", *seed, round, p.tool, p.args, diff)
				} else if !strings.Contains(answer, p.want) || strings.Contains(answer, secret) {
					t.Errorf("seed %d, round %d: %s %v: want %q and no hidden text, got %s", *seed, round, p.tool, p.args, p.want, answer)
				}
			}
		}
	}
	expect.Equal(t, strings.Contains(server.Log(), secret), false)
}
