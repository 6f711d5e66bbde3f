package ingest

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/index/extract"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// importObjects mirrors a bucket, and declares its tables and documents as those of a folder in data/.
func (j *connecting) importObjects(ctx context.Context) (err error) {
	if j.req.DryRun {
		return message.Error(engine.CodeInvalidArgument, "connection/no_dry_run")
	}
	folder := j.connection.Folder()
	defer func() {
		if err != nil && j.isNew { // the folder was not there before
			forget := func(tx *store.Tx) error { return store.Mirrors.Delete(tx, folder) }
			err = errors.Join(err, os.RemoveAll(j.path(folder)), j.DB.Update(forget))
		}
	}()
	paths, err := j.mirror(ctx, j.connection, j.req.Secret)
	if err != nil {
		return err
	}
	j.declareConnection()
	tables := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !source.IsTableAmong(path) })
	documents := slices.DeleteFunc(paths, func(path string) bool { return !extract.IsDocument(path) })
	if err := j.declareObjectTables(tables); err != nil {
		return err
	}
	switch {
	case len(documents) == 0:
	case j.req.Name == "" || len(tables) == 0 || j.req.KnowledgeBase != "":
		err = j.declareBase(cmp.Or(j.req.KnowledgeBase, j.req.Name, j.connection.ID))
	default:
		j.report.Notes = append(j.report.Notes, phrase.Of("connection/documents_left_out", someOf(documents)))
	}
	if err != nil {
		return err
	}
	return j.runTogether(ctx, localFiles{}, j.connection, false)
}

// declareObjectTables makes one table of all the objects under a name, now and later, and else one of each.
func (j *connecting) declareObjectTables(paths []string) error {
	folder := j.connection.Folder() + "/"
	if j.req.Name != "" && len(paths) > 0 {
		reader := catalog.Reader{Kind: catalog.KindAuto, Files: catalog.Patterns{folder + "**"}, FolderColumns: true}
		return j.declareObjectTable(j.req.Name, reader)
	}
	named := map[string]string{}
	for _, path := range paths {
		name := source.TableNameOf(path)
		if other := named[strings.ToLower(name)]; other != "" || len(source.FolderColumns(path)) > 0 {
			return message.Error(engine.CodeInvalidArgument, "connection/objects_need_a_name", j.connection.URL)
		}
		named[strings.ToLower(name)] = path
		if err := j.declareObjectTable(name, source.ReaderFor(folder+path, catalog.ReadOptions{})); err != nil {
			return err
		}
	}
	return nil
}

func (j *connecting) declareObjectTable(name string, reader catalog.Reader) (err error) {
	var declared catalog.Source
	existing := j.snapshot.Table(j.ontology, name)
	if existing != nil && slices.Equal(existing.Reader.Files, reader.Files) {
		declared = *existing
	} else {
		declared, err = j.takeName(name)
		declared.Reader = reader
	}
	declared.Reader.ReadOptions = overlay(declared.Reader.ReadOptions, j.req.Options)
	if err == nil {
		j.declareSource(declared)
	}
	return err
}

// declareBase has a knowledge base read the bucket's documents, unless one does.
func (j *connecting) declareBase(name string) error {
	if problem := catalog.NameProblem(name, j.ontology); !problem.IsZero() {
		return message.Error(engine.CodeInvalidArgument, "knowledge/bad_base_name", name, problem)
	}
	ontology := j.declareOntology(j.ontology)
	isFilled := func(base catalog.KnowledgeBase) bool { return j.connection.Fills(base.Files) }
	if slices.ContainsFunc(ontology.KnowledgeBases, isFilled) {
		return nil
	}
	if ontology.KnowledgeBase(name) == nil {
		added := catalog.KnowledgeBase{ID: name, Enabled: new(true), Encoding: j.req.Options.Encoding}
		ontology.KnowledgeBases = append(ontology.KnowledgeBases, added)
	}
	base := ontology.KnowledgeBase(name)
	base.Files = append(base.Files, j.connection.Folder()+"/**")
	return nil
}
