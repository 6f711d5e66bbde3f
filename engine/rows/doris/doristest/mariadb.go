package doristest

import (
	"sync"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/engine/workspace/enginetest/servers"
)

// Password is that of the accounts User and TLSUser.
const Password = servers.Password

// The accounts of a MariaDB. TLSUser is let in only over TLS.
const (
	User    = "flash"
	TLSUser = "flash_tls"
)

var shared struct {
	sync.Mutex
	server *servers.MariaDB
}

// SharedMariaDB returns the server that stands in for Doris. The tests of a process share one.
func SharedMariaDB(t testing.TB) *servers.MariaDB {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.server == nil {
		m := servers.StartMariaDB(t, "--collation-server=utf8mb4_nopad_bin", "--skip-character-set-client-handshake",
			"--default-storage-engine=MyISAM", "--optimizer-search-depth=4", "--div-precision-increment=12")
		expect.Must(m.Root.Exec("GRANT ALL ON *.* TO "+User+"@'127.0.0.1' IDENTIFIED BY ?", Password))
		expect.Must(m.Root.Exec("GRANT ALL ON *.* TO "+TLSUser+"@'127.0.0.1' IDENTIFIED BY ? REQUIRE SSL", Password))
		shared.server = m
	}
	return shared.server
}
