package knowledge

import (
	"fmt"
	"path"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// An Original is the file that a document's text was read from.
type Original struct {
	// Name is the file's, without its folders.
	Name string
	Data []byte
}

// IsPDF reports whether the file is one that a browser can safely show, at a page.
func (o Original) IsPDF() bool { return strings.EqualFold(path.Ext(o.Name), ".pdf") }

// OriginalPath is where the Studio serves the file of some evidence. A browser opens a PDF at the fragment's page.
func OriginalPath(ontology store.ID, source Source) string {
	address := fmt.Sprintf("/o/%s/documents/%s/original?version=%s", ontology, source.DocumentID, source.Version)
	if source.Page > 0 {
		address += fmt.Sprintf("#page=%d", source.Page)
	}
	return address
}

// Original returns a document's file, and only with the bytes that its text came from.
// A version that is not zero must be the current one.
func (s *Service) Original(
	caller engine.Caller, ref engine.OntologyRef, id, version store.ID,
) (original Original, err error) {
	view, err := s.Access.View(caller, ref, engine.ScopeKnowledge)
	if err != nil {
		return original, err
	}
	err = s.Read(caller, view, "knowledge.download", func(r Reader) (string, error) {
		doc, err := r.Document(id)
		switch {
		case err != nil:
			return view.Ontology.Name, err
		case doc.Confirmation != nil:
			return doc.Label(), message.Error(CodeDocumentNotFound, "knowledge/no_original", doc.Name)
		case version != 0 && version != doc.Version:
			return doc.Label(), Outdated(doc.Name, version, doc.Version)
		}
		data, err := readFile(s.path(doc.File.Path))
		if err != nil || engine.SHA256(data) != doc.File.SHA256 {
			return doc.Label(), message.Error(CodeEvidenceStale, "knowledge/original_changed", doc.Name, doc.Version)
		}
		original = Original{Name: path.Base(doc.File.Path), Data: data}
		return doc.Label() + ", file " + doc.File.SHA256, nil
	})
	return original, err
}
