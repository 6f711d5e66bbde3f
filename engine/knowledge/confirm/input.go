package confirm

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/meaning/release"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// The ways in which knowledge inputs are refused.
var (
	CodeInputNotFound    = engine.NotFound.Code("KNOWLEDGE_INPUT_NOT_FOUND")
	CodeQuestionNotFound = engine.NotFound.Code("KNOWLEDGE_QUESTION_NOT_FOUND")
	CodePreviewExpired   = engine.Invalid.Code("KNOWLEDGE_PREVIEW_EXPIRED")
)

// ConfirmationPath is followed by a question's id in the address of the page where a person confirms it.
const ConfirmationPath = "/knowledge/confirm/"

const previewWindow = 60 * time.Second

// A Statement is business knowledge in an agent's words.
type Statement struct {
	Title string `json:"title" required:"true" maxLength:"120"`
	Text  string `json:"statement" required:"true" maxLength:"4000"`
}

// An InputRequest ties a Statement to an element of a prepared model.
type InputRequest struct {
	WorkingCopyID string    `json:"workspaceId" required:"true" maxLength:"128"`
	Revision      int       `json:"workspaceRevision" required:"true" min:"1"`
	LocalRef      string    `json:"localRef" required:"true" maxLength:"256"`
	Digest        string    `json:"preparationDigest" required:"true" maxLength:"64"`
	Input         Statement `json:"input" required:"true"`
}

func (req InputRequest) preparation() release.Preparation {
	return release.Preparation{
		Revision:  release.Revision{WorkingCopyID: req.WorkingCopyID, Number: req.Revision},
		Digest:    req.Digest,
		LocalRefs: []string{req.LocalRef},
	}
}

// An input is a recorded request, and the latest question made of it.
type input struct {
	InputRequest
	Hash       string `json:"hash"`
	QuestionID string `json:"questionId,omitempty"`
	// DocumentID is set from the first confirmation on.
	DocumentID store.ID `json:"documentId,omitzero"`
}

// inputs is keyed by inputKey.
var inputs = store.NewBucket[input]("knowledge_inputs")

var (
	inputKeys    = job.NewKeys[RecordedInput]("knowledge-input")
	questionKeys = job.NewKeys[StoredQuestion]("knowledge-question")
)

func inputKey(caller engine.Caller, ontology store.ID, key string) string {
	return caller.GrantID + "/" + ontology.Key() + "/" + key
}

// Unconfirmed says, in every answer about an input, that an agent's word settles nothing.
type Unconfirmed struct {
	Confirmed bool `json:"confirmed" const:"false"`
	Published bool `json:"published" const:"false"`
}

// A RecordedInput acknowledges an input.
type RecordedInput struct {
	Status string `json:"status" enum:"INPUT_RECORDED"`
	Key    string `json:"originalInputKey"`
	Hash   string `json:"inputHash"`
	Unconfirmed
}

// ProposeInput records an input under a key.
func (s *Service) ProposeInput(
	caller engine.Caller, ontology engine.OntologyRef, key string, req InputRequest,
) (RecordedInput, error) {
	view, err := s.Access.View(caller, ontology, engine.ScopeArtifactWrite)
	if err != nil {
		return RecordedInput{}, err
	}
	if !catalog.IsName(req.Input.Title) || strings.TrimSpace(req.Input.Text) == "" {
		return RecordedInput{}, message.Error(engine.CodeInvalidArgument, "confirm/bad_statement")
	}
	ontologyID := view.Ontology.ID
	return inputKeys.Once(s.DB, caller, key, []any{ontologyID, req}, func(tx *store.Tx) (RecordedInput, error) {
		if err := release.CheckPreparation(tx, caller, ontologyID, req.preparation()); err != nil {
			return RecordedInput{}, err
		}
		hash, err := engine.CanonicalSHA256(req)
		if err != nil {
			return RecordedInput{}, err
		}
		return RecordedInput{Status: "INPUT_RECORDED", Key: key, Hash: hash}, errors.Join(
			inputs.Put(tx, inputKey(caller, ontologyID, key), input{InputRequest: req, Hash: hash}),
			tx.Audit(caller.Audit(s.Now(), "knowledge.propose", hash)),
		)
	})
}

// findInput returns an input with its latest question, which is zero if it has none.
func findInput(tx *store.Tx, caller engine.Caller, ontology store.ID, key string) (input, Question, error) {
	in, found, err := inputs.Get(tx, inputKey(caller, ontology, key))
	if err == nil && !found {
		err = message.Error(CodeInputNotFound, "confirm/no_input", key)
	}
	if err != nil {
		return in, Question{}, err
	}
	latest, _, err := questions.Get(tx, in.QuestionID)
	return in, latest, err
}

// An InputPreview is what a person would be asked to confirm. It is no receipt.
type InputPreview struct {
	Status   string    `json:"status" enum:"PREVIEW_READY"`
	LocalRef string    `json:"localRef"`
	Input    Statement `json:"input"`
	// QuestionRevision is good for one Grant and input, until ExpiresAt.
	QuestionRevision string    `json:"questionRevision"`
	ExpiresAt        time.Time `json:"expiresAt"`
	WindowSeconds    int       `json:"windowSeconds"`
	// The rest tells of the input's latest question, if it has one.
	CurrentRevision int    `json:"currentRevision,omitzero"`
	QuestionID      string `json:"questionId,omitempty"`
	QuestionStatus  string `json:"questionStatus,omitempty"`
	RejectionReason string `json:"rejectionReason,omitempty"`
	Unconfirmed
}

// PreviewInput shows an input, and opens a window in which a question can be made of it.
func (s *Service) PreviewInput(
	caller engine.Caller, ontology engine.OntologyRef, key string,
) (preview InputPreview, err error) {
	view, err := s.Access.View(caller, ontology, engine.ScopeArtifactRead)
	if err != nil {
		return preview, err
	}
	err = s.DB.View(func(tx *store.Tx) error {
		in, latest, err := findInput(tx, caller, view.Ontology.ID, key)
		until := s.Now().Add(previewWindow).UTC().Truncate(time.Millisecond)
		preview = InputPreview{
			Status:           "PREVIEW_READY",
			LocalRef:         in.LocalRef,
			Input:            in.Input,
			QuestionRevision: s.questionRevision(caller, key, in, until),
			ExpiresAt:        until,
			WindowSeconds:    int(previewWindow.Seconds()),
			CurrentRevision:  latest.Revision,
			QuestionID:       latest.ID,
			QuestionStatus:   latest.Status,
		}
		if latest.Rejection != nil {
			preview.RejectionReason = latest.Rejection.Reason
		}
		return err
	})
	return preview, err
}

// questionRevision is the end of a preview's window, sealed together with the input.
func (s *Service) questionRevision(caller engine.Caller, key string, in input, until time.Time) string {
	end := strconv.FormatInt(until.UnixMilli(), 10)
	return end + "." + s.Signer.Seal(caller, "question", key, in.Hash, end)[:knowledge.ProofLength]
}
