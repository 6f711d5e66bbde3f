package web

import (
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
)

// A fileLine is one of a table's files, with its options as text.
type fileLine struct {
	ingest.FileStatus
	GivenText, FoundText string
}

// table is the one that the form or the query names.
func (v *visit) table() ingest.TableRequest {
	return ingest.TableRequest{Name: v.Value("table"), Ontology: v.view.Ontology.Name}
}

func (s *Studio) listFiles(v *visit, p *readingPage) error {
	if p.Source.IsCopied() || p.Source.IsLive() {
		return nil
	}
	files, err := s.Ingest.Files(v.table())
	if err != nil {
		return err
	}
	p.HasOwnReadings = len(files) > 1 || len(p.Source.Reader.PerFile) > 0
	for _, file := range files {
		given, found := file.Settings()
		p.Files = append(p.Files, fileLine{file, v.settingsText(given), v.settingsText(found)})
		if p.HasOwnReadings && file.File == v.Value("file") && file.Given.Sheet == v.Value("of_sheet") {
			p.Chosen, p.Options = &file, file.Given
		}
	}
	p.Undo, err = s.Ingest.UndoOffer(v.table())
	return err
}

// settingsText words a file's settings, which come as the catalog writes them, as the form of options does.
func (v *visit) settingsText(settings []string) string {
	return strings.Join(engine.Map(settings, func(setting string) string {
		key, value, _ := strings.Cut(setting, ": ")
		switch {
		case value == "true":
			return v.Say("options", key)
		case key == "date_order":
			value = v.Say("order", strings.ToLower(value))
		}
		return v.Say("options", key) + ": " + value
	}), " · ")
}

// changeFiles takes one file out of a table, or undoes its last change.
func (s *Studio) changeFiles(v *visit) error {
	var report ingest.Report
	var failure error
	table := v.table()
	table.IfVersion = idOf(v.Value("version"))
	action, subject := "data.undo", table.Name
	switch v.Value("do") {
	case "undo":
		report, failure = s.Ingest.Undo(v.r.Context(), table, engine.Silent)
	case "remove":
		req := ingest.FileRequest{TableRequest: table, File: v.Value("removed"), Sheet: v.Value("removed_sheet")}
		report, failure = s.Ingest.RemoveFile(v.r.Context(), req, engine.Silent)
		action, subject = "data.remove_file", table.Name+": "+req.File
	default:
		return errNoPage
	}
	return s.showChange(v, action, subject, report, failure)
}
