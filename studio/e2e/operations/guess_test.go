package operations

import (
	"os"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func TestImportPrintsItsGuesses(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Run("import", w.Write("orders.csv", "id,customer_id,price\n1,1,2.50\n2,1,3.00\n"))
	expect.Contains(t, w.Run("import", w.Write("customers.csv", "id,name\n1,Ann\n2,Bob\n")),
		"Guessed: the key is id; name names a row.", "Guessed: orders.customer_id links to customers.id.")
	expect.Contains(t, w.Run("run", "--force"), "Guessed: average price.")
}

func TestAWorkspaceOfFormat1GetsGuessesWithoutNewVersions(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	expect.OK(t, os.Mkdir(w.Dir, 0o755))
	run(t, w.Dir, nil, "tar", "-xzf", expect.Path("testdata/formats/1.tar.gz"))
	report := expect.Decode[struct {
		Tables []struct {
			Unchanged bool
			Guesses   struct{ Key []string }
		}
	}](t, w.Run("run", "--json"))
	keys := 0
	for _, table := range report.Tables {
		expect.Equal(t, table.Unchanged, true)
		keys += len(table.Guesses.Key)
	}
	expect.Equal(t, keys > 0, true)
}
