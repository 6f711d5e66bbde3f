package ingest

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/meaning/guess"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// A ConnectRequest asks to declare a database or a bucket with what it holds, and to copy that.
type ConnectRequest struct {
	// Connection needs no id. Where the catalog has one to the same place, what this one sets is added to it.
	Connection catalog.Connection `json:"connection"`
	Secret     source.Secret      `json:"secret"`
	Ontology   string             `json:"ontology,omitempty"`
	// Name names a database's one table, or makes one table of a bucket's objects.
	Name string `json:"name,omitempty"`
	// Replace takes over the tables whose names are taken.
	Replace bool `json:"replace,omitzero"`
	DryRun  bool `json:"dryRun,omitzero"`
	// For a database, Options has only types, each for a column or a table.column.
	Options catalog.ReadOptions `json:"options"`

	// Tables and Schemas narrow what is copied of a database. Cursors are each a column or a table.column.
	Tables  []string `json:"tables,omitempty"`
	Schemas []string `json:"schemas,omitempty"`
	Cursors []string `json:"cursors,omitempty"`
	// KnowledgeBase takes a bucket's documents.
	KnowledgeBase string `json:"knowledgeBase,omitempty"`

	// mustBeNew refuses a place to which the ontology has a connection, whose settings would else be overwritten.
	mustBeNew bool
}

// A connecting is the import of one database or bucket.
type connecting struct {
	*change
	req        ConnectRequest
	connection catalog.Connection
	isNew      bool
	ontology   string
}

// Connect imports a database or a bucket. If any part of it fails, nothing changes.
func (s *Service) Connect(ctx context.Context, req ConnectRequest, progress engine.Reporter) (Report, error) {
	if err := checkOptions(req.Options); err != nil {
		return Report{}, err
	}
	if issues := req.Connection.Check(""); len(issues) > 0 {
		return Report{}, message.Error(engine.CodeInvalidArgument, "connection/not_valid", issues[0].Message)
	}
	return s.change(ctx, progress, guess.Seek, func(c *change) (err error) {
		c.report.DryRun = req.DryRun
		job := &connecting{change: c, req: req}
		if err := job.findConnection(); err != nil {
			return err
		}
		if req.mustBeNew && !job.isNew {
			return message.Error(engine.CodeNameTaken, "editing/already_connected", job.ontology, job.connection.ID)
		}
		if job.connection.Driver() == catalog.S3 {
			err = job.importObjects(ctx)
		} else {
			err = job.importTables(ctx)
		}
		if err == nil {
			c.outcomes = append(c.outcomes, outcomeOf(job.connection, nil))
		}
		return err
	})
}

// placeOf identifies where a connection leads, whoever signs in there and however.
func placeOf(c catalog.Connection) string {
	address, err := url.Parse(c.URL)
	if err != nil || c.Driver() == catalog.SQLite || c.Driver() == catalog.S3 {
		return hashOf(c.Driver(), strings.TrimSuffix(c.Path(), "/"), c.Endpoint)
	}
	query := address.Query()
	return hashOf(c.Driver(), address.Host, address.Path,
		query.Get("host"), query.Get("port"), query.Get("dbname"), query.Get("service"), query.Get("socket"))
}

// findConnection takes the ontology's connection to the request's place, or makes one.
func (j *connecting) findConnection() (err error) {
	given, declared := j.req.Connection, &j.snapshot.Catalog
	within, _ := filepath.Rel(j.Root, given.Path())
	if given.Driver() == catalog.SQLite && filepath.IsLocal(within) {
		given.URL = "sqlite:" + within // so that the workspace can be moved
	}
	for _, ontology := range declared.Ontologies.Ontologies {
		own := declared.Within(func(name string) bool { return strings.EqualFold(name, ontology.ID) })
		at := slices.IndexFunc(own.Pipelines.Connections, func(c catalog.Connection) bool {
			return placeOf(c) == placeOf(given)
		})
		if at >= 0 && (j.req.Ontology == "" || strings.EqualFold(j.req.Ontology, ontology.ID)) {
			j.connection, j.ontology = overlayConnection(own.Pipelines.Connections[at], given), ontology.ID
			return nil
		}
	}
	j.ontology, err = ontologyFor(declared, j.req.Ontology, "")
	if existing := declared.Ontology(j.ontology); existing != nil {
		j.ontology = existing.ID
	}
	j.connection, j.isNew = given, true
	taken := map[string]bool{}
	for _, other := range declared.Pipelines.Connections {
		taken[strings.ToLower(other.ID)] = true
		if placeOf(other) == placeOf(given) { // in another ontology
			j.connection.LeaveOut = withNames(j.connection.LeaveOut, other.LeaveOut)
		}
	}
	for j.connection.ID == "" || given.Driver() == catalog.S3 && !isGone(j.path(j.connection.Folder())) {
		j.connection.ID = engine.UniqueName(connectionName(given), taken)
	}
	return err
}

