package knowledge

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// A RunRequest asks to index what changed. Only names one knowledge base or document, in Ontology if that is given.
type RunRequest struct {
	Only, Ontology string
	Force          bool
}

// Run brings the documents in line with the catalog and the files. matched is false if Only names nothing.
func (s *Service) Run(
	ctx context.Context, req RunRequest, progress engine.Reporter,
) (report Report, matched bool, err error) {
	snapshot, err := catalog.Load(s.Root)
	if err != nil {
		return report, false, err
	}
	bases, err := s.declare(&snapshot.Catalog)
	if err != nil {
		return report, false, err
	}
	all, err := s.allDocuments()
	if err != nil {
		return report, false, err
	}
	j := &runJob{batch: s.newBatch(engine.ActorOf(ctx)), req: req, all: all, named: byName(all), progress: progress}
	for _, b := range bases {
		if err == nil && (req.Only == "" || fits(req.Ontology, b.ontology)) {
			err = j.runBase(ctx, b)
		}
	}
	// A catalog that is gone altogether was lost, not emptied on purpose.
	if err == nil && req.Only == "" && len(snapshot.Ontologies.Ontologies) > 0 {
		err = j.withdraw(bases)
	}
	report, err = j.finish(err)
	return report, j.matched, err
}

type runJob struct {
	*batch
	req      RunRequest
	all      []Document
	named    documentsByName
	progress engine.Reporter
	matched  bool
}

func (j *runJob) wants(b base, name string) bool {
	wanted := j.req.Only == "" || strings.EqualFold(j.req.Only, b.ID) || strings.EqualFold(j.req.Only, name)
	j.matched = j.matched || wanted
	return wanted
}

func (j *runJob) runBase(ctx context.Context, b base) error {
	members, err := j.members(b)
	if err != nil {
		return err
	}
	if len(members) == 0 && len(b.Exclude) == 0 && j.wants(b, "") {
		patterns := message.Commas(b.Files)
		j.fail(b.ID, message.Error(engine.CodeFileUnavailable, "knowledge/base_without_files", patterns, b.ID))
		return nil
	}
	taken := map[nameKey]string{}
	for i, m := range j.keepingNames(b, members) {
		step := phrase.Of("progress/reading_documents")
		j.progress(engine.Progress{Step: step, Done: int64(i), Total: int64(len(members))})
		key := keyOf(b.record.ID, m.name)
		switch other := taken[key]; {
		case !j.wants(b, m.name):
		case other != "":
			j.fail(m.path, message.Error(engine.CodeNameTaken, "knowledge/name_taken_in_run", other, m.name))
		default:
			if err := cmp.Or(j.runFile(ctx, b, m, j.named[key]), ctx.Err()); err != nil {
				return err
			}
		}
		taken[key] = cmp.Or(taken[key], m.path)
	}
	for _, doc := range j.all {
		if doc.BaseID == b.record.ID && taken[keyOf(doc.BaseID, doc.Name)] == "" && j.wants(b, doc.Name) {
			if err := j.add(&change{before: doc}, b); err != nil {
				return err
			}
		}
	}
	return nil
}

// keepingNames gives each file that already makes a document that document's name, and puts those files first.
func (j *runJob) keepingNames(b base, members []member) []member {
	names := map[string]string{}
	for _, doc := range j.all {
		if doc.BaseID == b.record.ID {
			names[doc.File.Path] = doc.Name
		}
	}
	var known, others []member
	for _, m := range members {
		if name := names[m.path]; name != "" {
			known = append(known, member{path: m.path, name: name})
		} else {
			others = append(others, m)
		}
	}
	return append(known, others...)
}

func isUntouched(doc Document, path string, info os.FileInfo) bool {
	return doc.File.Path == path && doc.File.Size == info.Size() && doc.File.Modified.Equal(info.ModTime())
}

func (j *runJob) runFile(ctx context.Context, b base, m member, before Document) error {
	info, err := os.Stat(j.path(m.path))
	if err == nil && !j.req.Force && isUntouched(before, m.path, info) && !before.isOutmoded() {
		report := reportOn(before, b)
		report.Unchanged = true
		j.report.Documents = append(j.report.Documents, report)
		return nil
	}
	var data []byte
	if err == nil {
		data, err = readFile(j.path(m.path))
	}
	var c *change
	if err == nil {
		c, err = j.revise(ctx, before, m.path, data, cmp.Or(before.Encoding, b.Encoding), j.req.Force)
	}
	if err != nil {
		j.fail(m.path, err)
		return nil
	}
	c.readFrom(m.path, info)
	c.after.BaseID = b.record.ID
	c.after.Name = cmp.Or(before.Name, m.name)
	return j.add(c, b)
}

// withdraw removes the knowledge bases that the catalog no longer declares, with their documents.
func (j *runJob) withdraw(bases []base) error {
	declared := func(id store.ID) bool {
		return slices.ContainsFunc(bases, func(b base) bool { return b.record.ID == id })
	}
	dir, err := j.DB.Directory()
	if err != nil {
		return err
	}
	for _, stored := range dir.KnowledgeBases {
		if declared(stored.ID) || stored.Confirmed {
			continue
		}
		err := j.DB.Update(func(tx *store.Tx) error { return store.KnowledgeBases.Delete(tx, stored.ID.Key()) })
		if err != nil {
			return err
		}
	}
	for _, doc := range j.all {
		if !declared(doc.BaseID) && doc.Confirmation == nil {
			if err := j.add(&change{before: doc}, base{}); err != nil {
				return err
			}
		}
	}
	return nil
}
