package schema

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// Declarations are an ontology as its admin edits it: the catalog's files as they are now, which may have been edited
// by hand since the last run, and the model, which has the guesses.
type Declarations struct {
	Files *catalog.Catalog
	Model *meaning.Model
}

func (d Declarations) ontologyName() string { return d.Model.View.Ontology.Name }

// Source finds the declaration of one of the ontology's tables.
func (d Declarations) Source(table string) (*catalog.Source, error) {
	if source := d.Files.Table(d.ontologyName(), table); source != nil {
		return source, nil
	}
	return nil, message.Error(ingest.CodeNoSource, "editing/no_table", table, d.ontologyName())
}

// Declarations returns an ontology's, to an admin.
func (s *Service) Declarations(caller engine.Caller, ontology engine.OntologyRef) (Declarations, error) {
	model, err := s.adminsModel(caller, ontology)
	if err != nil {
		return Declarations{}, err
	}
	snapshot, err := catalog.Load(s.Root)
	return Declarations{&snapshot.Catalog, model}, err
}

func (s *Service) adminsModel(caller engine.Caller, ontology engine.OntologyRef) (*meaning.Model, error) {
	if _, err := s.Access.Admin(caller); err != nil {
		return nil, err
	}
	view, err := s.Access.View(caller, ontology, engine.ScopeMetadata)
	if err != nil {
		return nil, err
	}
	return meaning.Of(view), nil
}

// An Edit is one change to what an ontology declares.
type Edit interface {
	applyTo(Declarations) error
	// audited says how the audit log has it.
	audited() (action, subject string)
}

// Edit makes an admin's change in the catalog's files, whose comments and layout stay. It holds from the next call on.
func (s *Service) Edit(ctx context.Context, caller engine.Caller, ontology engine.OntologyRef, edit Edit) error {
	model, err := s.adminsModel(caller, ontology)
	if err != nil {
		return err
	}
	name := model.View.Ontology.Name
	err = s.ingest.Revise(ctx, func(files *catalog.Catalog) error {
		if files.Ontology(name) == nil {
			return catalog.ErrChanged
		}
		return edit.applyTo(Declarations{files, model})
	})
	if err != nil {
		return err
	}
	action, subject := edit.audited()
	return s.Audit.Record(caller.Audit(s.Now(), action, name+": "+subject))
}

// SetTable replaces what is said of a table as a whole. What it leaves empty is guessed.
type SetTable struct {
	Table, Description string
	Note               catalog.TableNote
}

func (e SetTable) audited() (action, subject string) { return "catalog.set_table", e.Table }

func (e SetTable) applyTo(d Declarations) error {
	source, err := d.Source(e.Table)
	if err == nil {
		source.Description, source.TableNote = e.Description, e.Note
	}
	return err
}

// SetColumn replaces what is said of a column. What it leaves empty is guessed.
type SetColumn struct {
	Table, Column string
	Note          catalog.ColumnNote
}

func (e SetColumn) audited() (action, subject string) {
	return "catalog.set_column", e.Table + "." + e.Column
}

func (e SetColumn) applyTo(d Declarations) error {
	source, err := d.Source(e.Table)
	if err != nil {
		return err
	}
	name := NoteKey(*source, e.Column)
	if reflect.ValueOf(e.Note).IsZero() {
		delete(source.Columns, name)
		return nil
	}
	if source.Columns == nil {
		source.Columns = map[string]catalog.ColumnNote{}
	}
	source.Columns[name] = e.Note
	return nil
}

// NoteKey is a column's name as a source's notes spell it, which may be in another case.
func NoteKey(source catalog.Source, column string) string {
	declared := slices.Sorted(maps.Keys(source.Columns))
	if at := engine.IndexFold(declared, column); at >= 0 {
		return declared[at]
	}
	return column
}
