package operations

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

var kills = flag.Int("kills", 3, "how many times to kill the owner under mixed writes")

// A writer makes numbered changes of one kind, and can tell whether one is there.
type writer struct {
	write func(n int) (acknowledged bool)
	holds func(n int) bool
}

func TestKillsUnderMixedWritesLoseNothingAcknowledged(t *testing.T) {
	t.Parallel()
	w, random := flashtest.New(t), rand.New(rand.NewPCG(11, 12))
	w.Import("t.csv", "n,v\n0,0\n")
	w.Write(w.In("catalog/processors.yaml"),
		"version: 1\nprocessors: [{id: p, source: t, group_by: [n], states: {rows: {type: count}}}]")
	w.Write(w.In("catalog/metrics.yaml"), "version: 1\nmetrics: [{id: rows, processor: p, expression: '\"rows\"'}]")
	w.Run("run")
	clerk, refund := connectClerk(w)
	var agent *mcptest.Agent
	var users string
	command := func(args ...string) bool { return w.Try(args...).Exit == 0 }
	refunds := map[int]any{}
	writers := []writer{{
		write: func(n int) bool {
			return command("import", "--name", "t", "--append",
				w.Write(fmt.Sprint("part", n, ".csv"), "n,v\n"+strings.Repeat(fmt.Sprintf("%d,1\n", n), 50)))
		},
		holds: func(n int) bool {
			rollup := mcptest.Call[engine.TableResult](agent, "metric_query", mcptest.Args{
				"metrics": []string{"rows"}, "filters": []mcptest.Args{{"field": "n", "value": n}},
			})
			return expect.Grid(rollup) == "50" &&
				expect.Grid(agent.Query(fmt.Sprint("SELECT SUM(v) FROM t WHERE n = ", n))) == "50"
		},
	}, {
		write: func(n int) bool {
			return command("import", w.Write(fmt.Sprint("note", n, ".md"), fmt.Sprintf("# Note\nword%dx", n)))
		},
		holds: func(n int) bool {
			hits, _ := agent.Try("dfc_knowledge_search", mcptest.Args{"query": fmt.Sprintf("word%dx", n)})
			return strings.Contains(hits, fmt.Sprintf(`"note%d"`, n))
		},
	}, {
		write: func(n int) bool { return command("user", "add", fmt.Sprint("user", n)) },
		holds: func(n int) bool { return strings.Contains(users, fmt.Sprintf(`"user%d"`, n)) },
	}, {
		write: func(n int) bool {
			time.Sleep(50 * time.Millisecond) // an action is far quicker than a command
			refunds[n] = attempt(clerk, "dfb_action_execute", mcptest.Args{
				"planId": attempt(clerk, "dfb_action_plan", refund(fmt.Sprint("order", n)))["planId"],
			})["recordId"]
			return refunds[n] != nil
		},
		holds: func(n int) bool {
			return mcptest.Call[struct{ Fields mcptest.Args }](clerk, "dfb_record", mcptest.Args{
				"systemId": "returns", "recordId": refunds[n],
			}).Fields["order_no"] == fmt.Sprint("order", n)
		},
	}}

	var next atomic.Int64
	acknowledged, checked := make([][]int, len(writers)), make([]int, len(writers))
	for round := range *kills {
		server := w.Serve()
		var killed atomic.Bool
		var started, writing sync.WaitGroup
		for i, writer := range writers {
			started.Add(1)
			writing.Go(func() {
				for begun := sync.OnceFunc(started.Done); !killed.Load(); begun() {
					if n := int(next.Add(1)); writer.write(n) {
						acknowledged[i] = append(acknowledged[i], n)
					}
				}
			})
		}
		started.Wait()
		time.Sleep(time.Duration(random.IntN(300)) * time.Millisecond)
		killed.Store(true)
		expect.Equal(t, syscall.Kill(server.PID, syscall.SIGKILL), nil)
		writing.Wait()
		server.Stop()

		w.Run("validate")
		w.Run("audit", "--verify")
		agent, users = w.Stdio(mcptest.Modern), w.Run("user", "list", "--json")
		expect.Equal(t,
			expect.Grid(agent.Query(
				"SELECT COUNT(*) FROM (SELECT n FROM t WHERE n > 0 GROUP BY n HAVING COUNT(*) <> 50) AS torn")), "0")
		for i, writer := range writers {
			if round == *kills-1 {
				checked[i] = 0
			}
			for ; checked[i] < len(acknowledged[i]); checked[i]++ {
				if n := acknowledged[i][checked[i]]; !writer.holds(n) {
					t.Fatalf("round %d lost change %d of writer %d", round, n, i)
				}
			}
		}
		expect.Equal(t, agent.Close(), nil)
	}
	for i := range writers {
		if len(acknowledged[i]) < *kills {
			t.Errorf("writer %d had only %d changes acknowledged", i, len(acknowledged[i]))
		}
	}
	t.Logf("%d kills; acknowledged: %d appends, %d documents, %d users, %d business actions", *kills,
		len(acknowledged[0]), len(acknowledged[1]), len(acknowledged[2]), len(acknowledged[3]))
}

