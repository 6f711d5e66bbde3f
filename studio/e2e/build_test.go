package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func TestAClientOfAnotherBuildIsToldWhatToDo(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Run("init")
	w.Serve()
	// The linker's id for the program is the one part that can differ without breaking it.
	program := []byte(w.ReadFile(flashtest.Binary(t)))
	marker := "Go\x00\x00"
	at := strings.Index(string(program[:8<<10]), marker)
	if at < 0 {
		expect.Missing(t, "a binary in ELF format")
	}
	program[at+len(marker)] ^= 1
	other := w.Command("status")
	other.Path = w.Outside + "/flash"
	expect.Equal(t, os.WriteFile(other.Path, program, 0o755), nil)
	var output []byte
	// A process forked by a parallel test may still hold the new file open for writing.
	expect.Eventually(t, "the copy runs", func() bool {
		again := w.Command("status")
		again.Path = other.Path
		output, _ = again.CombinedOutput()
		return again.ProcessState != nil
	})
	expect.Contains(t, string(output), "another build")
}
