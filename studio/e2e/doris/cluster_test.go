package doris

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	driver "github.com/duckdb/duckdb-go/v2"

	"github.com/otflash/flash/engine/rows/duckdb"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// A cluster stands in for Doris: MariaDB holds the rows and runs the queries, and two loopback servers speak Stream Load.
type cluster struct {
	*mariaDB
	frontends     [2]*frontend
	door, backend *httptest.Server
	bench         *duckdb.Workbench
	dir           string

	traces, labels sync.Map
	kills, loads   atomic.Int32
	granted        atomic.Pointer[string]
	// instead runs in place of the next query.
	instead atomic.Pointer[string]
	// redirect replaces the backend's address.
	redirect atomic.Pointer[string]
	// mishaps befall the next loads, one each.
	mishaps chan string
}

func startCluster(t *testing.T) *cluster {
	c := &cluster{mariaDB: startMariaDB(t), dir: t.TempDir(), mishaps: make(chan string, 16)}
	c.granted.Store(new("Select_priv,Load_priv,Alter_priv,Create_priv,Drop_priv"))
	c.bench = must(duckdb.OpenWorkbench(duckdb.Options{TempDir: c.dir, MemoryBytes: 256 << 20, TimeZone: "UTC"}))
	c.frontends = [2]*frontend{c.startFrontend(t), c.startFrontend(t)}
	c.backend = httptest.NewServer(http.HandlerFunc(c.load))
	c.door = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		expect.Equal(t, r.Header.Get("Expect"), "100-continue")
		to := url.URL{Scheme: "http", User: url.UserPassword("flash", password), Host: c.backend.Listener.Addr().String(), Path: r.URL.Path}
		if other := c.redirect.Load(); other != nil {
			to.Host = *other
		}
		http.Redirect(w, r, to.String(), http.StatusTemporaryRedirect)
	}))
	t.Cleanup(func() {
		c.door.Close()
		c.backend.Close()
		_ = c.bench.Close()
	})
	return c
}

// point makes the cluster known to a workspace, with more lines for flash.toml.
func (c *cluster) point(w *flashtest.Workspace, backend string, more ...string) {
	w.StopOwner(syscall.SIGTERM)
	_, port, _ := net.SplitHostPort(c.door.Listener.Addr().String())
	w.Env = append(w.Env, "DORIS_PASSWORD="+password)
	w.Write(w.In("flash.toml"), fmt.Sprintf("%s\n[engine]\nbackend = %q\n[doris]\nfrontends = [%q, %q]\nhttp_port = %s\npassword_env = \"DORIS_PASSWORD\"\nconnect_timeout = \"30s\"\npart_size = \"64 KiB\"\n",
		strings.Join(more, "\n"), backend, c.frontends[0].address, c.frontends[1].address, port))
}

func (c *cluster) workspace(t *testing.T, more ...string) *flashtest.Workspace {
	w := flashtest.New(t)
	c.point(w, "doris", more...)
	w.Run("init")
	return w
}

func (c *cluster) tables() int {
	return c.number("SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = 'flash'")
}

func (c *cluster) load(w http.ResponseWriter, r *http.Request) {
	user, given, _ := r.BasicAuth()
	expect.Equal(c.t, []string{r.Method, user, given, r.Header.Get("format"), r.Header.Get("strict_mode"), r.Header.Get("timezone")}, []string{"PUT", "flash", password, "parquet", "true", "UTC"})
	c.loads.Add(1)
	var mishap string
	select {
	case mishap = <-c.mishaps:
	default:
	}
	answer := func(fields flashtest.Args) { _ = json.NewEncoder(w).Encode(fields) }
	switch mishap {
	case "lost midway":
		_, _ = io.CopyN(io.Discard, r.Body, 10)
		panic(http.ErrAbortHandler)
	case "401":
		w.WriteHeader(http.StatusUnauthorized)
		return
	case "503":
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	body := must(io.ReadAll(r.Body))
	switch _, known := c.labels.Load(r.Header.Get("label")); {
	case mishap == "running":
		answer(flashtest.Args{"Status": "Label Already Exists", "ExistingJobStatus": "RUNNING"})
	case mishap == "fail":
		answer(flashtest.Args{"Status": "Fail", "Message": "too many filtered rows"})
	case known:
		answer(flashtest.Args{"Status": "Label Already Exists", "ExistingJobStatus": "FINISHED"})
	case mishap == "short":
		answer(flashtest.Args{"Status": "Success", "NumberLoadedRows": 1})
	case mishap == "publish timeout":
		answer(flashtest.Args{"Status": "Publish Timeout"})
		go c.insert(r, body)
	default:
		rows := c.insert(r, body)
		switch mishap {
		case "twice":
			c.insert(r, body)
		case "lost after":
			panic(http.ErrAbortHandler)
		}
		answer(flashtest.Args{"Status": "Success", "NumberLoadedRows": rows})
	}
}

func (c *cluster) insert(r *http.Request, parquet []byte) int {
	label, table := r.Header.Get("label"), strings.Split(r.URL.Path, "/")[3]
	path := filepath.Join(c.dir, label)
	if err := os.WriteFile(path, parquet, 0o600); err != nil {
		panic(err)
	}
	rows := must(c.bench.Rows(c.t.Context(), "FROM "+sql.DuckParquet(path)))
	var values []any
	for _, row := range rows {
		for _, value := range row {
			if decimal, is := value.(driver.Decimal); is {
				value = decimal.String()
			}
			values = append(values, value)
		}
	}
	tuple := ",(" + strings.Repeat(",?", len(rows[0]))[1:] + ")"
	c.labels.Store(label, true)
	c.do("INSERT INTO flash."+table+" VALUES "+strings.Repeat(tuple, len(rows))[1:], values...)
	return len(rows)
}
