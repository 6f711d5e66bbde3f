package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/index/extract"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// An Upload is a file that a person has sent, in a scratch folder of its own. Discard it after use.
type Upload struct{ folder, name string }

// Extensions lists those of the documents, and the usual ones of tables.
func Extensions() []string {
	tables := []string{".csv", ".tsv", ".xlsx", ".xls", ".ods", ".json", ".jsonl", ".parquet", ".arrow", ".zip", ".gz"}
	return append(tables, extract.Extensions...)
}

func isTable(name string) bool { return source.KindOf(name) != "" }

// Receive writes a file to disk as it arrives. The caller bounds content.
func (s Service) Receive(name string, content io.Reader) (Upload, error) {
	if !catalog.IsName(name) || strings.HasPrefix(name, ".") || strings.ContainsAny(name, `/\`) {
		return Upload{}, message.Error(engine.CodeInvalidArgument, "load/bad_file_name", name)
	}
	if !isTable(name) && !extract.IsDocument(name) {
		return Upload{}, message.Error(ingest.CodeUnsupported, "load/unknown_kind", name, message.Commas(Extensions()))
	}
	folder, err := os.MkdirTemp(filepath.Join(s.Ingest.Root, store.TempDir), "upload")
	if err != nil {
		return Upload{}, fmt.Errorf("receive %s: %w", name, err)
	}
	upload := Upload{folder: folder, name: name}
	if err := writeNew(upload.path(), content); err != nil {
		upload.Discard()
		return Upload{}, fmt.Errorf("receive %s: %w", name, err)
	}
	return upload, nil
}

func writeNew(path string, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func (u Upload) path() string { return filepath.Join(u.folder, u.name) }

// IsDocument reports whether it would become a document, and not a table.
func (u Upload) IsDocument() bool { return extract.IsDocument(u.name) }

// Discard deletes the scratch copy.
func (u Upload) Discard() {
	_ = os.RemoveAll(u.folder) // the next start clears what is left
}

// ImportUpload imports an upload in place of the request's paths, and fails if it cannot be read.
func (s Service) ImportUpload(
	ctx context.Context, upload Upload, req ImportRequest, progress engine.Reporter,
) (Report, error) {
	req.Paths = []string{upload.path()}
	if upload.IsDocument() {
		if err := s.aimAtNamesake(upload, &req); err != nil {
			return Report{}, err
		}
	}
	report, err := s.Import(ctx, req, progress)
	if err == nil && len(report.Failures) > 0 {
		failure := *report.Failures[0].Error
		failure.Phrase = failure.Phrase.ReplaceText(upload.path(), upload.name)
		failure.Remedy = failure.Remedy.ReplaceText(upload.path(), upload.name)
		return report, message.Agent.Error(&failure)
	}
	return report, err
}

// aimAtNamesake makes a document the new version of the one that has or had its name, in whichever knowledge base
// that is, and refuses until the request says Replace. A twin elsewhere would leave the old text to be cited.
func (s Service) aimAtNamesake(upload Upload, req *ImportRequest) error {
	wanted := knowledge.ImportRequest{Ontology: req.Ontology, KnowledgeBase: req.KnowledgeBase, Name: req.Name}
	namesakes, err := s.Knowledge.Namesakes(wanted, upload.name)
	if err != nil || len(namesakes) == 0 {
		return err
	}
	first := namesakes[0]
	switch {
	case len(namesakes) > 1:
		bases := engine.Map(namesakes, func(n knowledge.Namesake) string { return n.KnowledgeBase })
		return message.Error(engine.CodeInvalidArgument, "load/namesakes", first.Name, message.Both(bases))
	case !req.Replace && first.IsRemoved:
		return message.Error(engine.CodeNameTaken, "load/namesake_removed", first.Name, first.KnowledgeBase)
	case !req.Replace:
		return message.Error(engine.CodeNameTaken, "load/namesake", first.Name, first.KnowledgeBase)
	}
	req.Ontology, req.KnowledgeBase, req.Name = first.Ontology, first.KnowledgeBase, first.Name
	return nil
}

// KeepSample puts an upload in data/ without reading it, and returns its path there. It overwrites nothing.
func (s Service) KeepSample(upload Upload) (string, error) {
	if !isTable(upload.name) {
		return "", message.Error(ingest.CodeUnsupported, "load/sample_is_document", upload.name)
	}
	path := store.DataDir + "/" + upload.name
	sources, err := s.Ingest.Sources()
	if err != nil {
		return "", err
	}
	for _, source := range sources {
		if source.Reader.Files.Cover(path) {
			return "", message.Error(engine.CodeInvalidArgument, "load/sample_would_be_read", source.TableName(), path)
		}
	}
	content, err := os.Open(upload.path())
	if err != nil {
		return "", err
	}
	defer content.Close()
	if err := os.MkdirAll(filepath.Join(s.Ingest.Root, store.DataDir), 0o755); err != nil {
		return "", err
	}
	err = writeNew(filepath.Join(s.Ingest.Root, path), content)
	if errors.Is(err, fs.ErrExist) {
		return "", message.Error(engine.CodeInvalidArgument, "load/sample_exists", path)
	}
	if err != nil {
		return "", fmt.Errorf("copy %s into data/: %w", upload.name, err)
	}
	return path, nil
}
