package catalog

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/store/phrase"
)

// The kinds of reader that name no format.
const (
	// KindDatabase copies a table through a connection.
	KindDatabase = "database"
	// KindAuto reads each file as its extension says, and passes over those that are no tables.
	KindAuto = "auto"
)

// A Driver is a kind of place that a connection leads to.
type Driver string

// The drivers.
const (
	Postgres Driver = "postgres"
	MySQL    Driver = "mysql"
	SQLite   Driver = "sqlite"
	S3       Driver = "s3"
)

var driversByScheme = map[string]Driver{
	"postgres": Postgres, "postgresql": Postgres, "mysql": MySQL, "mariadb": MySQL, "sqlite": SQLite, "s3": S3,
}

// What holds where the catalog says nothing.
const (
	DefaultTimeout     = 2 * time.Minute
	DefaultFullCopy    = 24 * time.Hour
	DefaultTimeOverlap = 5 * time.Minute
	DefaultStepOverlap = 1000
)

// A Connection declares a database or a bucket that Flash copies from. It names a password, and never holds one.
type Connection struct {
	ID  string `json:"id"`
	URL string `json:"url"`
	// PasswordEnv names a variable, and PasswordFile a file.
	PasswordEnv  string `json:"password_env,omitempty"`
	PasswordFile string `json:"password_file,omitempty"`
	// Endpoint, Region and Profile are for a bucket.
	Endpoint string `json:"endpoint,omitempty"`
	Region   string `json:"region,omitempty"`
	Profile  string `json:"profile,omitempty"`
	// LeaveOut names the columns that are never read, each as column or table.column.
	LeaveOut Names `json:"leave_out,omitempty"`

	Refresh string `json:"refresh,omitempty"`
	// FullCopy is how long a table with a cursor may go without being copied whole.
	FullCopy string `json:"full_copy,omitempty"`
	// Timeout is how long the source may stay silent.
	Timeout string `json:"timeout,omitempty"`
}

// DriverOf returns the driver that a URL's scheme names, or "".
func DriverOf(address string) Driver {
	scheme, _, hasScheme := strings.Cut(address, ":")
	if !hasScheme {
		return ""
	}
	return driversByScheme[strings.ToLower(scheme)]
}

// Driver tells what the connection leads to.
func (c Connection) Driver() Driver { return DriverOf(c.URL) }

// Path is the URL less its scheme: a SQLite file, or a bucket and its prefix. Neither is percent-encoded.
func (c Connection) Path() string {
	_, rest, _ := strings.Cut(c.URL, ":")
	return strings.TrimPrefix(rest, "//")
}

// Folder is where the copies of a bucket's objects are kept.
func (c Connection) Folder() string { return "data/s3/" + c.ID }

// durationOr returns fallback for an empty duration. Check refuses a bad one.
func durationOr(text string, fallback time.Duration) time.Duration {
	parsed, _ := time.ParseDuration(text)
	return cmp.Or(parsed, fallback)
}

// RefreshInterval is how often a server copies again, or zero for never.
func (c Connection) RefreshInterval() time.Duration { return durationOr(c.Refresh, 0) }

// FullCopyInterval is FullCopy, or its default.
func (c Connection) FullCopyInterval() time.Duration { return durationOr(c.FullCopy, DefaultFullCopy) }

// SilenceLimit is Timeout, or its default.
func (c Connection) SilenceLimit() time.Duration { return durationOr(c.Timeout, DefaultTimeout) }

// IsCopied reports whether the source's rows come from a database.
func (s Source) IsCopied() bool { return s.Reader.Kind == KindDatabase }

// Connection finds a connection by id, or returns nil.
func (c *Catalog) Connection(id string) *Connection {
	return pick(c.Pipelines.Connections, func(other Connection) bool { return strings.EqualFold(other.ID, id) })
}

// ConnectionOf returns the connection that a source's rows come through, or nil.
func (c *Catalog) ConnectionOf(source Source) *Connection {
	return pick(c.Pipelines.Connections, func(connection Connection) bool { return connection.Feeds(source) })
}

// Feeds reports whether a source's rows come through the connection.
func (c Connection) Feeds(source Source) bool {
	return strings.EqualFold(source.Reader.Connection, c.ID) || c.Fills(source.Reader.Files)
}

// Fills reports whether patterns read the copies of the connection's objects.
func (c Connection) Fills(patterns Patterns) bool {
	isInFolder := func(pattern string) bool { return strings.HasPrefix(pattern, c.Folder()+"/") }
	return c.Driver() == S3 && slices.ContainsFunc(patterns, isInFolder)
}

// Uses reports whether a table or a knowledge base of the catalog comes through a connection.
func (c *Catalog) Uses(connection Connection) bool {
	isFilled := func(base KnowledgeBase) bool { return connection.Fills(base.Files) }
	return slices.ContainsFunc(c.Pipelines.Sources, connection.Feeds) ||
		slices.ContainsFunc(c.Ontologies.Ontologies, func(o Ontology) bool {
			return slices.ContainsFunc(o.KnowledgeBases, isFilled)
		})
}

