package catalog

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// failWrites makes the writes that fails picks fail, until the test ends.
func failWrites(t *testing.T, fails func(name string) bool) {
	realWrite := writeFile
	t.Cleanup(func() { writeFile = realWrite })
	writeFile = func(path string, data []byte) error {
		if fails(filepath.Base(path)) {
			return errors.New("the disk failed")
		}
		return realWrite(path, data)
	}
}

func onDisk(root, stem string) string {
	data, _ := readBytes(root, stem)
	return string(data)
}

func applyToThreeFiles(root string, base Snapshot) error {
	next := withSource(base.Catalog, "more", "")
	next.Metrics.Metrics = []Metric{{ID: "m", Source: "more", Expression: "COUNT(*)"}}
	_, err := Apply(root, base.Hash, next, valid)
	return err
}

func TestAFileThatCannotBeWrittenLeavesEveryOriginalByte(t *testing.T) {
	var stuck string
	failWrites(t, func(name string) bool { return name == stuck+".yaml" })
	for _, stuck = range []string{"metrics", "ontologies", "pipelines"} {
		root, base := handWrittenWorkspace(t)
		const marked = "\ufeffversion: 1\n"
		_ = os.WriteFile(filepath.Join(root, relativePath("metrics")), []byte(marked), 0o644)
		err := applyToThreeFiles(root, base)
		if failure, isNamed := errors.AsType[*WriteError](err); !isNamed || failure.File != relativePath(stuck) {
			t.Fatalf("%s: got %v", stuck, err)
		}
		_, err = os.Stat(filepath.Join(root, journalPath))
		if onDisk(root, "metrics") != marked || onDisk(root, "pipelines") != handWritten ||
			onDisk(root, "ontologies") != "" || err == nil {
			t.Errorf("%s: the files changed, or the journal is left", stuck)
		}
	}
}

// crashed returns a workspace whose apply has written its metrics and its ontologies, and not its pipelines.
func crashed(t *testing.T) string {
	root, base := handWrittenWorkspace(t)
	writes, isDown := 0, true
	failWrites(t, func(string) bool { writes++; return isDown && writes > 3 })
	if applyToThreeFiles(root, base) == nil || !strings.Contains(onDisk(root, "metrics"), "COUNT") {
		t.Fatal("it did not stop half way")
	}
	isDown = false
	return root
}

func TestARecoveryKeepsWhatWasEditedSince(t *testing.T) {
	const edited = "version: 1 # by hand\n"
	for stem, other := range map[string]string{"metrics": "pipelines", "pipelines": "metrics"} {
		root := crashed(t)
		_ = os.WriteFile(filepath.Join(root, relativePath(stem)), []byte(edited), 0o644)
		if err := Recover(root); err != nil || onDisk(root, stem) != edited {
			t.Errorf("%s is %q: %v", stem, onDisk(root, stem), err)
		}
		if strings.Contains(onDisk(root, other), "more") {
			t.Errorf("%s was not restored", other)
		}
	}
}

func TestADamagedJournalRestoresNothingAndOneOfFormatOneStillDoes(t *testing.T) {
	root := crashed(t)
	path := filepath.Join(root, journalPath)
	whole, _ := os.ReadFile(path)
	_ = os.WriteFile(path, []byte(strings.Replace(string(whole), `"before":"d`, `"before":"e`, 1)), 0o600)
	if err := Recover(root); !errors.Is(err, ErrJournalDamaged) || !strings.Contains(onDisk(root, "metrics"), "COUNT") {
		t.Errorf("got %v", err)
	}
	_ = os.WriteFile(path, []byte(`{"metrics":"dmVyc2lvbjogMQo=","ontologies":null}`), 0o600)
	if err := Recover(root); err != nil || onDisk(root, "metrics")+onDisk(root, "ontologies") != "version: 1\n" {
		t.Errorf("got %v", err)
	}
}

func TestRecoveryDeletesAFileThatWasHalfWritten(t *testing.T) {
	root := crashed(t)
	left := filepath.Join(root, "catalog/.pipelines.yaml4711")
	if err := errors.Join(os.WriteFile(left, nil, 0o644), Recover(root)); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(left); err == nil {
		t.Error("it is still there")
	}
}
