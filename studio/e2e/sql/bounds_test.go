package sql

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	dialect "github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

var (
	nestingSeed   = flag.Uint64("seed", 22, "seed of the nested queries")
	nestingRounds = flag.Int("rounds", 0, "further rounds of nested queries, in each of which every pattern is nested in itself")
)

const memoryLimit = 256 << 20

// ownBytes is what a process holds, less the files that it maps.
func ownBytes(pid string) int64 {
	var size, resident, shared int64
	pages, _ := os.ReadFile("/proc/" + pid + "/statm")
	_, _ = fmt.Sscan(string(pages), &size, &resident, &shared)
	return (resident - shared) * int64(os.Getpagesize())
}

// heldBy adds a process's workers to it.
func heldBy(pid string) (bytes int64) {
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			// Until a child has its own program, it shows its parent's memory.
			if name, _ := os.ReadFile("/proc/" + child + "/cmdline"); strings.HasPrefix(string(name), "flash: ") {
				bytes += heldBy(child)
			}
		}
	}
	return bytes + ownBytes(pid)
}

// A besieged is a server that one reader tries to take down, while another must be answered.
type besieged struct {
	t        *testing.T
	ask      func(token, query string) engine.Code
	ana, bob string
	pid      string
	// idleWorker is what a worker holds by itself, and peak the most that the server and its workers have held.
	idleWorker int64
	peak       atomic.Int64
}

func besiege(t *testing.T) *besieged {
	if _, err := os.Stat("/proc/self/statm"); err != nil {
		expect.Missing(t, "/proc, which memory is read from,")
	}
	w := flashtest.New(t)
	w.Env = append(w.Env, "GOGC=100") // and not what suits the compiler
	rows := "id,s,v,d\n"
	for i := range 5000 {
		rows += fmt.Sprintf("%d,word %[1]d,%[1]d.25,2026-01-%02d\n", i, 1+i%28)
	}
	w.Import("t.csv", rows)
	w.Import("notes.csv", "body\n"+strings.Repeat("long", 10_000)+"\n")
	w.Run("user", "add", "ana")
	w.Run("allow", "ana", "--ontology", "default", "--table", "notes")
	w.Run("allow", "ana", "--ontology", "default", "--table", "t", "--rows", "id > 0")
	w.StopOwner(syscall.SIGTERM)
	w.Write(w.In("flash.toml"), "[query]\nmemory_limit = '256 MiB'\nspill_limit = '256 MiB'\ntimeout = '3s'\ncache_size = '0'")
	server := w.Serve()
	s := &besieged{t: t, pid: fmt.Sprint(server.PID), ana: w.Token("ana"), bob: w.Token("admin")}
	agents := map[string]*mcptest.Agent{}
	for _, token := range []string{s.ana, s.bob} {
		agents[token] = server.Agent(mcptest.Modern, "/mcp", token)
	}
	s.ask = func(token, query string) engine.Code {
		text, _ := agents[token].Try("dfc_table", mcptest.Args{"action": "query", "sql": query})
		return expect.Decode[engine.Error](t, text).Code
	}
	expect.Eventually(t, "a worker has run", func() bool { return s.ask(s.ana, "SELECT MEDIAN(id) FROM t") == "" })
	s.idleWorker = heldBy(s.pid) - ownBytes(s.pid)
	var watching sync.WaitGroup
	t.Cleanup(watching.Wait)
	watching.Go(func() {
		for ; t.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
			s.peak.Store(max(s.peak.Load(), heldBy(s.pid)))
			if s.peak.Load() > 12*memoryLimit { // spares the machine
				_ = syscall.Kill(server.PID, syscall.SIGKILL)
			}
		}
	})
	return s
}

