package doristest

import (
	"cmp"
	"crypto/x509"
	dbsql "database/sql"
	"encoding/pem"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	_ "github.com/go-sql-driver/mysql" // registers the driver

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// Password is that of the accounts User and TLSUser. It needs escaping wherever it goes.
const Password = `s3cret'@/:pw`

// The accounts of a MariaDB. TLSUser is let in only over TLS.
const (
	User    = "flash"
	TLSUser = "flash_tls"
)

// A MariaDB is a server on loopback. The tests of a process share one, which ends with that process.
type MariaDB struct {
	// Address is its host and port, and CAFile its certificate.
	Address, CAFile string

	root *dbsql.DB
	// lifeline is the stdin of the shell that runs it. It is closed only as this process ends, however that is.
	lifeline io.Closer
}

// supervise runs a server until its own stdin is closed, and then stops it and removes the folder $0.
const supervise = `"$@" & read _; kill -9 $!; wait; rm -rf "$0"`

var shared struct {
	sync.Mutex
	server *MariaDB
}

// SharedMariaDB starts the server if it is not running yet, or calls expect.Missing if it is not installed.
func SharedMariaDB(t testing.TB) *MariaDB {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.server == nil {
		shared.server = startMariaDB(t)
	}
	return shared.server
}

func startMariaDB(t testing.TB) *MariaDB {
	// Debian keeps the server out of an ordinary user's PATH.
	onPath, _ := exec.LookPath("mariadbd")
	server := expect.Program(t, cmp.Or(onPath, "/usr/sbin/mariadbd"))
	dir := expect.Must(os.MkdirTemp("", "maria"))
	// A starting server deletes the temporary tables that it finds, so it has a folder of its own for them.
	common := []string{
		"--no-defaults", "--datadir=" + dir + "/data", "--tmpdir=" + dir, "--user=" + expect.Must(user.Current()).Username,
		"--innodb-log-file-size=4M", "--innodb-flush-method=nosync",
	}
	install := slices.Concat(common, []string{"--skip-test-db", "--auth-root-authentication-method=normal"})
	if out, err := exec.Command(expect.Program(t, "mariadb-install-db"), install...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	m := &MariaDB{Address: freeAddress(t), CAFile: filepath.Join(dir, "cert.pem")}
	key, socket := filepath.Join(dir, "key.pem"), filepath.Join(dir, "socket")
	writeCertificate(t, m.CAFile, key)
	_, port, _ := net.SplitHostPort(m.Address)
	cmd := exec.Command("sh", slices.Concat([]string{"-c", supervise, dir, server}, common, []string{
		"--bind-address=127.0.0.1", "--port=" + port, "--socket=" + socket, "--skip-name-resolve",
		"--ssl-cert=" + m.CAFile, "--ssl-key=" + key,
		"--character-set-server=utf8mb4", "--collation-server=utf8mb4_nopad_bin", "--skip-character-set-client-handshake",
		"--default-storage-engine=MyISAM", "--optimizer-search-depth=4", "--div-precision-increment=12",
	})...)
	m.lifeline = expect.Must(cmd.StdinPipe())
	expect.OK(t, cmd.Start())

	m.root = expect.Must(dbsql.Open("mysql", "root@unix("+socket+")/?interpolateParams=true"))
	expect.Eventually(t, "MariaDB answers", func() bool { return m.root.Ping() == nil })
	expect.Must(m.root.Exec("GRANT ALL ON *.* TO "+User+"@'127.0.0.1' IDENTIFIED BY ?", Password))
	expect.Must(m.root.Exec("GRANT ALL ON *.* TO "+TLSUser+"@'127.0.0.1' IDENTIFIED BY ? REQUIRE SSL", Password))
	return m
}

func freeAddress(t testing.TB) string {
	listener := expect.Must(net.Listen("tcp", "127.0.0.1:0"))
	expect.OK(t, listener.Close())
	return listener.Addr().String()
}

// writeCertificate borrows httptest's certificate for loopback.
func writeCertificate(t testing.TB, certFile, keyFile string) {
	issuer := httptest.NewTLSServer(nil)
	issuer.Close()
	key := expect.Must(x509.MarshalPKCS8PrivateKey(issuer.TLS.Certificates[0].PrivateKey))
	for path, block := range map[string]*pem.Block{
		certFile: {Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw},
		keyFile:  {Type: "PRIVATE KEY", Bytes: key},
	} {
		expect.OK(t, os.WriteFile(path, pem.EncodeToMemory(block), 0o600))
	}
}
