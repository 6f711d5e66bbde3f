package database

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

type postgres struct {
	session
	conn *pgconn.PgConn
}

// withoutOwnVariables keeps the TLS of a URL from depending on the shell that happened to start this process.
func withoutOwnVariables(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Query().Has("service") {
		return address
	}
	query := parsed.Query()
	for parameter, usual := range map[string]string{"sslmode": "prefer", "sslrootcert": "", "sslcert": "", "sslkey": ""} {
		if !query.Has(parameter) && os.Getenv("PG"+strings.ToUpper(parameter)) != "" {
			query.Set(parameter, usual)
			parsed.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
		}
	}
	return parsed.String()
}

func openPostgres(ctx context.Context, _ string, c catalog.Connection, secret source.Secret) (source.Database, error) {
	config, err := pgconn.ParseConfig(withoutOwnVariables("postgres://" + c.Path()))
	if err != nil {
		return nil, message.Error(engine.CodeInvalidArgument, "connection/url_not_taken", c.ID, saying(err))
	}
	if secret.Password != "" {
		config.Password = secret.Password
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "flash"
	}
	p := &postgres{}
	p.session = session{connection: c, send: p.send, explain: p.explain, quote: quoteWith(`"`)}
	p.conn, err = pgconn.ConnectConfig(ctx, config)
	if err == nil {
		return p, nil
	}
	if explained := p.explain(err); explained != nil {
		return nil, explained
	}
	return nil, unreachable(c, err)
}

func (p *postgres) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	_ = p.conn.Close(ctx) // it has written nothing
}

func (p *postgres) send(ctx context.Context, statement string, args []string, each eachRow) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	params := engine.Map(args, func(arg string) []byte { return []byte(arg) })
	result := p.conn.ExecParams(ctx, statement, params, nil, nil, nil)
	for result.NextRow() {
		if err := each(result.Values()); err != nil {
			cancel() // else closing the result would read it all
			_, _ = result.Close()
			return err
		}
	}
	_, err := result.Close()
	return err
}

func (p *postgres) explain(err error) error {
	failure, isServers := errors.AsType[*pgconn.PgError](err)
	if !isServers {
		return nil
	}
	switch class := failure.Code[:min(len(failure.Code), 2)]; {
	case class == "28":
		return wrongSignIn(p.connection, failure.Message)
	case class == "57" || class == "53" || class == "08" || class == "40":
		return lost(p.connection, errors.New(failure.Message))
	case failure.Code == "55P03":
		return message.Error(source.CodeUnavailable, "connection/locked", p.connection.ID).Retry()
	case failure.Routine == "check_enable_rls":
		return message.Error(source.CodeRefused, "connection/row_security", p.connection.ID, failure.Message)
	}
	return refused(p.connection, failure.Message)
}

// ownTables leaves out the server's own tables and those of extensions. A partition is read through its parent.
const ownTables = `
	FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
	WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'`

func (p *postgres) List(ctx context.Context) ([]source.Listed, error) {
	rows, err := p.texts(ctx, `
		SELECT n.nspname, c.relname, n.nspname = ANY (current_schemas(false)) OR n.nspname = 'public',
			has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT') AND c.relispopulated,
			CASE WHEN c.relkind IN ('v', 'm') THEN pg_get_viewdef(c.oid) END`+
		ownTables+` AND NOT c.relispartition AND NOT EXISTS (
			SELECT FROM pg_catalog.pg_depend d WHERE d.classid = c.tableoid AND d.objid = c.oid AND d.deptype = 'e')
		ORDER BY 3 DESC, 1, 2`)
	return engine.Map(rows, func(row []string) source.Listed {
		return source.Listed{
			TableName: source.TableName{Schema: row[0], Name: row[1]}, IsUsual: row[2] == "t", IsReadable: row[3] == "t",
			IsView: row[4] != "", Definition: row[4],
		}
	}), err
}

