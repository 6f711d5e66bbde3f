package operations

import (
	"bytes"
	"context"
	dbsql "database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/daemon"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

var kills = flag.Int("kills", 3, "how many times to kill the owner under mixed writes")

// killsPerWorkspace keeps the workspace small, so that the time goes into kills.
const killsPerWorkspace = 50

// A writer makes numbered changes of one kind, and can tell whether one is there.
type writer struct {
	kind string
	// isJob marks a change that waits its turn behind the others of tables and documents.
	isJob bool
	write func(n int) (acknowledged bool)
	holds func(n int) bool
}

// A victim is a workspace with the server that is to be killed next.
type victim struct {
	*flashtest.Workspace
	agent, clerk *mcptest.Agent
	socket       *http.Client
}

// control asks for what a command would, without the start of a process.
func control[Res any](v *victim, op string, req any) (result Res, acknowledged bool) {
	res, err := v.socket.Post("http://flash/control/"+op, "", bytes.NewReader(expect.Must(json.Marshal(req))))
	if err != nil {
		return result, false
	}
	defer res.Body.Close()
	for events := json.NewDecoder(res.Body); ; {
		var event struct {
			Result *Res
			Error  *engine.Error
		}
		switch err := events.Decode(&event); {
		case err != nil:
			return result, false
		case event.Error != nil:
			v.T.Errorf("%s %v: %s", op, req, event.Error.Message)
			return result, false
		case event.Result != nil:
			return *event.Result, true
		}
	}
}

func (v *victim) does(op string, req any) bool {
	_, acknowledged := control[any](v, op, req)
	return acknowledged
}

func (v *victim) loads(op string, req any) bool {
	report, acknowledged := control[load.Report](v, op, req)
	for _, failure := range report.Failures {
		v.T.Errorf("%s %v: %s", op, req, failure.Error.Message)
	}
	return acknowledged && len(report.Failures) == 0
}

func (v *victim) appends(table string, n int) bool {
	file := v.Write(fmt.Sprint(table, n, ".csv"), "n,v\n"+strings.Repeat(fmt.Sprintf("%d,1\n", n), 50))
	return v.loads("import", ingest.ImportRequest{Paths: []string{file}, Name: table, Append: true})
}

func (v *victim) rows(format string, args ...any) string {
	result, _ := control[engine.TableResult](v, "query",
		daemon.QueryRequest{Actor: daemon.Actor{User: access.AdminName}, SQL: fmt.Sprintf(format, args...)})
	return expect.Grid(result)
}

func (v *victim) tableWriters() []writer {
	v.Import("t.csv", "n,v\n0,0\n")
	v.Import("u.csv", "n,v\n0,0\n")
	v.Write(v.In("catalog/processors.yaml"),
		"version: 1\nprocessors: [{id: p, source: t, group_by: [n], states: {rows: {type: count}}}]")
	v.Write(v.In("catalog/metrics.yaml"), "version: 1\nmetrics: [{id: rows, processor: p, expression: '\"rows\"'}]")
	v.Run("run")
	return []writer{{
		kind: "appends", isJob: true,
		write: func(n int) bool { return v.appends("t", n) },
		holds: func(n int) bool {
			rollup := mcptest.Call[engine.TableResult](v.agent, "metric_query", mcptest.Args{
				"metrics": []string{"rows"}, "filters": []mcptest.Args{{"field": "n", "value": n}},
			})
			return expect.Grid(rollup) == "50" && v.rows("SELECT SUM(v) FROM t WHERE n = %d", n) == "50"
		},
	}, {
		kind: "undos", isJob: true,
		write: func(n int) bool { return v.appends("u", n) && v.loads("undo", ingest.TableRequest{Name: "u"}) },
		holds: func(n int) bool { return v.rows("SELECT COUNT(*) FROM u WHERE n IN (0, %d)", n) == "1" },
	}, v.copier("whole"), v.copier("followed", "--cursor", "v")}
}

// copier adds a row to a SQLite table and changes another, and copies the table.
func (v *victim) copier(table string, flags ...string) writer {
	file := filepath.Join(v.Outside, table+"_db.sqlite")
	db := expect.Must(dbsql.Open("sqlite", file+"?_pragma=synchronous(off)&_pragma=busy_timeout(10000)"))
	v.T.Cleanup(func() { _ = db.Close() })
	expect.Must(db.Exec("CREATE TABLE " + table + " (n INTEGER PRIMARY KEY, v INTEGER)"))
	insert := func(n int) { expect.Must(db.Exec("REPLACE INTO "+table+" VALUES (0, ?1), (?1, ?1)", n)) }
	insert(1)
	v.Run(append([]string{"import", file}, flags...)...)
	return writer{
		kind: table + " copies", isJob: true,
		write: func(n int) bool {
			insert(n)
			return v.loads("run", ingest.RunRequest{Source: table})
		},
		holds: func(n int) bool {
			return v.rows("SELECT COUNT(*) FROM %s WHERE n IN (0, %d) AND v >= %[2]d", table, n) == "2"
		},
	}
}

func (v *victim) otherWriters() []writer {
	stdio, refund := connectClerk(v.Workspace)
	expect.OK(v.T, stdio.Close())
	refunds := map[int]any{}
	return []writer{{
		kind: "documents", isJob: true,
		write: func(n int) bool {
			file := v.Write(fmt.Sprint("note", n, ".md"), fmt.Sprintf("# Note\nword%dx", n))
			return v.loads("import", ingest.ImportRequest{Paths: []string{file}})
		},
		holds: func(n int) bool {
			hits, _ := v.agent.Try("dfc_knowledge_search", mcptest.Args{"query": fmt.Sprintf("word%dx", n)})
			return strings.Contains(hits, fmt.Sprintf(`"note%d"`, n))
		},
	}, {
		kind: "compactions", isJob: true,
		write: func(int) bool { return v.does("compact", daemon.None{}) },
		holds: func(int) bool { return true },
	}, {
		kind: "users in groups",
		write: func(n int) bool {
			change := access.GroupChange{Name: fmt.Sprint("group", n), Users: []string{fmt.Sprint("user", n)}}
			return v.does("user-add", mcptest.Args{"name": change.Users[0], "role": "reader"}) &&
				v.does("group-add", access.GroupChange{Name: change.Name}) && v.does("group-join", change)
		},
		holds: func(n int) bool {
			left, _ := control[json.RawMessage](v, "explain", mcptest.Args{"user": fmt.Sprint("user", n)})
			return bytes.Contains(left, fmt.Appendf(nil, `"group%d"`, n))
		},
	}, {
		kind: "applied plans",
		write: func(n int) bool {
			refunds[n] = attempt(v.clerk, "dfb_action_execute", mcptest.Args{
				"planId": attempt(v.clerk, "dfb_action_plan", refund(fmt.Sprint("order", n)))["planId"],
			})["recordId"]
			return refunds[n] != nil
		},
		holds: func(n int) bool {
			return mcptest.Call[struct{ Fields mcptest.Args }](v.clerk, "dfb_record", mcptest.Args{
				"systemId": "returns", "recordId": refunds[n],
			}).Fields["order_no"] == fmt.Sprint("order", n)
		},
	}}
}

func TestKillsUnderMixedWritesLoseNothingAcknowledged(t *testing.T) {
	t.Parallel()
	random, totals := rand.New(rand.NewPCG(11, 12)), map[string]int{}
	for done := 0; done < *kills && !t.Failed(); {
		count := min(killsPerWorkspace, *kills-done)
		t.Run(fmt.Sprint("from", done), func(t *testing.T) { killOften(t, count, random, totals) })
		done += count
		t.Logf("%d kills; acknowledged: %v", done, totals)
	}
}

func newVictim(t *testing.T) *victim {
	v := &victim{Workspace: flashtest.New(t)}
	short := expect.Must(os.MkdirTemp("", "flash")) //nolint:usetesting // a socket's path must be short
	t.Cleanup(func() { _ = os.RemoveAll(short) })
	expect.OK(t, os.Symlink(v.In("state"), filepath.Join(short, "state")))
	v.socket = &http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", filepath.Join(short, "state/owner.sock"))
		},
	}}
	return v
}

