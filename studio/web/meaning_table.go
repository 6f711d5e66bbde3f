package web

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/schema"
	"github.com/otflash/flash/store/catalog"
)

// A tableMeaningPage shows what holds of a table, with a form for the table or for one Column.
// The forms have what the catalog declares, so that a guess which is left alone stays a guess.
type tableMeaningPage struct {
	Table  *meaning.Table
	Source catalog.Source
	Column *meaning.Column
	Note   catalog.ColumnNote
	model  *meaning.Model
}

// A guessable is a list whose first entry leaves the matter to Flash.
type guessable struct {
	Name, Declared, Guess string
	Options               []string
	// Words is the group of labels for the options, if they are not the user's own names.
	Words string
}

// newGuessable keeps a declared value on offer in the catalog's own spelling, so that saving does not drop it.
func newGuessable(name, declared, guess, words string, options []string) guessable {
	options = slices.DeleteFunc(slices.Clone(options), catalog.IsNone)
	if at := engine.IndexFold(options, declared); at >= 0 {
		options[at] = declared
	} else if catalog.IsNone(declared) {
		declared = catalog.None
	} else if declared != "" {
		options = append(options, declared)
	}
	return guessable{Name: name, Declared: declared, Guess: guess, Options: options, Words: words}
}

func columnNames(columns []*meaning.Column) []string {
	return engine.Map(columns, func(c *meaning.Column) string { return c.Name })
}

// NameOf writes a column as the table's declaration would: as table.column if it is another table's.
func (p tableMeaningPage) NameOf(column *meaning.Column) string {
	switch {
	case column == nil:
		return ""
	case column.Table == p.Table:
		return column.Name
	}
	return column.Path()
}

// TableChoices are the title and the date, which may be that of a table that the rows belong to.
func (p tableMeaningPage) TableChoices() []guessable {
	var dates []string
	for _, table := range storedTables(p.model) {
		for _, column := range table.Columns {
			if column.Type.IsTemporal() && (table == p.Table || p.model.Reaches(p.Table, table)) {
				dates = append(dates, p.NameOf(column))
			}
		}
	}
	var title, date string
	if p.Table.Guessed.Title {
		title = p.NameOf(p.Table.Title)
	}
	if p.Table.Guessed.Time {
		date = p.NameOf(p.Table.Time)
	}
	return []guessable{
		newGuessable("title", p.Source.Title, title, "", columnNames(p.Table.Columns)),
		newGuessable("time", p.Source.Time, date, "", dates),
	}
}

// IsKey reports whether the catalog names a column, or catalog.None, as the key.
func (p tableMeaningPage) IsKey(name string) bool { return engine.IndexFold(p.Source.Key, name) >= 0 }

// ColumnChoices are the lists of Column's form.
func (p tableMeaningPage) ColumnChoices() []guessable {
	guess, columns := p.Column.Guessed, columnNames(p.Table.Columns)
	roles := engine.Map(catalog.Roles, func(role catalog.Role) string { return string(role) })
	return []guessable{
		newGuessable("role", string(p.Note.Role), string(guess.Role), "column_role", roles),
		newGuessable("aggregate", p.Note.Aggregate, guess.Aggregate, "column_aggregate", catalog.DefaultAggregates),
		newGuessable("format", p.Note.Format, guess.Format, "column_format", catalog.Formats),
		newGuessable("currency", p.Note.Currency, "", "", columns),
		newGuessable("named_by", p.Note.Title, guess.Title, "", columns),
	}
}

// ValueWords writes the other words for Column's values, a value on each line.
func (p tableMeaningPage) ValueWords() string {
	return strings.Join(engine.Map(slices.Sorted(maps.Keys(p.Note.Values)), func(value string) string {
		return value + " = " + strings.Join(p.Note.Values[value], ", ")
	}), "\n")
}

