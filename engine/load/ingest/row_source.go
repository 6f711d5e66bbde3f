package ingest

import (
	"context"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A rowSource is where the rows of tables come from: the files in data/, a bucket's objects, or one snapshot of a
// database. All that follows its inputs is the same for each: transforms, rollups, parts and publishing.
type rowSource interface {
	// inputs makes a table's content, as it is now, readable on this machine.
	inputs(ctx context.Context, v *versionBuild) ([]input, error)
	// confirm has the last word once all the tables of a connection are built.
	confirm(ctx context.Context, c *change) error
}

// localFiles is also the source of a bucket's tables, once its objects have been mirrored in data/.
type localFiles struct{}

func (localFiles) inputs(_ context.Context, v *versionBuild) ([]input, error) { return v.listInputs() }

func (localFiles) confirm(context.Context, *change) error { return nil }

func fingerprintsOf(inputs []input) []store.InputFile {
	return engine.Map(inputs, func(in input) store.InputFile { return in.fingerprint })
}

// runSource makes a table's next version ready, unless it would be the same as the last.
func (c *change) runSource(ctx context.Context, from rowSource, declaration catalog.Source, force bool) error {
	v, err := c.newVersion(declaration)
	if err != nil {
		return err
	}
	defer v.discard()
	if declaration.IsLive() {
		return c.runLive(ctx, v)
	}
	v.rereads = force
	v.files, err = from.inputs(ctx, v)
	if err != nil {
		return err
	}
	if v.table.ID != 0 && !force && c.isCurrent(&c.snapshot.Catalog, v.table, declaration, fingerprintsOf(v.files)) {
		c.report.unchanged(declaration, v.table.Current)
		c.kept = append(c.kept, v)
		return nil
	}
	if err := v.buildFromInputs(ctx, c.snapshot); err != nil {
		return err
	}
	if declaration.IsCopied() {
		if err := c.finishCopy(v); err != nil {
			return err
		}
	}
	return c.makeReady(ctx, v)
}

// runTogether makes the next versions of all of a connection's tables ready, or of none.
func (c *change) runTogether(ctx context.Context, from rowSource, connection catalog.Connection, force bool) error {
	ready, kept, reported := len(c.ready), len(c.kept), len(c.report.Tables)
	var err error
	for _, declaration := range c.snapshot.Pipelines.Sources {
		if err == nil && connection.Feeds(declaration) {
			err = c.runSource(ctx, from, declaration, force)
		}
	}
	if err == nil {
		err = from.confirm(ctx, c)
	}
	if err != nil {
		c.ready, c.kept, c.report.Tables = c.ready[:ready], c.kept[:kept], c.report.Tables[:reported]
		return err
	}
	c.report.Mirrored = append(c.report.Mirrored, basesFilledBy(&c.snapshot.Catalog, connection)...)
	return nil
}

func basesFilledBy(c *catalog.Catalog, connection catalog.Connection) (bases []BaseName) {
	for _, ontology := range c.Ontologies.Ontologies {
		for _, base := range ontology.KnowledgeBases {
			if connection.Fills(base.Files) {
				bases = append(bases, BaseName{Name: base.ID, Ontology: ontology.ID})
			}
		}
	}
	return bases
}

// runConnection copies again all that comes through a connection.
func (c *change) runConnection(ctx context.Context, connection catalog.Connection, req RunRequest) error {
	given := req.Secrets[strings.ToLower(connection.ID)]
	if connection.Driver() == catalog.S3 {
		if _, err := c.mirror(ctx, connection, given); err != nil {
			return err
		}
		return pointToReader(c.runTogether(ctx, localFiles{}, connection, req.Force))
	}
	db, err := c.openDatabase(ctx, connection, given)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.begin(ctx, c.snapshot.Pipelines.Sources); err != nil {
		return err
	}
	return c.runTogether(ctx, db, connection, req.Force)
}

// signIn calls try with the secret that a command brought from its own shell. Without one, it tries the last that
// worked, and then what this process finds. So a password serves the refreshes of an owner that never had the variable.
func (s *Service) signIn(connection catalog.Connection, given source.Secret, try func(source.Secret) error) error {
	if s.options.Drivers.OpenDatabase == nil {
		return message.Error(CodeUnsupported, "connection/no_drivers")
	}
	// A URL that has been edited is not sent what was given for another.
	key := hashOf(connection.URL, connection.Endpoint, connection.PasswordEnv, connection.PasswordFile)
	if given.Password != "" || len(given.Environment) > 0 {
		err := try(given)
		if err == nil && connection.PasswordFile == "" {
			s.secrets[key] = given
		}
		return err
	}
	var refusal error
	if last, isKnown := s.secrets[key]; isKnown {
		refusal = try(last)
		if !engine.HasCode(refusal, source.CodeSignIn) {
			return refusal
		}
	}
	own, err := source.FindSecret(s.Root, connection)
	switch {
	case err != nil && refusal != nil:
		return refusal
	case err != nil:
		return err
	}
	return try(own)
}