// URLProblem says what is wrong with a connection's URL. It never quotes the URL, which may hold a password.
func (c Connection) URLProblem() phrase.Phrase {
	switch c.Driver() {
	case "":
		return phrase.Of("connection/unknown_scheme")
	case SQLite, S3:
		bucket, _, _ := strings.Cut(c.Path(), "/")
		if c.Path() == "" || c.Driver() == S3 && bucket == "" {
			return phrase.Of("connection/bad_url")
		}
		if c.Driver() == S3 && strings.Contains(bucket+c.Endpoint, "@") {
			return phrase.Of("connection/keys_in_url")
		}
		return phrase.Phrase{}
	}
	parsed, err := url.Parse(c.URL)
	// A password with a / or a # in it ends the host early, and leaves its @ in the rest.
	if err != nil || parsed.Opaque != "" || parsed.User == nil && strings.Contains(parsed.Path+parsed.Fragment, "@") {
		return phrase.Of("connection/bad_url")
	}
	_, hasPassword := parsed.User.Password()
	query := strings.ToLower(parsed.RawQuery)
	if hasPassword || strings.Contains(query, "password=") || strings.Contains(query, "pwd=") {
		return phrase.Of("connection/password_in_url")
	}
	return phrase.Phrase{}
}

func (c *Catalog) checkConnections() []Issue {
	all := c.Pipelines.Connections
	issues := checkIDs("pipelines.connections", all, func(connection Connection) string { return connection.ID })
	for i, connection := range all {
		issues = append(issues, connection.Check(fmt.Sprintf("pipelines.connections[%d]", i))...)
	}
	return issues
}

// Check finds the issues of a connection, which stands at a place in the catalog.
func (c Connection) Check(at string) (issues []Issue) {
	if problem := c.URLProblem(); !problem.IsZero() {
		return []Issue{{Path: at + ".url", Message: problem}}
	}
	for _, interval := range [][2]string{{"refresh", c.Refresh}, {"full_copy", c.FullCopy}, {"timeout", c.Timeout}} {
		if interval[1] != "" && durationOr(interval[1], 0) < MinRefresh {
			issues = append(issues, NewIssue(at+"."+interval[0], "connection/bad_interval", interval[0], MinRefresh))
		}
	}
	hasPassword, isBucket := c.PasswordEnv+c.PasswordFile != "", c.Driver() == S3
	top, _, _ := strings.Cut(path.Clean(c.PasswordFile), "/")
	switch {
	case c.PasswordEnv != "" && c.PasswordFile != "":
		issues = append(issues, NewIssue(at, "connection/two_passwords"))
	case hasPassword && (isBucket || c.Driver() == SQLite):
		issues = append(issues, NewIssue(at, "connection/takes_no_password"))
	case top == "data" || top == "catalog":
		issues = append(issues, NewIssue(at+".password_file", "connection/password_would_be_backed_up"))
	case !isBucket && c.Endpoint+c.Region+c.Profile != "":
		issues = append(issues, NewIssue(at, "connection/only_for_buckets"))
	case isBucket && (len(c.LeaveOut) > 0 || c.FullCopy != ""):
		issues = append(issues, NewIssue(at, "connection/only_for_databases"))
	case isBucket && (strings.ContainsAny(c.ID, `/\*?[]{}`) || strings.HasPrefix(c.ID, ".")):
		issues = append(issues, NewIssue(at+".id", "connection/id_names_a_folder"))
	}
	return issues
}

// checkCopy finds the issues of a source that is copied from a database.
func (c *Catalog) checkCopy(s Source, path string) (issues []Issue) {
	reader, at := s.Reader, path+".reader"
	if connection := c.Connection(reader.Connection); connection == nil || connection.Driver() == S3 {
		issues = append(issues, NewIssue(at+".connection", "connection/not_declared", reader.Connection))
	}
	reader.Types = nil
	readsFiles := len(reader.Files)+len(reader.PerFile) > 0 || !reflect.ValueOf(reader.ReadOptions).IsZero()
	if readsFiles || reader.Table == "" {
		issues = append(issues, NewIssue(at, "connection/reader_keys"))
	}
	if reader.Cursor != "" && s.Retain == RetainAggregates {
		issues = append(issues, NewIssue(at+".cursor", "connection/cursor_needs_rows"))
	}
	steps, notSteps := strconv.ParseInt(reader.Overlap, 10, 64)
	span, notSpan := time.ParseDuration(reader.Overlap)
	isOverlap := (notSteps == nil || notSpan == nil) && steps >= 0 && span >= 0 && reader.Cursor != ""
	if reader.Overlap != "" && !isOverlap {
		issues = append(issues, NewIssue(at+".overlap", "connection/bad_overlap"))
	}
	return issues
}
