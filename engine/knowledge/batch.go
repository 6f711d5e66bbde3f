package knowledge

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/index"
	"github.com/otflash/flash/index/extract"
	"github.com/otflash/flash/store"
)

// A Report tells what an import or a run did. One file's failure does not stop the others.
type Report struct {
	Documents []DocumentReport
	Removed   []string
	Failures  []Failure
}

// A DocumentReport tells what became of one document.
type DocumentReport struct {
	Name          string   `json:"name"`
	Ontology      string   `json:"ontology"`
	KnowledgeBase string   `json:"knowledgeBase"`
	ID            store.ID `json:"id,omitzero"`
	Version       store.ID `json:"version,omitzero"`
	Passages      int      `json:"passages"`
	Unchanged     bool     `json:"unchanged,omitzero"`
	Warnings      []string `json:"warnings,omitempty"`
}

// A Failure is a file that was left as it had been.
type Failure struct {
	Name  string        `json:"name"`
	Error *engine.Error `json:"error"`
}

func reportOn(doc Document, b base) DocumentReport {
	return DocumentReport{Name: doc.Name, Ontology: b.ontology, KnowledgeBase: b.ID, ID: doc.ID, Version: doc.Version, Passages: doc.Passages, Warnings: doc.Gaps}
}

// A batch reads files and commits them in batches.
type batch struct {
	*Service
	reader extract.Reader
	report Report

	pending []*change
	bases   []base // of each pending change
	bytes   int
}

func (s *Service) newBatch() *batch {
	return &batch{Service: s, reader: extract.Reader{CacheDir: s.path(pdfCacheDir)}}
}

func (j *batch) fail(name string, err error) {
	j.report.Failures = append(j.report.Failures, Failure{Name: name, Error: message.Candid(err)})
}

func (j *batch) add(c *change, b base) error {
	j.pending, j.bases, j.bytes = append(j.pending, c), append(j.bases, b), j.bytes+max(c.before.Bytes, c.after.Bytes)
	if j.bytes < batchBytes {
		return nil
	}
	return j.flush()
}

func (j *batch) flush() error {
	pending, bases := j.pending, j.bases
	j.pending, j.bases, j.bytes = nil, nil, 0
	if err := j.commit(pending); err != nil {
		return err
	}
	for i, c := range pending {
		if c.isRemoval() {
			j.report.Removed = append(j.report.Removed, c.before.Name)
			continue
		}
		report := reportOn(c.after, bases[i])
		report.Unchanged = c.passages == nil
		j.report.Documents = append(j.report.Documents, report)
	}
	return nil
}

// finish commits what is pending, even after a failure, and returns the report.
func (j *batch) finish(err error) (Report, error) {
	err = errors.Join(err, j.flush(), j.reader.Close())
	return j.report, err
}

func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, message.Error(engine.CodeFileUnavailable, "knowledge/not_regular_file", path)
	case info.Size() > extract.MaxFileBytes:
		return nil, explain(path, extract.ErrTooLarge)
	}
	return os.ReadFile(path)
}

func explain(path string, err error) error {
	if refusal, ok := errors.AsType[*extract.Error](err); ok {
		return message.Error(engine.CodeFileUnreadable, "knowledge/unnamed", filepath.Base(path), refusal.Reason, refusal.Remedy)
	}
	return err
}

// revise returns the change that gives a document the content of a file. The same content keeps its version, unless forced.
func (j *batch) revise(ctx context.Context, before Document, path string, data []byte, encoding string, force bool) (*change, error) {
	c := &change{before: before, after: before}
	hash := engine.SHA256(data)
	if !force && hash == before.File.SHA256 && encoding == before.Encoding {
		return c, nil
	}
	content, err := j.reader.Read(ctx, path, data, encoding)
	if err != nil {
		return nil, explain(path, err)
	}
	c.passages, c.tables = index.Split(content), content.Tables
	doc := &c.after
	doc.Version, doc.CreatedAt, doc.File.SHA256, doc.Encoding = before.Version+1, j.Now(), hash, encoding
	doc.Bytes, doc.Passages, doc.Gaps = len(content.Text), len(c.passages), content.Gaps
	doc.Tables = engine.Map(content.Tables, func(t extract.Table) span { return span{Start: t.Start, End: t.End} })
	return c, nil
}

func (c *change) readFrom(path string, info os.FileInfo) {
	c.after.File.Path, c.after.File.Size, c.after.File.Modified = path, info.Size(), info.ModTime()
}

// A shelf finds documents by their base and their name in any letter case.
type shelf map[shelfKey]Document

type shelfKey struct {
	base store.ID
	name string
}

func keyOf(base store.ID, name string) shelfKey { return shelfKey{base, strings.ToLower(name)} }

func shelve(all []Document) shelf {
	byName := shelf{}
	for _, doc := range all {
		byName[keyOf(doc.BaseID, doc.Name)] = doc
	}
	return byName
}