func (s *Studio) tableMeaning(v *visit) (p tableMeaningPage, err error) {
	d, err := s.Schema.Declarations(v.caller, v.ontology())
	if err != nil {
		return p, err
	}
	source, err := d.Source(v.Value("table"))
	if err != nil {
		return p, err
	}
	p = tableMeaningPage{Table: d.Model.Table(source.TableName()), Source: *source, model: d.Model}
	if p.Table == nil || v.Value("column") != "" && p.Table.Column(v.Value("column")) == nil {
		return p, errNoPage
	}
	if p.Column = p.Table.Column(v.Value("column")); p.Column != nil {
		p.Note = source.Columns[schema.NoteKey(*source, p.Column.Name)]
	}
	return p, nil
}

func (s *Studio) showTableMeaning(v *visit) error {
	p, err := s.tableMeaning(v)
	if err != nil {
		return err
	}
	return v.page("meaning_table", p)
}

func (s *Studio) changeTableMeaning(v *visit) error {
	p, err := s.tableMeaning(v)
	if err != nil {
		return err
	}
	next := v.Path() + "?table=" + url.QueryEscape(p.Table.Name) + "&done="
	var edit schema.Edit
	switch do := v.Value("do"); {
	case do == "accept":
		return s.acceptGuesses(v, p.Table.Name, s.showTableMeaning, next+"accepted")
	case do == "table":
		edit, err = v.tableEdit(p)
	case do == "column" && p.Column != nil:
		edit, err = v.columnEdit(p)
	default:
		return errNoPage
	}
	if err == nil {
		err = s.Schema.Edit(v.r.Context(), v.caller, v.ontology(), edit)
	}
	if err != nil {
		return v.again(s.showTableMeaning, err)
	}
	return v.redirect(next + "saved")
}

// synonyms keeps a list that was not touched, in which an item may have a comma of its own.
func (v *visit) synonyms(declared []string) []string {
	if v.Value("synonyms") == strings.Join(declared, ", ") {
		return declared
	}
	return v.items("synonyms")
}

// prose reads a text area, and keeps the declared text if it differs only in the space around it.
func (v *visit) prose(name, declared string) string {
	if typed := strings.TrimSpace(v.text(name)); typed != strings.TrimSpace(declared) {
		return typed
	}
	return declared
}

func (v *visit) tableEdit(p tableMeaningPage) (schema.Edit, error) {
	note := catalog.TableNote{
		Label: v.trimmed("label"), Synonyms: v.synonyms(p.Source.Synonyms),
		Key: v.values("key"), Title: v.Value("title"), Time: v.Value("time"),
	}
	if v.Value("no_key") != "" {
		if len(note.Key) > 0 {
			return nil, v.mistake("meaning.key_and_none")
		}
		note.Key = catalog.Names{catalog.None}
	}
	description := v.prose("description", p.Source.Description)
	return schema.SetTable{Table: p.Table.Name, Description: description, Note: note}, nil
}

func (v *visit) columnEdit(p tableMeaningPage) (schema.Edit, error) {
	note := catalog.ColumnNote{
		Label: v.trimmed("label"), Description: v.prose("description", p.Note.Description), Unit: v.trimmed("unit"),
		Synonyms: v.synonyms(p.Note.Synonyms), Role: catalog.Role(v.Value("role")), Aggregate: v.Value("aggregate"),
		Format: v.Value("format"), Currency: v.Value("currency"), Entity: v.trimmed("entity"),
		Title: v.Value("named_by"), Values: p.Note.Values,
	}
	var err error
	if v.text("values") != p.ValueWords() {
		note.Values, err = v.valueWords()
	}
	return schema.SetColumn{Table: p.Table.Name, Column: p.Column.Name, Note: note}, err
}

// valueWords reads what ValueWords writes. A value may hold the sign itself, so the last one counts.
func (v *visit) valueWords() (words map[string][]string, err error) {
	for _, line := range v.lines("values") {
		at := strings.LastIndex(line, "=")
		value, others := strings.TrimSpace(line[:max(at, 0)]), splitTrimmed(line[at+1:], commas)
		if value == "" || len(others) == 0 {
			return nil, v.mistake("meaning.bad_values", line)
		}
		if words == nil {
			words = map[string][]string{}
		}
		words[value] = append(words[value], others...)
	}
	return words, nil
}
