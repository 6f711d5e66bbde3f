package knowledge

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// DefaultBase takes the documents that name no other knowledge base.
const DefaultBase = "documents"

// An ImportRequest asks to copy documents into the workspace, declare them and index them.
type ImportRequest struct {
	Files                                   []File
	Ontology, KnowledgeBase, Name, Encoding string
	// Replace lets a file take the name of a document that was made from another.
	Replace bool
}

// checkNames checks those of the names that are given.
func (req ImportRequest) checkNames() error {
	problem := catalog.NameProblem(req.Name)
	if !fs.ValidPath(req.Name) || isHidden(req.Name) {
		problem = phrase.Of("knowledge/name_not_plain_path")
	}
	if req.Name != "" && !problem.IsZero() {
		return message.Error(engine.CodeInvalidArgument, "load/bad_name", req.Name, problem)
	}
	if problem := catalog.NameProblem(req.Ontology); req.Ontology != "" && !problem.IsZero() {
		return message.Error(engine.CodeInvalidArgument, "load/bad_ontology_name", req.Ontology, problem)
	}
	if problem := catalog.NameProblem(req.KnowledgeBase); req.KnowledgeBase != "" && !problem.IsZero() {
		return message.Error(engine.CodeInvalidArgument, "knowledge/bad_base_name", req.KnowledgeBase, problem)
	}
	return nil
}

type importJob struct {
	*batch
	req      ImportRequest
	catalog  *catalog.Catalog
	bases    []base
	named    documentsByName
	byOrigin map[string][]Document
	// made holds, by name, the files that this import has taken.
	made map[nameKey]string
}

// Import imports each file as a document. A file that fails changes nothing.
func (s *Service) Import(ctx context.Context, req ImportRequest, progress engine.Reporter) (Report, error) {
	if err := req.checkNames(); err != nil {
		return Report{}, err
	}
	snapshot, err := catalog.Load(s.Root)
	if err != nil {
		return Report{}, err
	}
	all, err := s.allDocuments()
	if err != nil {
		return Report{}, err
	}
	j := &importJob{
		batch:    s.newBatch(engine.ActorOf(ctx)),
		req:      req,
		catalog:  &snapshot.Catalog,
		named:    byName(all),
		byOrigin: map[string][]Document{},
		made:     map[nameKey]string{},
	}
	for _, doc := range all {
		j.byOrigin[doc.Origin] = append(j.byOrigin[doc.Origin], doc)
		j.byOrigin[s.path(doc.File.Path)] = append(j.byOrigin[s.path(doc.File.Path)], doc)
	}
	j.bases, err = s.basesOf(j.catalog)
	for i := 0; i < len(req.Files) && err == nil; i++ {
		step := phrase.Of("progress/reading_documents")
		progress(engine.Progress{Step: step, Done: int64(i), Total: int64(len(req.Files))})
		c, b, failure := j.importFile(ctx, req.Files[i])
		if failure != nil {
			j.fail(req.Files[i].Path, failure)
		} else {
			err = j.add(c, b)
		}
		err = cmp.Or(err, ctx.Err())
	}
	return j.finish(err)
}

// importFile reads the file first, and only then touches the catalog and data/.
func (j *importJob) importFile(ctx context.Context, file File) (*change, base, error) {
	b, name := j.destination(file)
	before := j.named[keyOf(b.record.ID, name)]
	again := before.Origin == file.Path || j.path(before.File.Path) == file.Path
	if other := j.made[keyOf(b.record.ID, name)]; other != "" {
		return nil, b, message.Error(engine.CodeNameTaken, "knowledge/name_just_taken", other, name)
	}
	if before.ID != 0 && !again && !j.req.Replace {
		return nil, b, message.Error(engine.CodeNameTaken, "knowledge/name_taken", before.Name)
	}
	data, err := readFile(file.Path)
	if err != nil {
		return nil, b, err
	}
	encoding := cmp.Or(j.req.Encoding, b.Encoding)
	if again {
		encoding = cmp.Or(j.req.Encoding, before.Encoding, b.Encoding)
	}
	otherFormat := before.ID != 0 && path.Ext(before.File.Path) != filepath.Ext(file.Path)
	c, err := j.revise(ctx, before, file.Path, data, encoding, otherFormat)
	if err != nil {
		return nil, b, err
	}
	place, err := j.placeFor(file, name, b, c)
	if err != nil {
		return nil, b, err
	}
	b, err = j.enrol(b, place, before.File.Path)
	if err != nil {
		return nil, b, err
	}
	if err := place.write(j.Root, data); err != nil {
		return nil, b, fmt.Errorf("copy %s into data/: %w", filepath.Base(file.Path), err)
	}
	info, err := os.Stat(j.path(place.path))
	if err != nil {
		return nil, b, err
	}
	c.readFrom(place.path, info)
	c.after.BaseID = b.record.ID
	c.after.Name = cmp.Or(before.Name, name)
	if !place.inPlace {
		c.after.Origin = file.Path
		c.after.OriginSHA256 = c.after.File.SHA256
	}
	j.made[keyOf(b.record.ID, name)] = file.Path
	return c, b, nil
}

