package knowledge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/index"
	"github.com/otflash/flash/index/extract"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// A Report tells what an import or a run did. One file's failure does not stop the others.
type Report struct {
	Documents []DocumentReport
	Removed   []string
	Failures  []Failure
}

// A DocumentReport tells what became of one document.
type DocumentReport struct {
	Name          string          `json:"name"`
	Ontology      string          `json:"ontology"`
	KnowledgeBase string          `json:"knowledgeBase"`
	ID            store.ID        `json:"id,omitzero"`
	Version       store.ID        `json:"version,omitzero"`
	Passages      int             `json:"passages"`
	Unchanged     bool            `json:"unchanged,omitzero"`
	Warnings      []phrase.Phrase `json:"warnings,omitempty"`
}

// A Failure is a file that was left as it had been.
type Failure struct {
	Name  string        `json:"name"`
	Error *engine.Error `json:"error"`
}

func reportOn(doc Document, b base) DocumentReport {
	return DocumentReport{
		Name:          doc.Name,
		Ontology:      b.ontology,
		KnowledgeBase: b.ID,
		ID:            doc.ID,
		Version:       doc.Version,
		Passages:      doc.Passages,
		Warnings:      doc.Gaps,
	}
}

// A batch reads files and commits them in batches.
type batch struct {
	*Service
	by     engine.Actor
	reader extract.Reader
	report Report

	pending []pendingChange
	// pendingBytes is how much text those changes hold.
	pendingBytes int
}

type pendingChange struct {
	*change
	base base
}

func (s *Service) newBatch(by engine.Actor) *batch {
	return &batch{Service: s, by: by, reader: extract.Reader{CacheDir: s.path(pdfCacheDir)}}
}

func (j *batch) fail(name string, err error) {
	j.report.Failures = append(j.report.Failures, Failure{Name: name, Error: message.Candid(err)})
}

func (j *batch) add(c *change, b base) error {
	c.by = j.by
	j.pending = append(j.pending, pendingChange{c, b})
	j.pendingBytes += max(c.before.Bytes, c.after.Bytes)
	if j.pendingBytes < batchBytes {
		return nil
	}
	return j.flush()
}

func (j *batch) flush() error {
	pending := j.pending
	j.pending, j.pendingBytes = nil, 0
	if err := j.commit(engine.Map(pending, func(p pendingChange) *change { return p.change })); err != nil {
		return fmt.Errorf("store the documents: %w", err)
	}
	for _, c := range pending {
		if c.isRemoval() {
			j.report.Removed = append(j.report.Removed, c.before.Name)
			continue
		}
		report := reportOn(c.after, c.base)
		report.Unchanged = c.passages == nil
		j.report.Documents = append(j.report.Documents, report)
	}
	return nil
}

// finish commits what is pending, even after a failure, and returns the report.
func (j *batch) finish(err error) (Report, error) {
	j.reader.Close()
	err = errors.Join(err, j.flush())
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
		return message.Error(engine.CodeFileUnreadable, "knowledge/unreadable",
			filepath.Base(path), refusal.Reason, refusal.Remedy)
	}
	return err
}

// revise returns the change that gives a document the content of a file.
// The same content keeps its version, unless forced or a better extractor has come.
func (j *batch) revise(
	ctx context.Context, before Document, path string, data []byte, encoding string, force bool,
) (*change, error) {
	c := &change{before: before, after: before}
	hash := engine.SHA256(data)
	if !force && hash == before.File.SHA256 && encoding == before.Encoding && !before.isOutmoded() {
		return c, nil
	}
	content, err := j.reader.Read(ctx, path, data, encoding)
	if err != nil {
		return nil, explain(path, err)
	}
	c.passages = index.Split(content)
	c.tables = content.Tables
	doc := &c.after
	doc.Version, doc.IsLost = before.Version+1, false
	doc.CreatedAt = j.Now()
	doc.File.SHA256 = hash
	doc.Encoding = encoding
	doc.Bytes = len(content.Text)
	doc.Passages = len(c.passages)
	doc.Gaps, doc.UnreadPages = content.Gaps, content.UnreadPages
	doc.Extractor = extract.Edition(path)
	doc.Tables = engine.Map(content.Tables, func(t extract.Table) span { return span{Start: t.Start, End: t.End} })
	return c, nil
}

func (c *change) readFrom(path string, info os.FileInfo) {
	c.after.File.Path = path
	c.after.File.Size = info.Size()
	c.after.File.Modified = info.ModTime()
}

// A documentsByName finds documents by their base and their name in any letter case.
type documentsByName map[nameKey]Document

type nameKey struct {
	base store.ID
	name string
}

func keyOf(base store.ID, name string) nameKey { return nameKey{base, strings.ToLower(name)} }

func byName(all []Document) documentsByName {
	named := documentsByName{}
	for _, doc := range all {
		named[keyOf(doc.BaseID, doc.Name)] = doc
	}
	return named
}
