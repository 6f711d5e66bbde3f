package operations

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

const smallDiskBytes = 8 << 20

// mountSmallDisk puts the workspace on a file system of its own, and returns that one's folder.
func mountSmallDisk(w *flashtest.Workspace) string {
	disk, size := filepath.Dir(w.Dir), fmt.Sprint("size=", smallDiskBytes)
	if output, err := exec.Command("mount", "-t", "tmpfs", "-o", size, "tmpfs", disk).CombinedOutput(); err != nil {
		expect.Missing(w.T, fmt.Sprintf("the right to mount a small file system (%s)", output))
	}
	w.T.Cleanup(func() { _ = exec.Command("umount", "--lazy", disk).Run() })
	return disk
}

func TestAFullDiskIsAClearRefusal(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	disk := mountSmallDisk(w)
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
		_ = os.WriteFile(filler, make([]byte, smallDiskBytes), 0o600) // as much as fits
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
	for _, pattern := range []string{"state/index/*.zap", "state/index/*.bolt"} {
		w.StopOwner(syscall.SIGTERM)
		files, _ := filepath.Glob(w.In(pattern))
		expect.Equal(t, len(files) > 0, true)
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