// fits reports whether a name is the one asked for, if any was.
func fits(asked, name string) bool { return asked == "" || strings.EqualFold(asked, name) }

func (b base) fits(ontology, name string) bool { return fits(ontology, b.ontology) && fits(name, b.ID) }

// destination sends a path where it went before, unless the request says otherwise. The base may be a new one.
func (j *importJob) destination(file File) (base, string) {
	for _, doc := range j.byOrigin[file.Path] {
		for _, b := range j.bases {
			if b.record.ID == doc.BaseID && b.fits(j.req.Ontology, j.req.KnowledgeBase) && fits(j.req.Name, doc.Name) {
				return b, doc.Name
			}
		}
	}
	name := cmp.Or(j.req.Name, nameOf(strings.ToValidUTF8(file.within(), "_")))
	wanted := cmp.Or(j.req.KnowledgeBase, DefaultBase)
	ontology := cmp.Or(j.req.Ontology, catalog.DefaultOntology)
	namesakes := slices.DeleteFunc(slices.Clone(j.bases), func(b base) bool { return !fits(j.req.KnowledgeBase, b.ID) })
	switch all := j.catalog.Ontologies.Ontologies; {
	case j.req.Ontology != "":
	case j.req.KnowledgeBase != "" && len(namesakes) == 1:
		ontology = namesakes[0].ontology
	case len(all) == 1:
		ontology = all[0].ID
	}
	return j.baseNamed(ontology, wanted), name
}

func (j *importJob) baseNamed(ontology, name string) base {
	for _, b := range j.bases {
		if strings.EqualFold(b.ontology, ontology) && strings.EqualFold(b.ID, name) {
			return b
		}
	}
	return base{KnowledgeBase: catalog.KnowledgeBase{ID: name}, ontology: ontology}
}

// enrol makes the base read the file at place instead of the one at former, creating the base and its
// ontology if need be.
func (j *importJob) enrol(b base, place placement, former string) (_ base, err error) {
	leaves := former != "" && former != place.path
	if b.record.ID != 0 && b.Reads(place.path) && !leaves {
		return b, nil
	}
	amended, err := j.amend(func(c *catalog.Catalog) {
		if c.Ontology(b.ontology) == nil {
			c.Ontologies.Ontologies = append(c.Ontologies.Ontologies, catalog.Ontology{ID: b.ontology})
		}
		ontology := c.Ontology(b.ontology)
		if ontology.KnowledgeBase(b.ID) == nil {
			ontology.KnowledgeBases = append(ontology.KnowledgeBases, catalog.KnowledgeBase{
				ID:      b.ID,
				Enabled: new(true),
			})
		}
		declared := ontology.KnowledgeBase(b.ID)
		declared.Exclude = slices.DeleteFunc(declared.Exclude, func(file string) bool { return file == place.path })
		if !declared.Files.Cover(place.path) {
			declared.Files = append(declared.Files, place.pattern)
		}
		if leaves {
			declared.Exclude = append(declared.Exclude, former)
		}
	})
	if err != nil {
		return b, err
	}
	j.catalog = amended
	j.bases, err = j.declare(amended)
	if err != nil {
		return b, err
	}
	b = j.baseNamed(b.ontology, b.ID)
	if !b.Reads(place.path) {
		return b, message.Error(engine.CodeInvalidArgument, "knowledge/excluded", b.ID, place.path)
	}
	return b, nil
}
