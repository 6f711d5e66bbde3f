package expect

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// A Case is one section of a file of cases:
//
//	-- its name --
//	the input
//	----
//	the output that is wanted
//
// What stands before the first section is a comment, and so is a line of an input that starts with "# ".
type Case struct{ Name, Input, Want string }

// Cases runs each case of the files that match pattern as a subtest, and compares what run gives with its Want.
// One case runs alone with -run 'TestName/file_stem/its_name'.
func Cases(t *testing.T, pattern string, run func(t *testing.T, c Case) string) {
	t.Helper()
	paths := Must(filepath.Glob(pattern))
	if len(paths) == 0 {
		t.Fatalf("no file of cases matches %s", pattern)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), func(t *testing.T) {
			for _, c := range ReadCases(t, path) {
				t.Run(c.Name, func(t *testing.T) {
					if got := strings.TrimSpace(run(t, c)); got != c.Want {
						t.Errorf("%s\n%s\ngot:\n%s\nwant:\n%s", path, c.Input, got, c.Want)
					}
				})
			}
		})
	}
}

// ReadCases reads one file of cases.
func ReadCases(t testing.TB, path string) []Case {
	t.Helper()
	var cases []Case
	for _, section := range Must(txtar.ParseFile(path)).Files {
		input, want, isWhole := strings.Cut("\n"+string(section.Data), "\n----\n")
		if !isWhole {
			t.Fatalf("%s: the case %q has no line of ----", path, section.Name)
		}
		lines := slices.DeleteFunc(strings.Split(input, "\n"), func(line string) bool {
			return strings.HasPrefix(line, "# ")
		})
		input = strings.TrimSpace(strings.Join(lines, "\n"))
		cases = append(cases, Case{Name: section.Name, Input: input, Want: strings.TrimSpace(want)})
	}
	if len(cases) == 0 {
		t.Fatalf("%s holds no case", path)
	}
	return cases
}
