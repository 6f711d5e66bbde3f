package sql

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the function page and the golden files")

func functionPage() string {
	page := "# Functions\n\nThese are all the functions that [SQL](sql.md) may call. " +
		"`go generate ./engine/rows/sql` writes this page from the function table.\n"
	var group string
	for _, fn := range Functions() {
		if fn.Group != group {
			group = fn.Group
			page += "\n## " + group + "\n\n| Call | Result | Meaning |\n|---|---|---|\n"
		}
		help := fn.Help
		if len(fn.Aliases) > 0 {
			help += " Also `" + strings.Join(fn.Aliases, "`, `") + "`."
		}
		page += fmt.Sprintf("| `%s` | %s | %s |\n", fn.Signature, fn.Returns, strings.ReplaceAll(help, "|", `\|`))
	}
	return page
}

func TestFunctionPageIsCurrent(t *testing.T) {
	const path = "../../../docs/functions.md"
	if *update {
		if err := os.WriteFile(path, []byte(functionPage()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(path); string(got) != functionPage() {
		t.Errorf("%s is out of date; run go generate ./engine/rows/sql", path)
	}
}

func TestEveryFunctionIsDescribedUnderItsOwnNames(t *testing.T) {
	if count := len(Functions()); count < 150 {
		t.Errorf("only %d functions", count)
	}
	for _, fn := range Functions() {
		if fn.Returns == "" || fn.Help == "" || fn.Doris == "" {
			t.Errorf("%s lacks a result type, help or its Doris spelling", fn.Name)
		}
		for _, name := range append([]string{fn.Name}, fn.Aliases...) {
			if functionsByName[name] != fn || !foreignFunctions[name].IsZero() {
				t.Errorf("%s is declared twice", name)
			}
		}
	}
}
