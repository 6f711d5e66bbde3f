package doris

import (
	"cmp"
	dbsql "database/sql"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"testing"

	_ "github.com/go-sql-driver/mysql"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

const password = `s3cret'@/:pw`

type mariaDB struct {
	*dbsql.DB
	t       *testing.T
	address string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// startMariaDB runs a server on loopback, with a database flash and an account flash, until the test ends.
func startMariaDB(t *testing.T, flags ...string) *mariaDB {
	t.Helper()
	server, _ := exec.LookPath("mariadbd")
	server = cmp.Or(server, "/usr/sbin/mariadbd")
	if _, err := os.Stat(server); err != nil {
		t.Skip("skipped: MariaDB is not installed")
	}
	dir := must(os.MkdirTemp("", "maria"))
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	// A starting server deletes the temporary tables that it finds, so each has a folder of its own.
	common := []string{"--no-defaults", "--datadir=" + dir + "/data", "--tmpdir=" + dir, "--user=" + must(user.Current()).Username, "--innodb-log-file-size=4M", "--innodb-flush-method=nosync"}
	if out, err := exec.Command("mariadb-install-db", append(common, "--skip-test-db", "--auth-root-authentication-method=normal")...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	address, socket := free.Addr().String(), filepath.Join(dir, "socket")
	_ = free.Close()
	_, port, _ := net.SplitHostPort(address)
	cmd := exec.Command(server, append(append(common, "--bind-address=127.0.0.1", "--port="+port, "--socket="+socket, "--skip-name-resolve",
		"--character-set-server=utf8mb4", "--collation-server=utf8mb4_nopad_bin", "--skip-character-set-client-handshake",
		"--default-storage-engine=MyISAM", "--optimizer-search-depth=4", "--div-precision-increment=12"), flags...)...)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	m := &mariaDB{DB: must(dbsql.Open("mysql", "root@unix("+socket+")/?interpolateParams=true")), t: t, address: address}
	t.Cleanup(func() {
		_, _ = m.Close(), cmd.Process.Kill()
		_ = cmd.Wait()
	})
	expect.Eventually(t, "MariaDB answers", func() bool { return m.Ping() == nil })
	m.do("CREATE DATABASE flash")
	m.do("GRANT ALL ON *.* TO flash@'127.0.0.1' IDENTIFIED BY ?", password)
	return m
}

func (m *mariaDB) do(statement string, args ...any) {
	m.t.Helper()
	if _, err := m.Exec(statement, args...); err != nil {
		m.t.Errorf("%.200s: %v", statement, err)
	}
}

func (m *mariaDB) number(query string) (n int) {
	m.t.Helper()
	if err := m.QueryRow(query).Scan(&n); err != nil {
		m.t.Errorf("%s: %v", query, err)
	}
	return n
}
