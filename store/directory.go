package store

import (
	"errors"
	"slices"
	"sort"
	"strings"
)

// A Directory is a consistent snapshot of the records that every call consults.
// It is shared between callers and must not be changed. Each list is in the order of its keys.
type Directory struct {
	Users          []User
	Groups         []Group
	Memberships    []Membership
	Attributes     []Attribute
	Rules          []Rule
	Ontologies     []Ontology
	Tables         []Table
	KnowledgeBases []KnowledgeBase
	Releases       []Release
	Systems        []System
	SystemRoles    []SystemRole

	generation uint64
}

func directoryBucket[T any](name string) Bucket[T] {
	return Bucket[T]{name: declare[T](name), inDirectory: true}
}

// Directory returns a snapshot that holds every Update that has returned.
func (db *DB) Directory() (*Directory, error) {
	// Read the generation first: a commit during the load then makes the snapshot stale, not wrong.
	generation := db.generation.Load()
	if cached := db.directory.Load(); cached != nil && cached.generation == generation {
		return cached, nil
	}
	dir := &Directory{generation: generation}
	err := db.View(func(tx *Tx) error {
		return errors.Join(
			listInto(tx, Users, &dir.Users),
			listInto(tx, Groups, &dir.Groups),
			listInto(tx, Memberships, &dir.Memberships),
			listInto(tx, Attributes, &dir.Attributes),
			listInto(tx, Rules, &dir.Rules),
			listInto(tx, Ontologies, &dir.Ontologies),
			listInto(tx, Tables, &dir.Tables),
			listInto(tx, KnowledgeBases, &dir.KnowledgeBases),
			listInto(tx, CurrentReleases, &dir.Releases),
			listInto(tx, Systems, &dir.Systems),
			listInto(tx, SystemRoles, &dir.SystemRoles),
		)
	})
	if err != nil {
		return nil, err
	}
	db.directory.Store(dir)
	return dir, nil
}

func listInto[T any](tx *Tx, bucket Bucket[T], records *[]T) (err error) {
	*records, err = bucket.List(tx, "")
	return err
}

// Generation differs between any two snapshots of one DB that differ.
func (d *Directory) Generation() uint64 { return d.generation }

// User finds a user by id.
func (d *Directory) User(id ID) (User, bool) {
	return first(withID(d.Users, id, func(u *User) ID { return u.ID }))
}

// Group finds a group by id.
func (d *Directory) Group(id ID) (Group, bool) {
	return first(withID(d.Groups, id, func(g *Group) ID { return g.ID }))
}

// Table finds a table by id.
func (d *Directory) Table(id ID) (Table, bool) {
	return first(withID(d.Tables, id, func(t *Table) ID { return t.ID }))
}

// RulesOf lists the rules that a user or a group holds itself.
func (d *Directory) RulesOf(holder ID) []Rule { return withID(d.Rules, holder, (*Rule).Holder) }

// RolesOf lists the business roles that a user or a group holds itself.
func (d *Directory) RolesOf(holder ID) []SystemRole {
	return withID(d.SystemRoles, holder, (*SystemRole).Holder)
}

// MembershipsOf lists a user's memberships, of both origins.
func (d *Directory) MembershipsOf(user ID) []Membership {
	return withID(d.Memberships, user, func(m *Membership) ID { return m.UserID })
}

// AttributesOf lists a user's attributes, of both origins.
func (d *Directory) AttributesOf(user ID) []Attribute {
	return withID(d.Attributes, user, func(a *Attribute) ID { return a.UserID })
}

// GroupNamed finds a group without regard to case.
func (d *Directory) GroupNamed(name string) (Group, bool) {
	return find(d.Groups, func(g Group) bool { return strings.EqualFold(g.Name, name) })
}

// UserNamed finds a user without regard to case.
func (d *Directory) UserNamed(name string) (User, bool) {
	return find(d.Users, func(u User) bool { return strings.EqualFold(u.Name, name) })
}

// OntologyNamed finds an ontology without regard to case.
func (d *Directory) OntologyNamed(name string) (Ontology, bool) {
	return find(d.Ontologies, func(o Ontology) bool { return strings.EqualFold(o.Name, name) })
}

// TableOf finds the table ingested from a source.
func (d *Directory) TableOf(sourceID string) (Table, bool) {
	return find(d.Tables, func(t Table) bool { return strings.EqualFold(t.SourceID, sourceID) })
}

func find[T any](records []T, match func(T) bool) (record T, found bool) {
	if i := slices.IndexFunc(records, match); i >= 0 {
		return records[i], true
	}
	return record, false
}

// withID returns the records whose keys start with an id, without reading the others.
func withID[T any](records []T, id ID, idOf func(*T) ID) []T {
	start := sort.Search(len(records), func(i int) bool { return idOf(&records[i]) >= id })
	end := start
	for end < len(records) && idOf(&records[end]) == id {
		end++
	}
	return records[start:end:end]
}

func first[T any](records []T) (record T, found bool) {
	if len(records) == 0 {
		return record, false
	}
	return records[0], true
}
