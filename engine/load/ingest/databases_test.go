package ingest_test

import (
	"context"
	dbsql "database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/load/source/bucket"
	"github.com/otflash/flash/engine/load/source/database"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/engine/workspace/enginetest/servers"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

func withDrivers(o *workspace.Options) {
	o.Drivers = source.Drivers{OpenDatabase: database.Open, OpenBucket: bucket.Open}
}

// A remote is a database with a workspace that copies it through an account that may only read.
type remote struct {
	*enginetest.Workspace
	url string
	// try runs statements as the database's owner.
	try    func(statements string) error
	server *servers.Process
	// progress, if set, hears of each step of an import or a run.
	progress engine.Reporter
}

var shared struct {
	sync.Mutex
	postgres *servers.Postgres
	mariaDB  *servers.MariaDB
	made     atomic.Int64
}

func sharedServer[T any](held **T, start func() *T) *T {
	shared.Lock()
	defer shared.Unlock()
	if *held == nil {
		*held = start()
	}
	return *held
}

var quotedPassword = "'" + strings.ReplaceAll(servers.Password, "'", "''") + "'"

func postgresOn(t *testing.T, server *servers.Postgres, options ...enginetest.Option) *remote {
	name := fmt.Sprint("shop", shared.made.Add(1))
	server.Do(t, "postgres", "CREATE DATABASE "+name, "CREATE ROLE "+name+" LOGIN PASSWORD "+quotedPassword)
	server.Do(t, name, "ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC")
	return &remote{
		Workspace: enginetest.Open(t, append(options, withDrivers)...), server: server.Process,
		url: "postgres://" + name + "@" + server.Address + "/" + name,
		try: func(statements string) error {
			if out, err := server.Psql(t, name, statements).CombinedOutput(); err != nil {
				return fmt.Errorf("%w: %s", err, out)
			}
			return nil
		},
	}
}

func mariaDBOn(t *testing.T, server *servers.MariaDB, options ...enginetest.Option) *remote {
	name := fmt.Sprint("shop", shared.made.Add(1))
	const grant = "CREATE DATABASE %[1]s; GRANT SELECT, SHOW VIEW ON %[1]s.* TO %[1]s@'127.0.0.1' IDENTIFIED BY %[2]s"
	expect.Must(server.Root.Exec(fmt.Sprintf(grant, name, quotedPassword)))
	r := remoteAt(t, "mysql://"+name+"@"+server.Address+"/"+name, server.Open(name), options)
	r.server = server.Process
	return r
}

func remoteAt(t *testing.T, url string, db *dbsql.DB, options []enginetest.Option) *remote {
	t.Cleanup(func() { _ = db.Close() })
	try := func(statements string) error { return expect.Failure(db.Exec(statements)) }
	return &remote{Workspace: enginetest.Open(t, append(options, withDrivers)...), url: url, try: try}
}

func openPostgres(t *testing.T, options ...enginetest.Option) *remote {
	start := func() *servers.Postgres { return servers.StartPostgres(t) }
	return postgresOn(t, sharedServer(&shared.postgres, start), options...)
}

func openMariaDB(t *testing.T, options ...enginetest.Option) *remote {
	// Neither the server's zone nor its limit on results may reach a copy.
	start := func() *servers.MariaDB {
		server := servers.StartMariaDB(t, "--default-time-zone=-03:00", "--sql-mode=")
		expect.Must(server.Root.Exec("SET GLOBAL sql_select_limit = 2"))
		return server
	}
	return mariaDBOn(t, sharedServer(&shared.mariaDB, start), options...)
}

func openSQLite(t *testing.T, options ...enginetest.Option) *remote {
	path := filepath.Join(t.TempDir(), "shop 100%.db")
	db := expect.Must(dbsql.Open("sqlite", path+"?_pragma=journal_mode(wal)&_pragma=synchronous(off)"))
	return remoteAt(t, "sqlite:"+path, db, options)
}

type opener = func(*testing.T, ...enginetest.Option) *remote

func onEachDatabase(t *testing.T, test func(t *testing.T, r *remote)) {
	t.Parallel()
	for name, open := range map[string]opener{"postgres": openPostgres, "mariadb": openMariaDB, "sqlite": openSQLite} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, open(t))
		})
	}
}

func (r *remote) do(statements string) {
	r.T.Helper()
	expect.OK(r.T, r.try(statements))
}

func (r *remote) tell(state engine.Progress) {
	if r.progress != nil {
		r.progress(state)
	}
}

// tryConnect imports the database. The request may leave out the URL and the password.
func (r *remote) tryConnect(req ingest.ConnectRequest) (load.Report, error) {
	if req.Connection.URL == "" {
		req.Connection.URL = r.url
	}
	if req.Connection.Driver() != catalog.SQLite && req.Secret.Password == "" {
		req.Connection.PasswordEnv, req.Secret.Password = "NO_SHELL_HAS_THIS", servers.Password
	}
	return r.Load.Connect(r.T.Context(), req, r.tell)
}

func (r *remote) connect(req ingest.ConnectRequest) load.Report {
	r.T.Helper()
	report, err := r.tryConnect(req)
	expect.OK(r.T, err)
	return report
}

func (r *remote) tryRun(ctx context.Context) (load.Report, error) {
	report, err := r.Load.Run(ctx, ingest.RunRequest{}, r.tell)
	if len(report.Failures) > 0 {
		err = report.Failures[0].Error
	}
	return report, err
}

func (r *remote) rows(sql string) string {
	r.T.Helper()
	return r.Rows(r.Admin, sql)
}

// versions writes each table's name, version and state.
func (r *remote) versions() string {
	return strings.Join(engine.Map(expect.Must(r.Ingest.Status()), func(table ingest.TableStatus) string {
		return fmt.Sprint(table.Name, " ", table.Version, " ", table.Freshness)
	}), ", ")
}

// told is all that a report says in sentences.
func told(report load.Report) string {
	sentences := report.Notes
	for _, table := range report.Tables {
		sentences = append(sentences, table.Decisions...)
	}
	return strings.Join(engine.Map(sentences, func(p phrase.Phrase) string { return message.Terminal.Say(p) }), "\n")
}

// whenCopying calls act once, as soon as the copy of a table has come to a number of rows.
func (r *remote) whenCopying(table string, rows int64, act func()) {
	var once sync.Once
	r.progress = func(state engine.Progress) {
		isIt := state.Step.ID == "progress/copying" && strings.HasSuffix(state.Step.Args[0].Text, table)
		if isIt && state.Done >= rows {
			once.Do(act)
		}
	}
}

const shopTables = `
	CREATE TABLE orders (id INT PRIMARY KEY, total DECIMAL(10,2), region VARCHAR(10), password_hash VARCHAR(20));
	CREATE TABLE parts (id INT PRIMARY KEY, sold_in INT, amount DECIMAL(10,2),
		FOREIGN KEY (sold_in) REFERENCES orders (id));
	INSERT INTO orders VALUES (1, 3.50, 'East', 'hash-one'), (2, 0.10, 'West', 'hash-two');
	INSERT INTO parts VALUES (1, 1, 1.25), (2, 1, 2.25), (3, 2, 0.10);`
