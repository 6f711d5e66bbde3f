package knowledge

import (
	"errors"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/index"
	"github.com/otflash/flash/store"
)

// ConfirmedBase names the knowledge base that an ontology gets with its first confirmation.
const ConfirmedBase = "confirmed-knowledge"

// A Confirmation says who vouched for a statement, when, and for what time.
type Confirmation struct {
	By         string    `json:"confirmedBy,omitempty"`
	At         time.Time `json:"confirmedAt,omitzero"`
	ValidFrom  time.Time `json:"validFrom"`
	ValidUntil time.Time `json:"validUntil"`
}

// holdsAt is true of a document that is no statement.
func (c *Confirmation) holdsAt(now time.Time) bool {
	return c == nil || !now.Before(c.ValidFrom) && now.Before(c.ValidUntil)
}

func confirmedBase(tx *store.Tx, ontology store.ID) (store.ID, error) {
	all, err := store.KnowledgeBases.List(tx, "")
	for _, base := range all {
		if base.Confirmed && base.OntologyID == ontology {
			return base.ID, nil
		}
	}
	id, idErr := tx.NextID()
	base := store.KnowledgeBase{
		ID:          id,
		OntologyID:  ontology,
		Name:        ConfirmedBase,
		Description: "Statements that a person has confirmed",
		Enabled:     true,
		Confirmed:   true,
	}
	return id, errors.Join(err, idErr, store.KnowledgeBases.Put(tx, id.Key(), base))
}

// group is what the index keeps a document under.
// A statement has one to itself, so that it is searched only while it holds.
func (d Document) group() string {
	if d.Confirmation != nil {
		return d.ID.String()
	}
	return d.BaseID.String()
}

// groupsOf lists the groups of knowledge bases, and of those of their statements that hold now.
func (r Reader) groupsOf(bases []store.ID) (groups []string, err error) {
	for _, base := range bases {
		groups = append(groups, base.String())
		err = errors.Join(err, statements.Each(r.tx, base.Key(), func(_ string, id store.ID) error {
			doc, _, err := documents.Get(r.tx, id.Key())
			if doc.Confirmation.holdsAt(r.now) {
				groups = append(groups, doc.group())
			}
			return err
		}))
	}
	return groups, err
}

// statements holds the ids of the documents that were confirmed, by knowledge base and document.
var statements = store.NewBucket[store.ID]("knowledge_statements")

// A ConfirmedStatement is knowledge that a person has vouched for.
type ConfirmedStatement struct {
	OntologyID store.ID
	// Replaces is the document of the statement's earlier revision, or zero.
	Replaces store.ID
	// About names the element of a model that the statement speaks of.
	About, Title, Text string
	Confirmation
	// UserID is that person's.
	UserID store.ID
}

// A Publisher stores a statement as a document of its ontology's ConfirmedBase.
type Publisher func(ConfirmedStatement) (Document, error)

// WithStatements runs write as one transaction, and then indexes the statements that it published.
func (s *Service) WithStatements(write func(*store.Tx, Publisher) error) error {
	return s.commitWith(func(tx *store.Tx) (changes []*change, err error) {
		err = write(tx, func(statement ConfirmedStatement) (Document, error) {
			c, err := s.putStatement(tx, statement)
			if err != nil {
				return Document{}, err
			}
			changes = append(changes, c)
			return c.after, nil
		})
		return changes, err
	})
}

func (s *Service) putStatement(tx *store.Tx, statement ConfirmedStatement) (*change, error) {
	before, _, err := documents.Get(tx, statement.Replaces.Key())
	if err != nil {
		return nil, err
	}
	base, err := confirmedBase(tx, statement.OntologyID)
	if err != nil {
		return nil, err
	}
	c := &change{
		by:       engine.Actor{UserID: statement.UserID},
		before:   before,
		passages: []index.Passage{{Headings: []string{statement.About, statement.Title}, Text: statement.Text}},
		after: Document{
			ID: before.ID, BaseID: base, Name: statement.Title, Version: before.Version + 1,
			File:  store.InputFile{SHA256: engine.SHA256([]byte(statement.Text))},
			Bytes: len(statement.Text), Passages: 1, CreatedAt: statement.At, Confirmation: &statement.Confirmation,
		},
	}
	if err := s.write(tx, c); err != nil {
		return nil, err
	}
	return c, statements.Put(tx, base.Key()+c.after.ID.Key(), c.after.ID)
}