func TestAFullDiskIsAClearRefusal(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	disk := filepath.Dir(w.Dir)
	if output, err := exec.Command("mount", "-t", "tmpfs", "-o",
		"size=8m", "tmpfs", disk).CombinedOutput(); err != nil {
		expect.Missing(t, fmt.Sprintf("the right to mount a small file system (%s)", output))
	}
	t.Cleanup(func() { _ = exec.Command("umount", "--lazy", disk).Run() })
	w.Import("t.csv", "n\n1\n")
	server := w.Serve()
	defer server.Stop()

	var rows strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&rows, "%d\n", i*7919)
	}
	large, filler := w.Write("t.csv", "n\n"+rows.String()), filepath.Join(disk, "filler")
	// With more and more room, the import fails at each of its steps in turn.
	for room := int64(0); ; room += 400 << 10 {
		_ = os.WriteFile(filler, make([]byte, 8<<20), 0o600) // as much as fits
		info, _ := os.Stat(filler)
		expect.Equal(t, os.Truncate(filler, max(info.Size()-room, 0)), nil)
		outcome := w.Try("import", "--json", large)
		expect.Equal(t, os.Remove(filler), nil)
		if outcome.Exit == 0 {
			expect.Equal(t, room > 0, true)
			break
		}
		expect.Contains(t, outcome.Stdout, string(engine.CodeDiskFull))
		if t.Failed() {
			return
		}
		expect.Equal(t, expect.Grid(w.Query("SELECT COUNT(*) FROM t")), "1")
	}
	expect.Equal(t, expect.Grid(w.Query("SELECT COUNT(*) FROM t")), "100000")
	w.Run("audit", "--verify")
}

func TestADamagedIndexIsBuiltAgain(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("policy.md", "# Returns\nRefunds take ten days.")
	for _, pattern := range []string{"state/index/*/*.zap", "state/index/*/*.bolt", "state/index/*.json"} {
		w.StopOwner(syscall.SIGTERM)
		files, _ := filepath.Glob(w.In(pattern))
		for _, file := range files {
			w.Write(file, strings.Repeat("damage", len(w.ReadFile(file))/6))
		}
		expect.Contains(t, w.Run("search", "refund"), "ten days")
	}
}

func TestShutdownLetsARunningCallFinish(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("t.csv", "n\n20\n22\n")
	server := w.Serve()
	address := strings.TrimPrefix(server.URL, "http://")
	connection := expect.Must(net.Dial("tcp", address))
	defer connection.Close()
	responses := bufio.NewReader(connection)
	read := func() string {
		res, err := http.ReadResponse(responses, nil)
		expect.OK(t, err)
		defer res.Body.Close()
		return fmt.Sprint(res.StatusCode, " ", string(expect.Must(io.ReadAll(res.Body))))
	}

	// The server asks for the body once the call has begun, and gets it only after it has stopped listening.
	body := mcptest.CallMessage("dfc_table", `{"action":"query","sql":"SELECT SUM(n) FROM t"}`)
	expect.Must(fmt.Fprintf(connection, "POST /mcp HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n"+
		"Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"+
		"Content-Length: %d\r\nExpect: 100-continue\r\n\r\n", address, w.Token("admin"), len(body)))
	expect.Equal(t, read(), "100 ")
	go server.Stop()
	expect.Eventually(t, "the server stops listening", func() bool {
		another, err := net.Dial("tcp", address)
		return err != nil || another.Close() != nil
	})
	expect.Must(io.WriteString(connection, body))
	expect.Contains(t, read(), "200 ", `"evidenceRows":[["42"]]`)
}
