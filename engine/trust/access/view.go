package access

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// A View is one ontology as one user may see it at one moment. Names, suggestions
// and warnings are computed from a View alone, so they cannot mention anything hidden.
// Its lists are shared between calls, and must not be changed.
type View struct {
	User     store.User
	Ontology store.Ontology
	Tables   []Table
	// Aggregated are the tables that keep no rows, and can only be asked for metrics.
	Aggregated []Table
	// KnowledgeBases are the enabled ones that the user may read.
	KnowledgeBases []store.KnowledgeBase
	// Releases are the current ones of its models, hidden parts included. Read them through the release package.
	Releases []store.Release
	// Scopes are those of the rights that the view was computed under.
	Scopes []engine.Scope
	// PolicyHash changes whenever the user's permissions in the ontology do.
	PolicyHash string
	// Generation is that of the Directory that the view was computed from.
	Generation uint64

	// unfit are the tables that the user's rule no longer fits.
	unfit []store.Table
	// everyTable holds those of the whole workspace, hidden ones included.
	everyTable []store.Table
	// hasAllKnowledge says that no enabled knowledge base is hidden.
	hasAllKnowledge bool
	keepsRows       RowsProof
}

// A Link is a link whose two ends are both visible.
type Link struct {
	From        LinkEnd `json:"from"`
	To          LinkEnd `json:"to"`
	Cardinality string  `json:"cardinality"`
	Guessed     bool    `json:"guessed,omitzero"`
}

// A LinkEnd is a column at one end of a Link.
type LinkEnd struct {
	TableID store.ID `json:"tableId"`
	Table   string   `json:"table"`
	Column  string   `json:"column"`
}

// View checks the caller's scopes and returns their view of an ontology.
func (a *Service) View(caller engine.Caller, ref engine.OntologyRef, need ...engine.Scope) (*View, error) {
	rights, err := a.Rights(caller, need...)
	if err != nil {
		return nil, err
	}
	return rights.View(ref)
}

// View returns the view of an ontology under these rights.
func (r Rights) View(ref engine.OntologyRef) (*View, error) {
	ontology, err := pickOntology(r.Ontologies(), ref)
	if err != nil {
		return nil, err
	}
	view, err := r.access.currentView(r.dir, r.User, ontology)
	if err != nil {
		return nil, err
	}
	view.Scopes = r.Scopes
	return view, nil
}

// ViewAt returns a user's view of an ontology with the given versions in place of the current ones.
// It serves replays, which the workspace's operator runs under no Grant.
func (a *Service) ViewAt(userID, ontologyID store.ID, versions []store.TableVersion) (*View, error) {
	dir, err := a.db.Directory()
	if err != nil {
		return nil, err
	}
	user, found := dir.User(userID)
	if !found {
		return nil, message.Error(engine.CodeUserNotFound, "access/replayed_user_gone", userID)
	}
	ontology, err := pickOntology(readableOntologies(dir, user), engine.OntologyRef{ID: ontologyID})
	if err != nil {
		return nil, err
	}
	tables := slices.Clone(dir.Tables)
	for _, version := range versions {
		if i := slices.IndexFunc(tables, func(t store.Table) bool { return t.ID == version.TableID }); i >= 0 {
			tables[i].Current = version
		}
	}
	layout := a.policyOf(dir, holder{user: user}, ontology, tables).layOut()
	return layout.view(layout.build(wholeTable))
}

// Unfit returns the refusal for a table that keeps no rows, or that the user's rule no longer fits; or else nil.
// It does not say why: the cause would show the filter and the hidden columns.
func (v *View) Unfit(name string) *engine.Error {
	if slices.ContainsFunc(v.Aggregated, func(t Table) bool { return strings.EqualFold(t.Name, name) }) {
		return message.Error(engine.CodeNoRows, "access/table_keeps_no_rows", name)
	}
	if !slices.ContainsFunc(v.unfit, func(t store.Table) bool { return strings.EqualFold(t.Name, name) }) {
		return nil
	}
	return message.Error(CodeRuleBroken, "access/rule_no_longer_fits", name)
}

// Table finds a visible table by id.
func (v *View) Table(id store.ID) (*Table, error) {
	if i := slices.IndexFunc(v.Tables, func(t Table) bool { return t.ID == id }); i >= 0 {
		return &v.Tables[i], nil
	}
	if i := slices.IndexFunc(v.unfit, func(t store.Table) bool { return t.ID == id }); i >= 0 {
		return nil, v.Unfit(v.unfit[i].Name)
	}
	return nil, message.Error(engine.CodeTableNotFound, "access/no_table_with_id", id)
}

// TableNamed finds a visible table without regard to case, or returns nil.
func (v *View) TableNamed(name string) *Table {
	if i := slices.IndexFunc(v.Tables, func(t Table) bool { return strings.EqualFold(t.Name, name) }); i >= 0 {
		return &v.Tables[i]
	}
	return nil
}

// Whole returns the ontology's tables as an admin sees them. It serves to refuse an answer that would differ from
// everyone else's because of what is hidden. Nothing in it may be shown, and no query may run on it.
func (v *View) Whole() *View {
	if v.everyTable == nil {
		return v // it was not made under any rules
	}
	whole := &View{Ontology: v.Ontology, Releases: v.Releases}
	for i := range v.everyTable {
		switch table := &v.everyTable[i]; {
		case table.OntologyID != v.Ontology.ID:
		case table.Current.HasRows():
			whole.Tables = append(whole.Tables, *wholeTable(table))
		default:
			whole.Aggregated = append(whole.Aggregated, *wholeTable(table))
		}
	}
	return whole
}
