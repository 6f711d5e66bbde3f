// Package flashtest drives the real flash binary from tests, as its users do.
package flashtest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// Binary returns the path of flash, built from this checkout, with the race detector if the test has it.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// build keeps one binary for all test packages: go build leaves it alone while it is current.
var build = sync.OnceValues(func() (string, error) {
	info, _ := debug.ReadBuildInfo()
	race := info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	dir := filepath.Join(os.TempDir(),
		fmt.Sprintf("flashtest-%d-%.6x-%t", os.Getuid(), sha256.Sum256([]byte(expect.Path("."))), race))
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := errors.Join(touchSources(), os.MkdirAll(dir, 0o700), lock.Lock()); err != nil {
		return "", err
	}
	defer lock.Close()

	path := filepath.Join(dir, "flash")
	cmd := exec.Command("go", "build", fmt.Sprintf("-race=%t", race), "-ldflags=-s -w", "-o", path, ".")
	cmd.Dir = expect.Path(".")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build flash: %w\n%s", err, output)
	}
	return path, nil
})

// touchSources looks at every folder, so that go test knows a cached result to depend on the files in it.
func touchSources() error {
	return filepath.WalkDir(expect.Path("."), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return err
	})
}