// killOften checks each change after the kill that follows it, and all of them again at the end.
func killOften(t *testing.T, count int, random *rand.Rand, totals map[string]int) {
	v := newVictim(t)
	writers := append(v.tableWriters(), v.otherWriters()...)
	token, clerkToken := v.Token("admin"), v.Token("admin", "--system", "returns")
	v.Write(v.In("flash.toml"), "http.calls_per_second = 100000\n")
	acknowledged, checked := make([][]int, len(writers)), make([]int, len(writers))
	var last atomic.Int64
	last.Store(1)
	for round := 0; !t.Failed(); round++ {
		server := v.Serve()
		v.agent = server.Agent(mcptest.Modern, "/mcp", token)
		v.clerk = server.Agent(mcptest.Modern, "/mcp/business", clerkToken)
		v.checkWhole()
		for i, writer := range writers {
			if round == count {
				checked[i] = 0
				totals[writer.kind] += len(acknowledged[i])
			}
			for ; checked[i] < len(acknowledged[i]); checked[i]++ {
				if n := acknowledged[i][checked[i]]; !writer.holds(n) {
					t.Errorf("round %d lost change %d of the %s", round, n, writer.kind)
				}
			}
		}
		if round == count {
			return
		}
		write := func(i int) bool {
			n := int(last.Add(1))
			isAcknowledged := writers[i].write(n)
			if isAcknowledged {
				acknowledged[i] = append(acknowledged[i], n)
			}
			return isAcknowledged
		}
		for i := 0; round == 0 && i < len(writers); i++ {
			expect.Equal(t, write(i), true)
		}
		writeUntilKilled(server, writers, write, random)
	}
}

