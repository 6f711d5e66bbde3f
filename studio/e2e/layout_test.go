package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func TestImportsRunUpwardOnly(t *testing.T) {
	t.Parallel()
	const module = "github.com/otflash/flash"
	layer := func(path string) int {
		return slices.Index([]string{"store", "index", "engine", "mcp", "studio", ""},
			strings.Split(strings.TrimPrefix(path, module)+"/", "/")[1])
	}
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir = expect.Path(".")
	listing, err := list.Output()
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
