package daemon

import (
	"net"
	"regexp"
	"slices"
	"time"

	"github.com/otflash/flash/engine/rows/doris"
)

const (
	backendDuckDB = "duckdb"
	backendDoris  = "doris"
)

// EngineSettings choose where queries run.
type EngineSettings struct {
	Backend string `toml:"backend"`
}

// DorisSettings say how to reach a cluster.
type DorisSettings struct {
	Frontends      []string `toml:"frontends"`
	Database       string   `toml:"database"`
	User           string   `toml:"user"`
	PasswordEnv    string   `toml:"password_env"`
	PasswordFile   string   `toml:"password_file"`
	TLS            bool     `toml:"tls"`
	LoadTLS        bool     `toml:"load_tls"`
	CAFile         string   `toml:"ca_file"`
	HTTPPort       int      `toml:"http_port"`
	Backends       []string `toml:"backends"`
	ConnectTimeout Duration `toml:"connect_timeout"`
	Replicas       int      `toml:"replicas"`
	PartSize       Bytes    `toml:"part_size"`
}

func defaultDoris() DorisSettings {
	return DorisSettings{
		Frontends: []string{}, Backends: []string{}, Database: "flash", User: "flash",
		HTTPPort: 8030, ConnectTimeout: Duration{2 * time.Second}, Replicas: 3, PartSize: 128 << 20,
	}
}

var dorisDatabase = regexp.MustCompile(`^[A-Za-z][\w-]*$`)

func (s *Settings) checkBackend() error {
	d := s.Doris
	for _, address := range slices.Concat(d.Frontends, d.Backends) {
		if host, port, err := net.SplitHostPort(address); err != nil || host == "" || port == "" {
			return invalidSettings("daemon/bad_doris_address")
		}
	}
	switch {
	case s.Engine.Backend != backendDuckDB && s.Engine.Backend != backendDoris:
		return invalidSettings("daemon/bad_backend")
	case s.Engine.Backend == backendDoris && len(d.Frontends) == 0:
		return invalidSettings("daemon/no_doris_frontends")
	case !dorisDatabase.MatchString(d.Database):
		return invalidSettings("daemon/bad_doris_database")
	case d.PasswordEnv != "" && d.PasswordFile != "":
		return invalidSettings("daemon/two_doris_passwords")
	case d.CAFile != "" && !d.TLS && !d.LoadTLS:
		return invalidSettings("daemon/doris_ca_without_tls")
	case d.Replicas < 1 || d.PartSize < 1 || d.HTTPPort < 1 || d.ConnectTimeout.Duration <= 0:
		return invalidSettings("daemon/bad_doris_number")
	}
	return nil
}

// options returns nil unless a cluster is named.
func (d DorisSettings) options(root string) *doris.Options {
	if len(d.Frontends) == 0 {
		return nil
	}
	return &doris.Options{
		Frontends: d.Frontends, Backends: d.Backends, HTTPPort: d.HTTPPort, User: d.User, Database: d.Database,
		PasswordEnv: d.PasswordEnv, PasswordFile: inWorkspace(root, d.PasswordFile),
		TLS: d.TLS, LoadTLS: d.LoadTLS, CAFile: inWorkspace(root, d.CAFile),
		ConnectTimeout: d.ConnectTimeout.Duration, Replicas: d.Replicas, PartBytes: int64(d.PartSize),
	}
}
