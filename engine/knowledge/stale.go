package knowledge

import (
	"os"
	"slices"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/phrase"
)

// touchedFiles is how many comparisons of a touched file with its document are remembered.
const touchedFiles = 1024

// A touchedFile is a file whose size or time is not what it was when it was read as the content readSHA256.
type touchedFile struct {
	path, readSHA256 string
	size             int64
	modified         time.Time
}

// Staleness warns once of each document whose stored text may not be what its source says now.
// It reads the store, so it must not be called within Read.
func (s *Service) Staleness(view *access.View, docs ...Document) (warnings []engine.Warning) {
	for _, doc := range docs {
		var reason phrase.ID
		switch {
		case doc.Confirmation != nil: // it has no file
			continue
		case s.IsCopyBehind(&view.Ontology.Analytics.Catalog, doc.File.Path):
			reason = "connection/stale"
		case s.fileFreshness(doc) != Fresh:
			reason = "knowledge/file_changed"
		case doc.isOutmoded():
			reason = "knowledge/read_by_older_extractor"
		default:
			continue
		}
		warning := message.Warning(query.WarnStale, reason, doc.Name)
		if !slices.ContainsFunc(warnings, warning.Equal) {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// fileFreshness compares a document with its file. It is asked on every call, so a touched file is hashed only once.
func (s *Service) fileFreshness(doc Document) string {
	info, err := os.Stat(s.path(doc.File.Path))
	if err != nil {
		return filesMissing
	}
	if isUntouched(doc, doc.File.Path, info) {
		return Fresh
	}
	file := touchedFile{doc.File.Path, doc.File.SHA256, info.Size(), info.ModTime()}
	if found, isKnown := s.touched.Get(file); isKnown {
		return found
	}
	data, err := readFile(s.path(doc.File.Path))
	if err != nil {
		return stale
	}
	found := stale
	if engine.SHA256(data) == doc.File.SHA256 {
		found = Fresh
	}
	s.touched.Add(file, found)
	return found
}
