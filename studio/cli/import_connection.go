package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/studio/daemon"
)

// The flags of `flash import` that only some kinds of source take.
var (
	databaseFlags   = []string{"table", "schema", "leave-out", "cursor", "password-env", "password-file"}
	bucketFlags     = []string{"endpoint", "region", "profile"}
	connectionFlags = []string{"refresh", "timeout"}
	localFileFlags  = []string{"append", "file", "all-sheets", "kind"}
	readingFlags    = []string{
		"encoding", "delimiter", "decimal", "date-order", "header-row", "first-row", "footer-rows", "sheet", "member",
		"pad-rows", "escape", "other-columns", "knowledge-base",
	}
)

func addConnectionFlags(flags *pflag.FlagSet, req *ingest.ConnectRequest) {
	connection := &req.Connection
	flags.StringSliceVar(&req.Tables, "table", nil, "copy only this table or view of a database; may be repeated")
	flags.StringSliceVar(&req.Schemas, "schema", nil, "copy this schema's tables (default: those on the search path)")
	flags.StringSliceVar((*[]string)(&connection.LeaveOut), "leave-out", nil,
		"never read this `COLUMN` or TABLE.COLUMN of a database; may be repeated")
	flags.StringSliceVar(&req.Cursors, "cursor", nil,
		"later, copy only the rows in which this `COLUMN` or TABLE.COLUMN has grown; may be repeated")
	flags.StringVar(&connection.PasswordEnv, "password-env", "",
		"name of the `VARIABLE` that holds a database's password")
	flags.StringVar(&connection.PasswordFile, "password-file", "", "`FILE` that holds a database's password")
	flags.StringVar(&connection.Endpoint, "endpoint", "", "`URL` of an S3 store other than AWS")
	flags.StringVar(&connection.Region, "region", "", "a bucket's region (default: the store is asked)")
	flags.StringVar(&connection.Profile, "profile", "", "AWS profile that has a bucket's keys")
	flags.StringVar(&connection.Refresh, "refresh", "",
		"`INTERVAL`, such as 15m, at which flash serve copies a database or a bucket again")
	flags.StringVar(&connection.Timeout, "timeout", "",
		fmt.Sprintf("`INTERVAL` for which a database or a bucket may stay silent (default %s)", catalog.DefaultTimeout))
}

// refuseFlags refuses the first of the named flags that was given.
func refuseFlags(flags *pflag.FlagSet, what string, names ...[]string) error {
	for _, name := range slices.Concat(names...) {
		if flags.Changed(name) {
			return usageError(fmt.Sprintf("--%s cannot be used with %s", name, what))
		}
	}
	return nil
}

// isConnection reports whether an argument of an import is a URL or a SQLite file.
func isConnection(argument string) bool {
	_, err := os.Stat(argument)
	isURL := strings.Contains(argument, "://") || catalog.DriverOf(argument) != ""
	return err != nil && isURL || source.IsSQLite(argument)
}

// importConnection imports a database or a bucket. It finds the secret here, since the owner may have been started by
// another shell.
func (a *app) importConnection(
	ctx context.Context, flags *pflag.FlagSet, req ingest.ConnectRequest, files load.ImportRequest, address string,
) (err error) {
	req.Ontology, req.Name, req.KnowledgeBase = files.Ontology, files.Name, files.KnowledgeBase
	req.Replace, req.DryRun, req.Options = files.Replace, files.DryRun, files.Options
	connection := &req.Connection
	connection.URL = address
	if source.IsSQLite(address) {
		connection.URL = "sqlite:" + address
	}
	if connection.Driver() == catalog.S3 {
		err = refuseFlags(flags, "a bucket", localFileFlags, databaseFlags)
	} else {
		err = refuseFlags(flags, "a database", localFileFlags, bucketFlags, readingFlags)
	}
	if err != nil {
		return err
	}
	a.completeFromShell(connection)
	if issues := connection.Check(""); len(issues) > 0 {
		return message.Error(engine.CodeInvalidArgument, "connection/not_valid", issues[0].Message)
	}
	named := *connection
	named.ID = connection.URL
	req.Secret, err = source.FindSecret(a.root(), named)
	if err == nil && !workspace.Exists(a.root()) && !req.DryRun {
		err = a.createWorkspace()
		a.say("Created a workspace at %s.", a.root())
	}
	if err != nil {
		return err
	}
	report, err := ask(ctx, a, daemon.Connect, req)
	if err != nil {
		return err
	}
	return a.showReport(report)
}

// usualPasswordVariables are those that each database's own client reads.
var usualPasswordVariables = map[catalog.Driver]string{catalog.Postgres: "PGPASSWORD", catalog.MySQL: "MYSQL_PWD"}

// completeFromShell writes into a connection what it takes from this shell's folder and variables, so that it means the
// same in any other.
func (a *app) completeFromShell(c *catalog.Connection) {
	if c.PasswordFile != "" {
		c.PasswordFile = absolute(c.PasswordFile)
		if within, err := filepath.Rel(a.root(), c.PasswordFile); err == nil && filepath.IsLocal(within) {
			c.PasswordFile = within
		}
	}
	if usual := usualPasswordVariables[c.Driver()]; c.PasswordEnv+c.PasswordFile == "" && os.Getenv(usual) != "" {
		c.PasswordEnv = usual
	}
	switch c.Driver() {
	case catalog.Postgres, catalog.MySQL:
		c.URL = withShellsTLS(*c)
	case catalog.SQLite:
		c.URL = "sqlite:" + absolute(c.Path())
	case catalog.S3:
		c.Endpoint = cmp.Or(c.Endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"))
		c.Region = cmp.Or(c.Region, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))
		if os.Getenv("AWS_ACCESS_KEY_ID") == "" {
			c.Profile = cmp.Or(c.Profile, os.Getenv("AWS_PROFILE"))
		}
	}
}

// withShellsTLS returns a URL with what libpq would take from this shell's variables, and with absolute paths.
func withShellsTLS(c catalog.Connection) string {
	address, err := url.Parse(c.URL)
	if err != nil || !c.URLProblem().IsZero() {
		return c.URL // which is refused next
	}
	query := address.Query()
	for _, parameter := range []string{"sslmode", "sslrootcert", "sslcert", "sslkey", "ssl-ca"} {
		value := query.Get(parameter)
		if c.Driver() == catalog.Postgres {
			value = cmp.Or(value, os.Getenv("PG"+strings.ToUpper(parameter)))
		}
		if value != "" && value != "system" && parameter != "sslmode" {
			value = absolute(value)
		}
		if value != query.Get(parameter) {
			query.Set(parameter, value)
			address.RawQuery = strings.NewReplacer("+", "%20", "%2F", "/").Replace(query.Encode())
		}
	}
	return address.String()
}

// shellSecrets returns the secrets that this shell has for the catalog's connections. The owner tells what is lacking.
func (a *app) shellSecrets() map[string]source.Secret {
	secrets := map[string]source.Secret{}
	snapshot, _ := catalog.Load(a.root())
	for _, connection := range snapshot.Pipelines.Connections {
		secrets[strings.ToLower(connection.ID)], _ = source.FindSecret(a.root(), connection)
	}
	return secrets
}
