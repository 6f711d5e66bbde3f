package servers

import (
	"cmp"
	dbsql "database/sql"
	"os/exec"
	"os/user"
	"slices"
	"testing"

	_ "github.com/go-sql-driver/mysql" // registers the driver

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// A MariaDB has no account but root, which signs in through a socket.
type MariaDB struct {
	*Process
	Root *dbsql.DB
}

// StartMariaDB starts a server with any further options, or calls expect.Missing if it is not installed.
func StartMariaDB(t testing.TB, options ...string) *MariaDB {
	// Debian keeps the server out of an ordinary user's PATH.
	onPath, _ := exec.LookPath("mariadbd")
	server, install := expect.Program(t, cmp.Or(onPath, "/usr/sbin/mariadbd")), expect.Program(t, "mariadb-install-db")
	m := &MariaDB{Process: newProcess(t, nil)}
	// A starting server deletes the temporary tables that it finds, so it has a folder of its own for them.
	common := []string{
		"--no-defaults", "--datadir=" + m.dir + "/data", "--tmpdir=" + m.dir,
		"--user=" + expect.Must(user.Current()).Username, "--innodb-log-file-size=4M", "--innodb-flush-method=nosync",
	}
	m.prepare(t, install,
		slices.Concat(common, []string{"--skip-test-db", "--auth-root-authentication-method=normal"})...)
	m.start(t, "KILL", server, slices.Concat(common, []string{
		"--bind-address=127.0.0.1", "--port=" + m.port, "--socket=" + m.dir + "/socket", "--skip-name-resolve",
		"--ssl-cert=" + m.CAFile, "--ssl-key=" + m.keyFile, "--character-set-server=utf8mb4",
	}, options)...)
	m.Root = m.Open("")
	expect.Eventually(t, "MariaDB answers", func() bool { return m.Root.Ping() == nil })
	return m
}

// Open signs in to one database as root. A call may hold several statements.
func (m *MariaDB) Open(database string) *dbsql.DB {
	const options = "?interpolateParams=true&multiStatements=true"
	return expect.Must(dbsql.Open("mysql", "root@unix("+m.dir+"/socket)/"+database+options))
}
