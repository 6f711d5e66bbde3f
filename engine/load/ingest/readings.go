package ingest

import (
	"strconv"
	"strings"

	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// A FileStatus tells how one of a table's files is read.
type FileStatus struct {
	File string `json:"file"`
	Kind string `json:"kind"`
	// Rows is the number that it has before any transform. It is nil until the file has been read in this way.
	Rows *int64 `json:"rows,omitempty"`
	// Given are the options that hold for it, and Found what reading it showed beyond them.
	Given catalog.ReadOptions `json:"given"`
	Found catalog.ReadOptions `json:"found"`
}

// Files lists a table's files in the order of their rows. A workbook comes once for each sheet that is read.
func (s *Service) Files(req TableRequest) ([]FileStatus, error) {
	declaration, err := s.Source(req.Ontology, req.Name)
	if err != nil {
		return nil, err
	}
	if declaration.IsCopied() {
		return nil, message.Error(CodeUnsupported, "connection/table_has_no_files", req.Name)
	}
	dir, err := s.DB.Directory()
	if err != nil {
		return nil, err
	}
	v := &versionBuild{service: s, source: declaration}
	v.table, _ = dir.TableOf(declaration.ID)
	record, _, err := store.Builds.Load(s.DB, v.table.ID.Key())
	if err != nil {
		return nil, err
	}
	record = s.reusable(record, declaration)
	inputs, err := v.heldInputs()
	files := []FileStatus{}
	// Format 1 noted only how many rows each file gave.
	counted := map[string]*int64{}
	if held := v.table.Current.Inputs; len(held) == len(record.Units) && len(declaration.Transforms) == 0 {
		for i, file := range held {
			counted[file.SHA256+file.Reading] = &record.Units[i].Rows
		}
	}
	for _, in := range inputs {
		status := FileStatus{File: in.File, Kind: in.Kind, Given: in.ReadOptions, Rows: counted[in.content()]}
		if found, isRead := record.Found[in.content()]; isRead {
			status.Rows, status.Found = &found.Rows, found.Options
		}
		files = append(files, status)
	}
	return files, err
}

// Settings writes the given options as the catalog does, and then those that were found beyond them.
func (f FileStatus) Settings() (given, found []string) {
	given = settingsOf(f.Given)
	isGiven := map[string]bool{}
	for _, setting := range given {
		key, _, _ := strings.Cut(setting, ":")
		isGiven[key] = true
	}
	for _, setting := range settingsOf(f.Found) {
		if key, _, _ := strings.Cut(setting, ":"); !isGiven[key] {
			found = append(found, setting)
		}
	}
	return given, found
}

// settingsOf writes each option that is set, but for the types, as it stands in the catalog.
func settingsOf(o catalog.ReadOptions) (settings []string) {
	add := func(key, value string, isSet bool) {
		if isSet {
			settings = append(settings, key+": "+value)
		}
	}
	add("sheet", strconv.Quote(o.Sheet), o.Sheet != "")
	add("member", strconv.Quote(o.Member), o.Member != "")
	add("encoding", o.Encoding, o.Encoding != "")
	add("delimiter", strconv.Quote(o.Delimiter), o.Delimiter != "")
	add("escape", o.Escape, o.Escape != "")
	add("decimal", strconv.Quote(o.Decimal), o.Decimal != "")
	add("date_order", o.DateOrder, o.DateOrder != "")
	add("header_row", strconv.Itoa(o.HeaderRow), o.HeaderRow > 0)
	add("first_row", strconv.Itoa(o.FirstRow), o.FirstRow > 0)
	if o.FooterRows != nil {
		add("footer_rows", strconv.Itoa(*o.FooterRows), true)
	}
	add("pad_rows", "true", o.PadRows)
	add("other_columns", "true", o.OtherColumns)
	return settings
}

func describe(o catalog.ReadOptions) phrase.Phrase { return message.Commas(settingsOf(o)) }
