package access

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// FindTable finds a visible table by its id, or else by its name. A hidden one is told exactly as a missing one.
func (v *View) FindTable(idOrName string) (*Table, error) {
	id, notAnID := store.ParseID(idOrName)
	byID, noID := v.Table(id)
	if !engine.HasCode(noID, engine.CodeTableNotFound) {
		return byID, noID
	}
	if named := v.TableNamed(idOrName); named != nil {
		return named, nil
	}
	if unfit := v.Unfit(idOrName); unfit != nil {
		return nil, unfit
	}
	if notAnID == nil {
		return nil, noID
	}
	suggestion := message.Suggest(idOrName, engine.Map(v.Tables, func(t Table) string { return t.Name }))
	return nil, message.Error(engine.CodeTableNotFound, "access/no_table_named", idOrName, v.Ontology.Name, suggestion)
}

// FindOntology finds an ontology that the rights can read by its id, or else by its name.
func (r Rights) FindOntology(idOrName string) (store.Ontology, error) {
	found, err := pickOntology(r.Ontologies(), engine.OntologyByIDOrName(idOrName))
	if err == nil {
		return found, nil
	}
	if named, noName := pickOntology(r.Ontologies(), engine.OntologyRef{Name: idOrName}); noName == nil {
		return named, nil
	}
	return found, err
}

// FindSystem finds a business system by its id, or else by a name that only it has.
func (r Rights) FindSystem(idOrName string) (store.System, error) {
	system, err := r.System(idOrName)
	named := slices.DeleteFunc(r.Systems(), func(s store.System) bool { return !strings.EqualFold(s.Name, idOrName) })
	if engine.HasCode(err, CodeSystemNotFound) && len(named) == 1 {
		return named[0], nil
	}
	return system, err
}