// overlayConnection returns a saved connection with what is newly given on top. No column stops being left out.
func overlayConnection(saved, given catalog.Connection) catalog.Connection {
	saved.URL = given.URL
	if given.PasswordEnv+given.PasswordFile != "" {
		saved.PasswordEnv, saved.PasswordFile = given.PasswordEnv, given.PasswordFile
	}
	saved.Region, saved.Profile = cmp.Or(given.Region, saved.Region), cmp.Or(given.Profile, saved.Profile)
	saved.Refresh, saved.Timeout = cmp.Or(given.Refresh, saved.Refresh), cmp.Or(given.Timeout, saved.Timeout)
	saved.LeaveOut = withNames(saved.LeaveOut, given.LeaveOut)
	return saved
}

func withNames(names, more catalog.Names) catalog.Names {
	names = slices.Clone(names)
	for _, name := range more {
		if engine.IndexFold(names, name) < 0 {
			names = append(names, name)
		}
	}
	return names
}

var unfitInName = regexp.MustCompile(`[^\pL\pN_-]+`)

// connectionName is that of the database, the file, or the last folder of the bucket.
func connectionName(c catalog.Connection) string {
	const maxRunes = 40
	place, _, _ := strings.Cut(c.Path(), "?")
	name := path.Base(place)
	if c.Driver() == catalog.SQLite || c.Driver() == catalog.S3 {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	runes := []rune(strings.Trim(unfitInName.ReplaceAllString(name, "_"), "_"))
	return cmp.Or(string(runes[:min(len(runes), maxRunes)]), string(c.Driver()))
}

// declareConnection puts the connection into the change's catalog, as it is now.
func (j *connecting) declareConnection() {
	j.isEdited = true
	if declared := j.snapshot.Connection(j.connection.ID); declared != nil {
		*declared = j.connection
	} else {
		j.snapshot.Pipelines.Connections = append(j.snapshot.Pipelines.Connections, j.connection)
	}
}

// takeName returns the source of a table's name, for the caller to give a reader.
func (j *connecting) takeName(name string) (catalog.Source, error) {
	declared, err := sourceFor(&j.snapshot.Catalog, j.ontology, name)
	if err != nil || declared.Reader.Kind == "" {
		return declared, err
	}
	if !j.req.Replace {
		return declared, message.Error(engine.CodeNameTaken, "connection/name_taken", declared.TableName(), j.ontology)
	}
	// A database that has moved must not start to give what was left out of it.
	if former := j.snapshot.ConnectionOf(declared); former != nil && j.connection.Driver() != catalog.S3 {
		j.connection.LeaveOut = withNames(j.connection.LeaveOut, former.LeaveOut)
	}
	return declared, nil
}

// connectionsInUse returns the ids of those that a table or a knowledge base comes through.
func connectionsInUse(c *catalog.Catalog) (ids []string) {
	for _, connection := range c.Pipelines.Connections {
		if c.Uses(connection) {
			ids = append(ids, connection.ID)
		}
	}
	return ids
}

// dropAbandoned takes out of a catalog the connections that were in use, and no longer are.
func dropAbandoned(c *catalog.Catalog, wereInUse []string) {
	c.Pipelines.Connections = slices.DeleteFunc(c.Pipelines.Connections, func(connection catalog.Connection) bool {
		return slices.Contains(wereInUse, connection.ID) && !c.Uses(connection)
	})
}