// checkWhole also holds each append to all of its rows or none.
func (v *victim) checkWhole() {
	checkup, _ := control[workspace.Checkup](v, "doctor", false)
	for _, found := range checkup.Findings {
		// A kill can cut a segment of the index short, and then the index is built again.
		if found.Kind != workspace.DamagedIndex {
			v.T.Errorf("the doctor finds: %s", found.Problem.Message)
		}
	}
	v.does("validate", daemon.None{})
	const torn = "SELECT COUNT(*) FROM (SELECT n FROM %s WHERE n > 0 GROUP BY n HAVING COUNT(*) <> 50) AS torn"
	expect.Equal(v.T, v.rows(torn, "t")+v.rows(torn, "u"), "00")
}

// writeUntilKilled kills the server at a random point of the job that follows one of random kind, however fast or
// busy the machine is. Another kind of job and all the quick writers run beside them.
func writeUntilKilled(server *flashtest.Server, writers []writer, write func(i int) bool, random *rand.Rand) {
	var killed atomic.Bool
	var writing sync.WaitGroup
	const kindsOfJob = 2
	jobs, took := 0, make(chan time.Duration, 1)
	for _, i := range random.Perm(len(writers)) {
		if writers[i].isJob {
			if jobs++; jobs > kindsOfJob {
				continue
			}
		}
		writing.Go(func() {
			for started := time.Now(); !killed.Load(); {
				write(i)
				if !writers[i].isJob {
					time.Sleep(50 * time.Millisecond)
					continue
				}
				select {
				case took <- time.Since(started):
				default:
				}
			}
		})
	}
	time.Sleep(time.Duration(random.Float64() * 1.5 * float64(<-took)))
	killed.Store(true)
	expect.OK(server.T, syscall.Kill(server.PID, syscall.SIGKILL))
	writing.Wait()
	server.Stop()
}
