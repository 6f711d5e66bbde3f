package expect

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// repository is found from the folder that a test starts in, since -trimpath hides where the source is.
var repository = func() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}()

// Path returns the absolute path of a file in the repository.
func Path(relative string) string {
	return filepath.Join(repository, relative)
}

// Missing skips a test that needs something absent, or fails it in CI, where everything is installed.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is missing", what)
	}
	t.Skipf("skipped: %s is missing", what) //nolint:forbidigo // the one place that may skip
}

// Program finds a program on PATH, or calls Missing.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// SharedData returns a path in the public evaluation data that lies beside the checkout, or calls Missing.
func SharedData(t testing.TB, relative string) string {
	t.Helper()
	path := Path(filepath.Join("..", "shared", "data", relative))
	if _, err := os.Stat(path); err != nil {
		Missing(t, "the evaluation data at "+path)
	}
	return path
}
