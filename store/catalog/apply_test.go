package catalog

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
)

const handWritten = `# The shop's tables.
version: 1
sources:
  # Exported nightly.
  - id: sales   # do not rename
    ontology: shop
    reader: {kind: csv, files: data/sales*.csv}
# The end.
`

func valid(*Catalog) []Issue { return nil }

func handWrittenWorkspace(t *testing.T) (string, Snapshot) {
	root := t.TempDir()
	_ = os.Mkdir(filepath.Join(root, "catalog"), 0o755)
	for stem, text := range map[string]string{
		"pipelines": handWritten, "processors": "version: 1\n", "metrics": "version: 1\n",
		"dashboards": "version: 1\n",
	} {
		if err := os.WriteFile(filepath.Join(root, relativePath(stem)), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root, loaded(t, root)
}

func loaded(t *testing.T, root string) Snapshot {
	t.Helper()
	snapshot, err := Load(root)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func withSource(c Catalog, id, description string) Catalog {
	c.Ontologies.Ontologies = append(slices.Clone(c.Ontologies.Ontologies), Ontology{ID: id})
	c.Pipelines.Sources = append(slices.Clone(c.Pipelines.Sources), Source{
		ID:          id,
		Ontology:    id,
		Description: description,
		Reader:      Reader{Kind: "csv", Files: Patterns{"data/x.csv"}},
	})
	return c
}

func TestAFailureOrCrashAtAnyWriteLeavesTheOldBytes(t *testing.T) {
	defer func(original func(string, []byte) error) { writeFile = original }(writeFile)
	realWrite := writeFile
	for _, crash := range []bool{false, true} {
		for failAt := 1; ; failAt++ {
			root, base := handWrittenWorkspace(t)
			writes := 0
			writeFile = func(path string, data []byte) error {
				// After a crash nothing more is written, the rollback included.
				writes++
				if writes == failAt || crash && writes > failAt {
					return errors.New("the disk failed")
				}
				return realWrite(path, data)
			}
			_, err := Apply(root, base.Hash, withSource(base.Catalog, "more", ""), valid)
			writeFile = realWrite
			if err == nil {
				if failAt != 4 {
					t.Errorf("want a journal and two files written, got %d writes", failAt-1)
				}
				break
			}
			if crash {
				if err := Recover(root); err != nil {
					t.Fatal(err)
				}
			}
			if loaded(t, root).Hash != base.Hash {
				t.Errorf("write %d, crash %t: the catalog changed", failAt, crash)
			}
		}
	}
}

func TestAByteOrderMarkIsReadAndWhatWouldBeMisreadIsRefused(t *testing.T) {
	root, plain := handWrittenWorkspace(t)
	path := filepath.Join(root, relativePath("pipelines"))
	_ = os.WriteFile(path, []byte("\ufeff"+handWritten), 0o644)
	if !reflect.DeepEqual(loaded(t, root), plain) {
		t.Error("a byte order mark changes the catalog")
	}
	for line, want := range map[string]string{
		"# \xbc\xd7": ":4, catalog/not_utf8", "expression: ! void": ":4, catalog/dropped_tag",
	} {
		_ = os.WriteFile(path, []byte(strings.Replace(handWritten, "# Exported nightly.", line, 1)), 0o644)
		if _, err := Load(root); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestAProposalIsNotAppliedOverALaterChange(t *testing.T) {
	root, base := handWrittenWorkspace(t)
	var results []error
	for _, id := range []string{"first", "second"} {
		proposed, err := base.Propose(withSource(base.Catalog, id, ""))
		results = append(results, errors.Join(err, base.ApplyProposed(root, proposed, valid)))
	}
	if results[0] != nil || !errors.Is(results[1], ErrChanged) || new(loaded(t, root)).Source("first") == nil {
		t.Fatalf("got %v", results)
	}
}

func TestOfConcurrentAppliesOneWins(t *testing.T) {
	root, base := handWrittenWorkspace(t)
	results := make([]error, 8)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() {
			_, results[i] = Apply(root, base.Hash, withSource(base.Catalog, fmt.Sprint("s", i), ""), valid)
		})
	}
	group.Wait()
	winners := slices.DeleteFunc(results, func(err error) bool { return errors.Is(err, ErrChanged) })
	if len(winners) != 1 || winners[0] != nil || len(loaded(t, root).Pipelines.Sources) != 2 {
		t.Fatalf("got %v", winners)
	}
}

func TestAnyEditKeepsCommentsAndReadsBackAsMeant(t *testing.T) {
	texts := []string{
		"plain", "a: b", "# no comment", "two\nlines", "true", "007", "- x", `"q"`, "销售", " padded ", "{a}", "~",
		"1e3", "tab\there", "? x", "end\n",
	}
	random := rand.New(rand.NewPCG(1, 2))
	_, snapshot := handWrittenWorkspace(t)
	for step := range 80 {
		next := snapshot.Catalog
		text := texts[random.IntN(len(texts))]
		next.Pipelines.Sources = slices.Clone(next.Pipelines.Sources)
		switch at := random.IntN(len(next.Pipelines.Sources)); {
		case random.IntN(3) == 0:
			next = withSource(next, fmt.Sprint("s", step), text)
		case at > 0 && random.IntN(2) == 0:
			next.Pipelines.Sources = slices.Delete(next.Pipelines.Sources, at, at+1)
		default:
			next.Pipelines.Sources[at].Columns = map[string]ColumnNote{text: {Description: text}}
		}
		var err error
		snapshot, err = snapshot.Propose(next)
		if err != nil {
			t.Fatalf("step %d, %q: %v", step, text, err)
		}
		written := string(snapshot.texts["pipelines"])
		if !reflect.DeepEqual(snapshot.Pipelines, next.Pipelines) {
			t.Fatalf("step %d, %q reads back differently:\n%s", step, text, written)
		}
		for _, comment := range []string{
			"# The shop's tables.", "# Exported nightly.", "# do not rename", "# The end.",
		} {
			if !strings.Contains(written, comment) {
				t.Fatalf("step %d lost %q:\n%s", step, comment, written)
			}
		}
	}
}
