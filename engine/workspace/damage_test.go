package workspace_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/engine/workspace/backup"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

const passage = "Refunds take ten days."

func numbers(from, to int) string {
	text := "k,n\n"
	for n := from; n <= to; n++ {
		text += fmt.Sprintf("k%d,%d\n", n%2, n)
	}
	return text
}

func appendTo(w *enginetest.Workspace, name, content string) error {
	request := ingest.ImportRequest{Paths: []string{w.Write(name, content)}, Name: "t", Append: true}
	return expect.Failure(w.TryImport(request))
}

// stocked has every kind of stored file: parts, rollups, their shares, a replaced version with the file that it was
// read from, and an index. Its table t has the numbers from 1 to 200.
func stocked(t *testing.T) *enginetest.Workspace {
	w := enginetest.Open(t, func(o *workspace.Options) { o.Query.CacheBytes = 0 })
	w.Import("t.csv", numbers(1, 100))
	w.Import("u.csv", "n\n1\n")
	w.Import("u.csv", "n\n2\n")
	w.Declare(map[string]string{
		"processors": "processors: [{id: p, source: t, group_by: [k], states: {total: {type: sum, column: n}}}]",
		"metrics":    "metrics: [{id: total, processor: p, expression: total}]",
	})
	expect.OK(t, appendTo(w, "more.csv", numbers(101, 200)))
	w.Import("policy.md", "# Returns\n"+passage)
	w.Import("other.md", "# Hours\nWe open at nine.")
	return w
}

// ask returns how many questions were refused, and fails the test on a wrong answer or an error without a name.
func ask(w *enginetest.Workspace, sum string) (refused int) {
	t := w.T
	t.Helper()
	judge := func(got, want string, err error) {
		t.Helper()
		if err == nil {
			expect.Equal(t, got, want)
			return
		}
		refused++
		expectNamed(t, err)
	}
	result, err := w.TryQuery(w.Admin, "SELECT SUM(n) FROM t")
	judge(expect.Grid(result), sum, err)
	result, err = w.Metrics.Query(t.Context(), w.Admin, enginetest.Only, metric.Request{Metrics: []string{"total"}})
	judge(expect.Grid(result), sum, err)
	var exported bytes.Buffer
	_, err = w.Query.Export(t.Context(), w.Admin, query.Request{SQL: "SELECT n FROM u"}, query.CSV, &exported)
	judge(strings.TrimPrefix(exported.String(), "\ufeff"), "n\n2\n", err)
	found, err := w.Knowledge.Search(t.Context(), w.Admin, enginetest.Only, knowledge.SearchRequest{Query: "refunds"})
	previews := engine.Map(found.Hits, func(hit knowledge.Hit) bool { return strings.Contains(hit.Preview, passage) })
	judge(fmt.Sprint(previews), "[true]", err)
	return refused
}

func expectNamed(t testing.TB, err error) {
	t.Helper()
	known := message.Candid(err)
	if known.Code != engine.CodeTableDamaged && known.Code != engine.CodeWorkspaceDamaged || known.Remediation == "" {
		t.Errorf("got %s: %v", known.Code, err)
	}
}

// stateOf returns the content of each file in state/, by its path in the workspace.
func stateOf(root string) map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(root), store.StateDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(filepath.Join(root, path))
			files[path] = string(content)
		}
		return nil
	})
	return files
}

// damages return a file's new content, or nil to remove it.
var damages = map[string]func(*rand.Rand, []byte) []byte{
	"removed": func(*rand.Rand, []byte) []byte { return nil },
	"emptied": func(*rand.Rand, []byte) []byte { return []byte{} },
	"cut":     func(r *rand.Rand, whole []byte) []byte { return whole[:r.IntN(len(whole)/2+1)] },
	"zeroed":  func(_ *rand.Rand, whole []byte) []byte { return make([]byte, len(whole)) },
	"flipped": func(r *rand.Rand, whole []byte) []byte {
		for range 1 + len(whole)/8192 {
			whole[r.IntN(len(whole))] ^= 1 << r.IntN(8)
		}
		return whole
	},
}

func harm(w *enginetest.Workspace, file string, random *rand.Rand, damage string) {
	if content := damages[damage](random, expect.Must(os.ReadFile(w.In(file)))); content == nil {
		expect.OK(w.T, os.Remove(w.In(file)))
	} else {
		w.Write(w.In(file), string(content))
	}
}

func TestEachKindOfDamageToEachFileGivesTheRightAnswerOrANamedError(t *testing.T) {
	t.Parallel()
	for i, damage := range slices.Sorted(maps.Keys(damages)) {
		t.Run(damage, func(t *testing.T) {
			t.Parallel()
			w, random := stocked(t), rand.New(rand.NewPCG(uint64(i), 22))
			expect.OK(t, w.Close())
			whole, refusals := stateOf(w.Root), 0
			for _, file := range slices.Sorted(maps.Keys(whole)) {
				if whole[file] == "" {
					continue // a lock
				}
				t.Log(file)
				expect.OK(t, os.RemoveAll(w.In(store.StateDir)))
				for path, content := range whole {
					w.Write(w.In(path), content)
				}
				harm(w, file, random, damage)
				refusals += survive(w, file == store.StateFile)
			}
			expect.Equal(t, refusals >= 4, true)
		})
	}
}

