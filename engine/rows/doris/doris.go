// Package doris runs queries on an Apache Doris cluster over the MySQL protocol,
// and copies table versions to it by Stream Load.
package doris

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	dbsql "database/sql"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/duckdb"
	"github.com/otflash/flash/store"
)

const (
	idleConnections = 8
	idleTime        = 5 * time.Minute
)

// Options say how to reach a cluster. flash.toml documents each. Paths are absolute.
type Options struct {
	Frontends, Backends       []string
	HTTPPort                  int
	User, Database            string
	PasswordEnv, PasswordFile string
	TLS, LoadTLS              bool
	CAFile                    string
	ConnectTimeout            time.Duration
	Replicas                  int
	PartBytes                 int64
	// Workbench cuts files into parts. Its TimeZone is the session's too.
	Workbench duckdb.Options
}

// A Backend is a workspace's way to one cluster.
type Backend struct {
	options   Options
	root      string
	db        *store.DB
	stored    *store.Files
	frontends []frontend
	// preferred is the frontend that last answered.
	preferred atomic.Int32
	transport *http.Transport

	// background runs kills and sweeps.
	background *job.Runner
}

type frontend struct {
	address string
	pool    *dbsql.DB
}

// NewBackend connects to nothing yet, so a workspace opens while its cluster is down.
func NewBackend(root string, db *store.DB, stored *store.Files, options Options) (*Backend, error) {
	secure, err := tlsConfig(options.CAFile)
	if err != nil {
		return nil, err
	}
	b := &Backend{options: options, root: root, db: db, transport: newTransport(secure, options.ConnectTimeout)}
	b.stored = stored
	b.background = job.NewRunner()
	for _, address := range options.Frontends {
		pool, err := b.newPool(address, secure)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("set up the Doris frontend %s: %w", address, err), b.Close())
		}
		b.frontends = append(b.frontends, frontend{address: address, pool: pool})
	}
	return b, nil
}

// tlsConfig trusts the certificates in caFile or, without one, the host's.
func tlsConfig(caFile string) (*tls.Config, error) {
	secure := &tls.Config{MinVersion: tls.VersionTLS12}
	if caFile == "" {
		return secure, nil
	}
	secure.RootCAs = x509.NewCertPool()
	pem, err := os.ReadFile(caFile)
	if err != nil || !secure.RootCAs.AppendCertsFromPEM(pem) {
		return nil, message.Error(CodeMisconfigured, "doris/bad_ca_file").Because(err)
	}
	return secure, nil
}

func (b *Backend) newPool(address string, secure *tls.Config) (*dbsql.DB, error) {
	config := mysql.NewConfig()
	config.Net = "tcp"
	config.Addr = address
	config.User = b.options.User
	config.Logger = &mysql.NopLogger{}
	if b.options.TLS {
		config.TLS = secure.Clone()
	}
	readPassword := mysql.BeforeConnect(func(_ context.Context, config *mysql.Config) (err error) {
		config.Passwd, err = b.password()
		return err
	})
	if err := config.Apply(readPassword); err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	pool := dbsql.OpenDB(connector)
	pool.SetMaxIdleConns(idleConnections)
	pool.SetConnMaxIdleTime(idleTime)
	return pool, nil
}

// password is read for each connection, so that a file can be rotated.
func (b *Backend) password() (string, error) {
	if b.options.PasswordFile != "" {
		content, err := os.ReadFile(b.options.PasswordFile)
		if err != nil {
			return "", message.Error(CodeMisconfigured, "doris/password_file_unreadable").Because(err)
		}
		return strings.TrimRight(string(content), "\r\n"), nil
	}
	password, set := os.LookupEnv(b.options.PasswordEnv)
	if !set && b.options.PasswordEnv != "" {
		return "", message.Error(CodeMisconfigured, "doris/password_variable_unset")
	}
	return password, nil
}

// Close lets go of the cluster.
func (b *Backend) Close() error {
	err := b.background.Close()
	b.transport.CloseIdleConnections()
	for _, f := range b.frontends {
		err = errors.Join(err, f.pool.Close())
	}
	return err
}