// try runs a query, and another user's beside it. It returns how the query ended, and the memory that it added.
func (s *besieged) try(query string) (code engine.Code, bytes int64) {
	var running sync.WaitGroup
	before := ownBytes(s.pid) + s.idleWorker
	s.peak.Store(0)
	running.Go(func() { code = s.ask(s.ana, query) })
	other := s.ask(s.bob, "SELECT 1")
	running.Wait()
	bytes = max(s.peak.Load()-before, 0)
	if other != "" || code == engine.CodeInternal || bytes > memoryLimit*3/2 {
		s.t.Errorf("%.600s\nended with %q, took %d MiB, and the other user got %q", query, code, bytes>>20, other)
	}
	return code, bytes
}

func TestNoQueryTakesTheServerDown(t *testing.T) {
	t.Parallel()
	s := besiege(t)
	const long = "REPEAT(CONCAT('a ', id % 9, ' '), 16000)"
	for _, query := range []string{
		"SELECT MAX(INITCAP(" + long + ")) FROM t",
		"SELECT MAX(REGEXP_COUNT(" + long + ", '.')) FROM t",
		"SELECT " + strings.Repeat("body, ", 400) + "id FROM notes, t",
		"SELECT LENGTH(GROUP_CONCAT(a.s)) FROM t a, t b, t c",
		"SELECT MAX(x) FROM (SELECT DISTINCT a.id * 100000000 + b.id * 10000 + c.id AS x FROM t a, t b, t c) q",
	} {
		if code, _ := s.try(query); code != engine.CodeQueryMemory && code != engine.CodeQueryTimeout {
			t.Errorf("%s ended with %q", query, code)
		}
	}

	random, answered := rand.New(rand.NewPCG(*nestingSeed, 1)), 0
	patterns := nestingPatterns(t, random)
	queries := mixedNestings(random, patterns, 8)
	for range *nestingRounds {
		patterns = nestingPatterns(t, random)
		queries = append(append(queries, mixedNestings(random, patterns, 1)...), mixedNestings(random, patterns, 3)...)
	}
	for _, query := range queries {
		started := time.Now()
		code, bytes := s.try(query)
		if code == "" {
			answered++
		}
		if *nestingRounds > 0 {
			t.Logf("%5d ms %4d MiB %s %.200s", time.Since(started).Milliseconds(), bytes>>20, code, query)
		}
	}
	t.Logf("%d of %d nested queries were answered", answered, len(queries))
	expect.Equal(t, answered > 0, true)
}

// constructs have an @ where the last expression goes. None repeats it: multiplying is left to the engine.
var constructs = strings.Split(`CAST(@ AS BIGINT) + id; v - CAST(@ AS DOUBLE); v * CAST(@ AS INT); v / CAST(@ AS DECIMAL(9,2));
	CAST(@ AS DECIMAL(38,9)) / v; id % CAST(@ AS INT); id DIV CAST(@ AS INT); - CAST(@ AS DOUBLE); CAST(@ AS CHAR);
	CAST(CAST(@ AS CHAR) AS DATETIME(3)); d + INTERVAL CAST(@ AS INT) DAY; NOT @ IS NULL; (@ IS NULL) IS TRUE;
	(@ IS NULL OR id = 1) AND v > 1; @ IS NULL XOR id = 1; CAST(@ AS CHAR) <=> s; CAST(@ AS CHAR) BETWEEN 'a' AND s;
	s NOT BETWEEN CAST(@ AS CHAR) AND 'z'; CAST(@ AS CHAR) IN ('1', '2', '3'); CAST(@ AS CHAR) IN (s, UPPER(s), 'a');
	(id, CAST(@ AS CHAR)) IN ((1, s), (2, 'a')); CAST(@ AS CHAR) LIKE s; CAST(@ AS CHAR) REGEXP '(a*)*b';
	CASE CAST(@ AS CHAR) WHEN '1' THEN 1 WHEN '2' THEN 2 WHEN s THEN 3 END; CASE WHEN @ IS NULL THEN s ELSE 'a' END;
	(SELECT @); (SELECT MAX(@) FROM t); EXISTS (SELECT 1 FROM t WHERE @ IS NULL); CAST(@ AS CHAR) IN (SELECT s FROM t);
	s > ALL (SELECT CAST(@ AS CHAR) FROM t); (SELECT COUNT(*) FROM (SELECT @ AS x FROM t UNION SELECT NULL) q);
	(WITH w AS (SELECT @ AS x FROM t) SELECT COUNT(*) FROM w a JOIN w b ON a.x = b.x);
	(WITH w AS (SELECT CAST(@ AS CHAR) AS x FROM t) SELECT MIN(CONCAT(x, x)) FROM w WHERE x > 'a' OR x < 'b');
	(SELECT COUNT(*) FROM (SELECT id FROM t GROUP BY CUBE (id, s, v, d) HAVING @ IS NULL) q)`, ";")

