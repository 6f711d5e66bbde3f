package store

import (
	"errors"
	"slices"
	"strings"
)

// A Directory is a consistent snapshot of the records that every call consults.
// It is shared between callers and must not be changed.
type Directory struct {
	Users          []User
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
	return find(d.Users, func(u User) bool { return u.ID == id })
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
