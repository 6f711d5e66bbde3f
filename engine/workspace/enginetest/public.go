package enginetest

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// exportSQLite writes each table of a database as a CSV file, and prints its foreign keys.
const exportSQLite = `
import csv, pathlib, sqlite3, sys
db = sqlite3.connect(pathlib.Path(sys.argv[1]).as_uri() + "?immutable=1", uri=True)
tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
for (table,) in tables.fetchall():
    rows = db.execute(f'SELECT * FROM "{table}"')
    with open(pathlib.Path(sys.argv[2], table + ".csv"), "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([[column[0] for column in rows.description], *rows])
    for key in db.execute(f'PRAGMA foreign_key_list("{table}")'):
        print(f"{table}.{key[3]} -> {key[2]}.{key[4]}")
`

// Chinook writes the evaluation data's Chinook database as a folder of CSV files.
// It also returns the foreign keys that the database declares, each as "Album.ArtistId -> Artist.ArtistId".
func Chinook(t testing.TB) (folder string, foreignKeys []string) {
	t.Helper()
	database, folder := expect.SharedData(t, "questions/chinook.sqlite"), t.TempDir()
	printed, err := exec.Command(expect.Program(t, "python3"), "-c", exportSQLite, database, folder).CombinedOutput()
	if err != nil {
		t.Fatalf("export %s: %v\n%s", database, err, printed)
	}
	return folder, strings.Split(strings.TrimSpace(string(printed)), "\n")
}
