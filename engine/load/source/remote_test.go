package source

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store/catalog"
)

func TestAPasswordIsNotReadFromWhereABackupWouldFindIt(t *testing.T) {
	root := t.TempDir()
	passwordVia := func(dir string) (Secret, error) {
		file, link := filepath.Join(root, dir, "password"), filepath.Join(t.TempDir(), "link")
		expect.OK(t, os.Mkdir(filepath.Dir(file), 0o700))
		expect.OK(t, os.WriteFile(file, []byte("open sesame\n"), 0o600))
		expect.OK(t, os.Symlink(file, link))
		return FindSecret(root, catalog.Connection{ID: "shop", URL: "postgres://ana@localhost/shop", PasswordFile: link})
	}
	expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(passwordVia("data")))
	expect.Equal(t, expect.Must(passwordVia("database")).Password, "open sesame")
}
