package engine

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A View is one ontology as one user may see it at one moment. Names, suggestions
// and warnings are computed from a View alone, so they cannot mention anything hidden.
type View struct {
	User     store.User
	Ontology store.Ontology
	Tables   []Table
	// PolicyHash changes whenever the user's permissions in the ontology do.
	PolicyHash string
}

// A Table is a table with the user's limits on it.
type Table struct {
	ID          store.ID
	Name        string
	Description string
	// Columns are the ones that the user may read.
	Columns []Column
	// RowFilter is a SQL condition over all of Version's columns; empty means every row.
	RowFilter string
	// Version holds hidden columns and the unfiltered row count. Never show it to the caller.
	Version store.TableVersion
}

// A Column is a readable column with its meaning.
type Column struct {
	store.Column
	catalog.ColumnNote
}

// A Link is a declared link whose two ends are both visible.
type Link struct {
	From        LinkEnd `json:"from"`
	To          LinkEnd `json:"to"`
	Cardinality string  `json:"cardinality"`
}

// A LinkEnd is a column at one end of a Link.
type LinkEnd struct {
	TableID store.ID `json:"tableId"`
	Table   string   `json:"table"`
	Column  string   `json:"column"`
}

// View checks the caller's scopes and returns their view of an ontology.
func (a *Access) View(caller Caller, ref OntologyRef, need ...Scope) (*View, error) {
	rights, err := a.Rights(caller, need...)
	if err != nil {
		return nil, err
	}
	return rights.View(ref)
}

// View returns the view of an ontology under these rights.
func (r Rights) View(ref OntologyRef) (*View, error) {
	ontology, err := pickOntology(r.Ontologies(), ref)
	if err != nil {
		return nil, err
	}
	return newView(r.dir, r.User, ontology, r.dir.Tables)
}

// ViewAt returns a user's view of an ontology with the given versions in place of the current ones.
// It serves replays, which the workspace's operator runs under no Grant.
func (a *Access) ViewAt(userID, ontologyID store.ID, versions []store.TableVersion) (*View, error) {
	dir, err := a.db.Directory()
	if err != nil {
		return nil, err
	}
	user, found := dir.User(userID)
	if !found {
		return nil, Errorf(CodeUserNotFound, "User %s no longer exists.", userID).Remedy("Verify without --replay.")
	}
	ontology, err := pickOntology(readableOntologies(dir, user), OntologyRef{ID: ontologyID})
	if err != nil {
		return nil, err
	}
	tables := slices.Clone(dir.Tables)
	for _, version := range versions {
		if i := slices.IndexFunc(tables, func(t store.Table) bool { return t.ID == version.TableID }); i >= 0 {
			tables[i].Current = version
		}
	}
	return newView(dir, user, ontology, tables)
}

func newView(dir *store.Directory, user store.User, ontology store.Ontology, tables []store.Table) (*View, error) {
	rules := rulesFor(dir, user, ontology.ID)
	if user.Role == store.RoleAdmin {
		rules = []store.Rule{{UserID: user.ID, OntologyID: ontology.ID}}
	}
	policy, err := json.Marshal(rules)
	if err != nil {
		return nil, err
	}
	view := &View{User: user, Ontology: ontology, PolicyHash: SHA256(policy)}
	for _, table := range tables {
		if table.OntologyID != ontology.ID {
			continue
		}
		if rule, allowed := ruleForTable(rules, table.ID); allowed {
			view.Tables = append(view.Tables, limit(table, rule))
		}
	}
	return view, nil
}

// ruleForTable prefers the table's own rule to an ontology-wide one.
func ruleForTable(rules []store.Rule, table store.ID) (store.Rule, bool) {
	for _, id := range []store.ID{table, 0} {
		if i := slices.IndexFunc(rules, func(r store.Rule) bool { return r.TableID == id }); i >= 0 {
			return rules[i], true
		}
	}
	return store.Rule{}, false
}

func limit(table store.Table, rule store.Rule) Table {
	limited := Table{ID: table.ID, Name: table.Name, Description: table.Description, RowFilter: rule.Rows, Version: table.Current}
	limited.Columns = make([]Column, 0, len(table.Current.Columns))
	for _, column := range table.Current.Columns {
		if len(rule.Columns) == 0 || slices.ContainsFunc(rule.Columns, func(name string) bool { return strings.EqualFold(name, column.Name) }) {
			limited.Columns = append(limited.Columns, Column{Column: column, ColumnNote: table.Notes[strings.ToLower(column.Name)]})
		}
	}
	return limited
}

// Table finds a visible table by id.
func (v *View) Table(id store.ID) (*Table, error) {
	if i := slices.IndexFunc(v.Tables, func(t Table) bool { return t.ID == id }); i >= 0 {
		return &v.Tables[i], nil
	}
	return nil, Errorf(CodeTableNotFound, "There is no table with id %s in this ontology.", id).
		Remedy("Use a table id from dfc_ontology_resources.")
}

// TableNamed finds a visible table without regard to case, or returns nil.
func (v *View) TableNamed(name string) *Table {
	if i := slices.IndexFunc(v.Tables, func(t Table) bool { return strings.EqualFold(t.Name, name) }); i >= 0 {
		return &v.Tables[i]
	}
	return nil
}

// Column finds a readable column without regard to case, or returns nil.
func (t *Table) Column(name string) *Column {
	if i := slices.IndexFunc(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		return &t.Columns[i]
	}
	return nil
}

// Links lists the declared links that the user can follow.
func (v *View) Links() []Link {
	var links []Link
	for _, declared := range v.Ontology.Links {
		from, fromVisible := v.linkEnd(declared.From)
		to, toVisible := v.linkEnd(declared.To)
		if fromVisible && toVisible {
			links = append(links, Link{From: from, To: to, Cardinality: declared.Cardinality})
		}
	}
	return links
}

func (v *View) linkEnd(end string) (LinkEnd, bool) {
	for _, table := range v.Tables {
		for _, column := range table.Columns {
			if len(end) == len(table.Name)+1+len(column.Name) && strings.EqualFold(end, table.Name+"."+column.Name) {
				return LinkEnd{TableID: table.ID, Table: table.Name, Column: column.Name}, true
			}
		}
	}
	return LinkEnd{}, false
}