// nestingPatterns returns the constructs and, for every function, a call that the resolver accepts.
func nestingPatterns(t *testing.T, random *rand.Rand) []string {
	view := &access.View{Tables: []access.Table{{Name: "t"}}}
	for name, typ := range map[string]string{"id": "BIGINT", "s": "VARCHAR", "v": "DECIMAL(9,2)", "d": "DATE"} {
		view.Tables[0].Columns = append(view.Tables[0].Columns, access.Column{Column: store.Column{Name: name, Type: typ}})
	}
	holes := []string{"CAST(@ AS CHAR)", "CAST(@ AS BIGINT)", "CAST(@ AS DECIMAL(18,2))", "CAST(CAST(@ AS CHAR) AS DATE)"}
	others := strings.Split(`s;id;v;d;2;16000;0.5;'a';'.';'day';'%Y %M';'UTC';'MONDAY';TRUE;DAY;INTERVAL id DAY`, ";")
	frames := []string{"%s", "(SELECT %s FROM t)", "(SELECT MAX(x) FROM (SELECT %s OVER (ORDER BY id) AS x FROM t) q)"}
	patterns := engine.Map(constructs, strings.TrimSpace)
	for _, fn := range dialect.Functions() {
		frame := frames[map[string]int{"Aggregate": 1 + random.IntN(2), "Window": 2}[fn.Group]]
		if fn.Name == "GROUPING" {
			patterns = append(patterns, "(SELECT MAX(g) FROM (SELECT GROUPING(x) g FROM (SELECT @ x FROM t) a GROUP BY CUBE (x)) b)")
			continue
		}
		for tries := 0; ; tries++ {
			args := make([]string, random.IntN(5))
			for i := range args {
				args[i] = others[random.IntN(len(others))]
			}
			// A function that takes no expression stands beside one.
			pattern := fmt.Sprintf("CONCAT(@, "+frame+")", fn.Name+"("+strings.Join(args, ", ")+")")
			if len(args) > 0 && tries < 2000 {
				args[random.IntN(len(args))] = holes[random.IntN(len(holes))]
				pattern = fmt.Sprintf(frame, fn.Name+"("+strings.Join(args, ", ")+")")
			}
			query, err := dialect.Parse("SELECT " + strings.ReplaceAll(pattern, "@", "id") + " FROM t")
			if err == nil && expect.Failure(dialect.Resolve(query, view, time.Now())) == nil {
				patterns = append(patterns, pattern)
				break
			}
			if tries == 50_000 {
				t.Fatalf("no call of %s was found", fn.Name)
			}
		}
	}
	return patterns
}

// mixedNestings uses each pattern once, so many to a query, and nests them in turn to a random depth.
func mixedNestings(random *rand.Rand, patterns []string, toAQuery int) (queries []string) {
	random.Shuffle(len(patterns), func(i, j int) { patterns[i], patterns[j] = patterns[j], patterns[i] })
	for first := 0; first < len(patterns); first += toAQuery {
		own, expr := patterns[first:min(first+toAQuery, len(patterns))], "id"
		for level := range len(own) + random.IntN(28) {
			expr = strings.ReplaceAll(own[level%len(own)], "@", "("+expr+")")
		}
		places := []string{"SELECT MAX(x) FROM (SELECT @ AS x FROM t) q", "SELECT COUNT(*) FROM t WHERE (@) IS NULL"}
		queries = append(queries, strings.ReplaceAll(places[random.IntN(2)], "@", expr))
	}
	return queries
}