// survive opens a damaged workspace, asks, repairs, asks again, and closes it.
func survive(w *enginetest.Workspace, mayBeBeyondRepair bool) (refusals int) {
	before := stateOf(w.Root)
	opened, err := workspace.Open(w.Root, workspace.DefaultOptions())
	if err != nil {
		expectNamed(w.T, err)
		expect.Equal(w.T, mayBeBeyondRepair && maps.Equal(stateOf(w.Root), before), true)
		return 1
	}
	w.Workspace = opened
	defer func() { expect.OK(w.T, w.Close()) }()
	refusals = ask(w, "20100")
	checkup := expect.Must(w.Repair(w.T.Context(), engine.Silent))
	expect.Equal(w.T, refusals == 0 || len(checkup.Findings) > 0, true)
	if checkup.OK || !mayBeBeyondRepair {
		expect.Equal(w.T, checkup.OK, true)
		expect.Equal(w.T, ask(w, "20100"), 0)
	}
	return refusals
}

func TestDamageUnderARunningWorkspaceIsFoundAndNeverBuiltOn(t *testing.T) {
	t.Parallel()
	for i, damage := range slices.Sorted(maps.Keys(damages)) {
		t.Run(damage, func(t *testing.T) {
			t.Parallel()
			w, random := stocked(t), rand.New(rand.NewPCG(uint64(i), 23))
			w.Restart()
			expect.Equal(t, ask(w, "20100"), 0)
			for file := range stateOf(w.Root) {
				if strings.HasPrefix(file, store.TablesDir) {
					harm(w, file, random, damage)
				}
			}
			expect.OK(t, os.Rename(w.In(store.IndexDir), filepath.Join(w.Outside, "index")))
			expect.Equal(t, ask(w, "20100"), 3)
			expect.Equal(t, expect.Must(w.Ingest.Status())[0].Freshness, ingest.Damaged)
			file := filepath.Join(w.Outside, "backup.tar.gz")
			expectNamed(t, expect.Failure(backup.Write(t.Context(), w.Core, file, engine.Silent)))
			undone := expect.Failure(w.Ingest.Undo(t.Context(), ingest.TableRequest{Name: "u"}, engine.Silent))
			expect.Refused(t, engine.CodeInvalidArgument, undone)

			expect.OK(t, appendTo(w, "last.csv", numbers(201, 201)))
			expect.Equal(t, ask(w, "20301"), 1)
			w.Run()
			expect.Equal(t, ask(w, "20301"), 0)
			saved := expect.Must(backup.Write(t.Context(), w.Core, file, engine.Silent))
			expect.Equal(t, len(saved.Notes) > 0, true)
			expect.Equal(t, expect.Must(w.Check(t.Context(), engine.Silent)).Findings[0].Kind, workspace.DamagedHistory)
			expect.Equal(t, expect.Must(w.Repair(t.Context(), engine.Silent)).OK, true)
		})
	}
}

func TestAnAlteredPassageIsNeverQuotedAndIsReadAgainFromItsFile(t *testing.T) {
	t.Parallel()
	w := stocked(t)
	expect.OK(t, w.Close())
	w.Write(w.In(store.StateFile), strings.ReplaceAll(stateOf(w.Root)[store.StateFile], "ten days", "two days"))
	w.Restart()
	expect.Equal(t, ask(w, "20100"), 1)
	expect.Equal(t, expect.Must(w.Repair(t.Context(), engine.Silent)).OK, true)
	expect.Equal(t, ask(w, "20100"), 0)
}

func TestATableWhoseSourceIsGoneIsNotCalledRepaired(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("t.csv", "n\n1\n")
	expect.OK(t, os.RemoveAll(w.In(store.DataDir)))
	harm(w, expect.Must(w.Stored.List())[0], nil, "zeroed")
	checkup := expect.Must(w.Repair(t.Context(), engine.Silent))
	expect.Equal(t, checkup.OK || checkup.Findings[0].RepairError == nil, false)
}

func TestAMovedWorkspaceSaysSoAndWorksOnceItIsBack(t *testing.T) {
	t.Parallel()
	w := stocked(t)
	w.Restart()
	elsewhere := filepath.Join(w.Outside, "moved")
	expect.OK(t, os.Rename(w.Root, elsewhere))
	search := knowledge.SearchRequest{Query: "refunds"}
	for _, err := range []error{
		expect.Failure(w.TryQuery(w.Admin, "SELECT SUM(n) FROM t")),
		expect.Failure(w.Knowledge.Search(t.Context(), w.Admin, enginetest.Only, search)),
		appendTo(w, "last.csv", numbers(1, 1)),
	} {
		expect.Equal(t, message.Public(err).Code, engine.CodeWorkspaceMoved)
	}
	expect.OK(t, os.Rename(elsewhere, w.Root)) // which fails if anything was made at the old place
	expect.Equal(t, ask(w, "20100"), 0)
}

func TestARepairFromASourceThatHasChangedSaysSo(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("t.csv", numbers(1, 5))
	w.Write(w.In("data/t.csv"), numbers(1, 2))
	harm(w, expect.Must(w.Stored.List())[0], nil, "zeroed")
	found := expect.Must(w.Repair(t.Context(), engine.Silent)).Findings[0]
	expect.Equal(t, []*int64{found.RowsBefore, found.RowsAfter}, []*int64{new(int64(5)), new(int64(2))})
}

func TestAnEarlierCopyOfTheStateFileDeletesNoTable(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("t.csv", "n\n1\n")
	expect.OK(t, w.Close())
	earlier := stateOf(w.Root)[store.StateFile]
	w.Restart()
	w.Import("u.csv", "n\n2\n")
	expect.OK(t, w.Close())
	w.Write(w.In(store.StateFile), earlier)

	expect.Refused(t, engine.CodeWorkspaceDamaged, expect.Failure(workspace.Open(w.Root, workspace.DefaultOptions())))
	expect.Equal(t, len(expect.Must(os.ReadDir(w.In(store.TablesDir)))), 2)

	expect.OK(t, os.Remove(w.In(store.NewestFile)))
	w.Restart()
	w.Run()
	expect.Equal(t, w.Rows(w.Admin, "SELECT t.n, u.n FROM t, u"), "1|2")
}
