package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/otflash/flash/studio/daemon"
)

func TestImportsRunUpwardOnly(t *testing.T) {
	const module = "github.com/otflash/flash"
	layer := func(path string) int {
		return slices.Index([]string{"store", "index", "engine", "mcp", "studio", ""},
			strings.Split(strings.TrimPrefix(path, module)+"/", "/")[1])
	}
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		if layer(paths[0]) < 0 {
			t.Errorf("%s is outside the layout", paths[0])
		}
		for _, imported := range paths[1:] {
			upward := strings.HasPrefix(imported, module) && layer(imported) > layer(paths[0])
			ownChild := paths[0] == module+"/engine" && strings.HasPrefix(imported, module+"/engine/")
			cgo := (imported == "C" || strings.Contains(imported, "duckdb-go")) &&
				paths[0] != module+"/engine/rows/duckdb"
			if upward || ownChild || cgo {
				t.Errorf("%s must not import %s", paths[0], imported)
			}
		}
	}
}

func TestFlashTOMLShowsTheDefaults(t *testing.T) {
	dir := t.TempDir()
	uncommented := regexp.MustCompile(`(?m)^#(\w)`).ReplaceAll(settings, []byte("$1"))
	if err := os.WriteFile(filepath.Join(dir, daemon.SettingsFile), uncommented, 0o600); err != nil {
		t.Fatal(err)
	}
	loaded, err := daemon.LoadSettings(dir)
	if diff := cmp.Diff(daemon.DefaultSettings(), loaded); err != nil || diff != "" {
		t.Error(err, diff)
	}
}