// Begin locks the tables before it takes the snapshot. One that is truncated or rewritten after a snapshot, and
// before its first read, would else appear empty. LOCK cannot be used on a materialized view, nor with a grant on
// only some columns. Those are locked by a first read, and the snapshot is taken again if it was too early for them.
func (p *postgres) Begin(ctx context.Context, tables []source.TableName) error {
	lockable, err := p.texts(ctx, "SELECT n.nspname, c.relname"+ownTables+
		" AND c.relkind IN ('r', 'p') AND has_table_privilege(c.oid, 'SELECT')")
	if err != nil {
		return err
	}
	statements := []string{
		"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
		// With row security off, a policy that would hide rows is an error.
		"SET LOCAL row_security = off",
		"SET LOCAL TimeZone = 'UTC'", "SET LOCAL DateStyle = 'ISO'", "SET LOCAL IntervalStyle = 'postgres'",
		"SET LOCAL extra_float_digits = 3", "SET LOCAL synchronize_seqscans = off",
		"SET LOCAL statement_timeout = 0", "SET LOCAL idle_in_transaction_session_timeout = 0",
		fmt.Sprintf("SET LOCAL lock_timeout = %d", p.connection.SilenceLimit().Milliseconds()/2),
	}
	var firstReads []string
	for _, name := range tables {
		isIt := func(row []string) bool { return row[0] == name.Schema && row[1] == name.Name }
		if slices.ContainsFunc(lockable, isIt) {
			statements = append(statements, "LOCK"+strings.TrimPrefix(p.from(name), " FROM")+" IN ACCESS SHARE MODE")
		} else {
			firstReads = append(firstReads, "SELECT"+p.from(name)+" LIMIT 0")
		}
	}
	for range maxSnapshotTries {
		if err := p.run(ctx, slices.Concat(statements, firstReads)...); err != nil {
			return err
		}
		if isRewritten, err := p.hasRewrittenTable(ctx); err != nil || !isRewritten {
			return err
		}
		if err := p.run(ctx, "ROLLBACK"); err != nil {
			return err
		}
	}
	return unsettled(p.connection)
}

// hasRewrittenTable reports whether a table that the session has locked is in another file than the snapshot knows.
func (p *postgres) hasRewrittenTable(ctx context.Context) (bool, error) {
	rewritten, err := p.texts(ctx, `
		SELECT 1 FROM pg_catalog.pg_locks l LEFT JOIN pg_catalog.pg_class c ON c.oid = l.relation
		WHERE l.pid = pg_backend_pid() AND l.locktype = 'relation' AND (c.oid IS NULL
			OR c.relkind IN ('r', 'm') AND c.relfilenode NOT IN (0, pg_relation_filenode(c.oid)))`)
	return len(rewritten) > 0, err
}

// Confirm looks again, since a table that a view reads through a function is locked only as it is read.
func (p *postgres) Confirm(ctx context.Context) error {
	isRewritten, err := p.hasRewrittenTable(ctx)
	if isRewritten {
		return unsettled(p.connection)
	}
	return err
}

func (p *postgres) Describe(ctx context.Context, name source.TableName) (table source.Table, err error) {
	table.TableName = name
	regclass := strings.TrimPrefix(p.from(name), " FROM ")
	// The rows of a table that others inherit from include theirs, which its key does not tell apart.
	about, err := p.texts(ctx, `SELECT obj_description(oid, 'pg_class'), greatest(reltuples, 0)::bigint,
		relkind = 'r' AND relhassubclass FROM pg_catalog.pg_class WHERE oid = $1::regclass`, regclass)
	if err != nil || len(about) == 0 {
		return table, err
	}
	table.Comment, table.EstimatedRows = about[0][0], int64(number(about[0][1]))
	table.Columns, err = p.columns(ctx, regclass)
	if err != nil || about[0][2] == "t" {
		return table, err
	}
	return table, p.addKeys(ctx, &table, regclass)
}

func (p *postgres) addKeys(ctx context.Context, table *source.Table, regclass string) error {
	keys, err := p.texts(ctx, `
		SELECT a.attname, i.indisprimary, i.indnkeyatts = 1
		FROM pg_catalog.pg_index i, unnest(i.indkey) WITH ORDINALITY AS k(attnum, place), pg_catalog.pg_attribute a
		WHERE i.indrelid = $1::regclass AND i.indisunique AND i.indisvalid AND i.indpred IS NULL
			AND k.place <= i.indnkeyatts AND a.attrelid = i.indrelid AND a.attnum = k.attnum
		ORDER BY k.place`, regclass)
	if err != nil {
		return err
	}
	for _, row := range keys {
		if row[1] == "t" {
			table.Key = append(table.Key, row[0])
		}
		if row[2] == "t" {
			table.Unique = append(table.Unique, row[0])
		}
	}
	foreign, err := p.texts(ctx, `
		SELECT k.place, own.attname, n.nspname, t.relname, other.attname
		FROM pg_catalog.pg_constraint c, unnest(c.conkey, c.confkey) WITH ORDINALITY AS k(own, other, place),
			pg_catalog.pg_attribute own, pg_catalog.pg_attribute other, pg_catalog.pg_class t, pg_catalog.pg_namespace n
		WHERE c.conrelid = $1::regclass AND c.contype = 'f' AND c.conparentid = 0
			AND own.attrelid = c.conrelid AND own.attnum = k.own
			AND other.attrelid = c.confrelid AND other.attnum = k.other
			AND t.oid = c.confrelid AND n.oid = t.relnamespace
		ORDER BY c.conkey, c.oid, k.place`, regclass)
	for _, row := range foreign {
		addKeyColumn(table, row[0] == "1", row[1], source.TableName{Schema: row[2], Name: row[3]}, row[4])
	}
	return err
}
