package knowledge

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/model"
	"github.com/otflash/flash/index"
	"github.com/otflash/flash/store"
)

// ConfirmedBase names the knowledge base that an ontology gets with its first confirmation.
const ConfirmedBase = "confirmed-knowledge"

// The statuses of a question.
const (
	unconfirmed = "QUESTION_STORED_UNCONFIRMED"
	confirmed   = "CONFIRMED"
	superseded  = "SUPERSEDED"
)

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

// A Question is a statement put to a person.
type Question struct {
	ID         string   `json:"questionId"`
	Revision   int      `json:"revision"`
	Status     string   `json:"status"`
	OntologyID store.ID `json:"ontologyId"`
	Ontology   string   `json:"ontology"`
	Requester  string   `json:"requester"`
	InputKey   string   `json:"inputKey"`
	LocalRef   string   `json:"localRef"`
	Statement
	Confirmation
}

var (
	questions = store.NewBucket[Question]("knowledge_questions")
	// statements holds the ids of the documents that were confirmed, by knowledge base and document.
	statements = store.NewBucket[store.ID]("knowledge_statements")
)

func questionFor(tx *store.Tx, user store.User, id string) (Question, error) {
	q, found, err := questions.Get(tx, id)
	if err == nil && (!found || user.Role != store.RoleAdmin) {
		return Question{}, engine.Errorf(CodeQuestionNotFound, "There is no question %.80q that %s may confirm.", id, user.Name).Remedy("Check the id, and sign in as an admin.")
	}
	return q, err
}

// Question returns a question to a signed-in user who may confirm it.
func (s *Service) Question(user store.User, id string) (q Question, err error) {
	err = s.DB.View(func(tx *store.Tx) error {
		q, err = questionFor(tx, user, id)
		return err
	})
	return q, err
}

// Unconfirmed lists the questions that wait for a signed-in user.
func (s *Service) Unconfirmed(user store.User) (waiting []Question, err error) {
	err = s.DB.View(func(tx *store.Tx) error {
		waiting, err = questions.List(tx, "")
		return err
	})
	return slices.DeleteFunc(waiting, func(q Question) bool { return q.Status != unconfirmed || user.Role != store.RoleAdmin }), err
}

// Confirm makes a question's statement a document, in a signed-in admin's name. It replaces an earlier revision's.
func (s *Service) Confirm(user store.User, id string) (q Question, err error) {
	err = s.commitWith(func(tx *store.Tx) ([]*change, error) {
		if q, err = questionFor(tx, user, id); err != nil || q.Status == confirmed {
			return nil, err
		}
		if q.Status == superseded {
			return nil, engine.Errorf(model.CodeRevisionConflict, "The agent has replaced this question with a later revision.").Remedy("Ask it for the new question's id.")
		}
		q.Status, q.By, q.At = confirmed, user.Name, s.Now().UTC()
		return s.writeStatement(tx, user, q)
	})
	return q, err
}

func (s *Service) writeStatement(tx *store.Tx, user store.User, q Question) ([]*change, error) {
	in, _, inputErr := inputs.Get(tx, q.InputKey)
	before, _, documentErr := documents.Get(tx, in.DocumentID.Key())
	base, err := confirmedBase(tx, q.OntologyID)
	if err := cmp.Or(inputErr, documentErr, err); err != nil {
		return nil, err
	}
	c := &change{before: before, passages: []index.Passage{{Headings: []string{q.LocalRef, q.Title}, Text: q.Text}}, after: Document{
		ID: before.ID, BaseID: base, Name: q.Title, Version: before.Version + 1, File: store.InputFile{SHA256: engine.SHA256([]byte(q.Text))},
		Bytes: len(q.Text), Passages: 1, CreatedAt: q.At, Confirmation: &q.Confirmation,
	}}
	err = s.write(tx, c)
	in.DocumentID = c.after.ID
	return []*change{c}, errors.Join(err, inputs.Put(tx, q.InputKey, in), questions.Put(tx, q.ID, q), statements.Put(tx, base.Key()+c.after.ID.Key(), c.after.ID),
		tx.Audit(engine.Caller{UserID: user.ID}.Audit(q.At, "knowledge.confirm", q.ID+": "+c.after.label())))
}

func confirmedBase(tx *store.Tx, ontology store.ID) (store.ID, error) {
	all, err := store.KnowledgeBases.List(tx, "")
	if i := slices.IndexFunc(all, func(k store.KnowledgeBase) bool { return k.Confirmed && k.OntologyID == ontology }); i >= 0 {
		return all[i].ID, nil
	}
	id, idErr := tx.NextID()
	base := store.KnowledgeBase{ID: id, OntologyID: ontology, Name: ConfirmedBase, Description: "Statements that a person has confirmed", Enabled: true, Confirmed: true}
	return id, errors.Join(err, idErr, store.KnowledgeBases.Put(tx, id.Key(), base))
}

// group is what the index keeps a document under. A statement has one to itself, so that it is searched only while it holds.
func (d Document) group() string {
	if d.Confirmation != nil {
		return d.ID.String()
	}
	return d.BaseID.String()
}

// groupsOf lists the groups of knowledge bases, and of those of their statements that hold now.
func (r reading) groupsOf(bases []store.ID) (groups []string, err error) {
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
