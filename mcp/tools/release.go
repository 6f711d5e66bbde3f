package tools

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge/confirm"
	"github.com/otflash/flash/engine/meaning/release"
)

type publishedModelArgs struct {
	InOntology
	ReleaseID string `json:"releaseId" doc:"Left out, published_model lists the releases."`
	Contract  string `json:"contractVersion" enum:"v1,v2,v3"`
	engine.Paging
}

// A typedQuery is decoded by the engine. Its schema only sketches it, to keep tools/list small.
type typedQuery struct{ jsontext.Value }

func (typedQuery) SchemaDescription() string {
	return "{version:1, measures:[NAME], dimensions:[{object,property,grain}], " +
		"filters:[{object,property,op,value}], order, top}"
}

type modelQuestionArgs struct {
	InOntology
	Query      typedQuery          `json:"typedQuery" required:"true"`
	Selections []release.Selection `json:"releaseSelections"`
	MaxRows    int                 `json:"maxRows" min:"1" max:"200"`
}

func (a modelQuestionArgs) question() (release.Question, error) {
	q := release.Question{Selections: a.Selections, MaxRows: a.MaxRows}
	err := engine.DecodeStrictly("typedQuery", a.Query.Value, &q.Query)
	return q, err
}

type publishedQueryArgs struct {
	modelQuestionArgs
	ReleaseID string `json:"releaseId" required:"true"`
}

type candidateQueryArgs struct {
	modelQuestionArgs
	WorkspaceID   string `json:"workspaceId" required:"true"`
	Revision      int    `json:"revision" required:"true"`
	CandidateHash string `json:"candidateHash" required:"true"`
}

// modelActions are those of dfc_ontology_graph that read models.
func (s adapters) modelActions() []action {
	if !s.Features.Artifacts {
		return nil
	}
	return []action{
		does("published_model", needs(engine.ScopeTableQuery), s.readPublishedModel),
		does("published_query", needs(engine.ScopeTableQuery), s.queryRelease),
		does("candidate_query", release.AuthorScopes, s.queryCandidate),
	}
}

type tableSchemaArgs struct {
	InOntology
	release.SchemaRequest
}

type inputArgs struct {
	Keyed
	confirm.InputRequest
}

type questionArgs struct {
	Keyed
	confirm.QuestionRequest
}

type scopeArgs struct {
	Keyed
	release.ScopeRequest
}

func (s adapters) modelTools() []*Tool {
	const (
		preview  = "dfc_ontology_knowledge_input_preview"
		question = "dfc_ontology_knowledge_question_submit"
		scope    = "dfc_ontology_business_scope_initialize"
	)
	writing := needs(engine.ScopeArtifactWrite)
	return []*Tool{{
		Name:        "dfc_ontology_table_schema",
		title:       "Bind a table's fields",
		offered:     s.offersArtifacts,
		description: "Gives the present types of a table's fields, and their bindingFingerprint, for a model.",
		actions:     []action{does(unnamed, needs(engine.ScopeMetadata, engine.ScopeArtifactRead), s.bindTable)},
	}, {
		Name:        "dfc_ontology_knowledge_input_propose",
		title:       "Propose business knowledge",
		offered:     s.offersArtifacts,
		Writes:      true,
		additive:    true,
		recovery:    recovery{preview, []string{"ontologyId", "idempotencyKey"}},
		description: "Records a statement about an element (localRef) of a submitted model. It confirms nothing.",
		actions:     []action{strictly(unnamed, writing, largeRequest, s.proposeInput)},
	}, {
		Name:        preview,
		title:       "Preview a knowledge input",
		offered:     s.offersArtifacts,
		description: "Shows the input with that key, and gives a questionRevision that lasts 60 seconds.",
		actions:     []action{strictly(unnamed, needs(engine.ScopeArtifactRead), smallRequest, s.previewInput)},
	}, {
		Name:    question,
		title:   "Ask a person to confirm knowledge",
		offered: s.offersArtifacts,
		Writes:  true,
		recovery: recovery{
			question,
			[]string{
				"ontologyId", "idempotencyKey", "originalInputKey",
				"questionRevision", "validFrom", "validUntil", "expectedRevision",
			},
		},
		description: "Stores an input as a question, under a new key. It stays unconfirmed until a person confirms it.",
		actions:     []action{strictly(unnamed, writing, smallRequest, s.submitQuestion)},
	}, {
		Name:     scope,
		title:    "Initialize a consumer scope",
		offered:  s.offersArtifactsToAdmin,
		Writes:   true,
		additive: true,
		recovery: recovery{
			scope, []string{"ontologyId", "idempotencyKey", "domainRid", "domainRevisionId", "businessSystemId"},
		},
		description: "Records a business system as a consumer of a published model. " +
			"It publishes and activates nothing.",
		actions: []action{strictly(unnamed, writing, smallRequest, s.initializeScope)},
	}}
}

func (s adapters) readPublishedModel(_ context.Context, caller engine.Caller, args publishedModelArgs) (any, error) {
	if args.ReleaseID == "" {
		return s.Models.Releases(caller, args.ref(), args.Paging)
	}
	return s.Models.Describe(caller, args.ref(), args.ReleaseID, args.Contract)
}

func (s adapters) queryRelease(ctx context.Context, caller engine.Caller, args publishedQueryArgs) (any, error) {
	q, err := args.question()
	if err != nil {
		return nil, err
	}
	return s.Models.QueryRelease(ctx, caller, args.ref(), args.ReleaseID, q)
}

func (s adapters) queryCandidate(ctx context.Context, caller engine.Caller, args candidateQueryArgs) (any, error) {
	q, err := args.question()
	if err != nil {
		return nil, err
	}
	revision := release.Revision{WorkingCopyID: args.WorkspaceID, Number: args.Revision}
	return s.Models.QueryCandidate(ctx, caller, args.ref(), revision, args.CandidateHash, q)
}

func (s adapters) bindTable(_ context.Context, caller engine.Caller, args tableSchemaArgs) (any, error) {
	return s.Models.TableSchema(caller, args.ref(), args.SchemaRequest)
}

func (s adapters) proposeInput(
	caller engine.Caller, ontology engine.OntologyRef, args inputArgs,
) (confirm.RecordedInput, error) {
	return s.Statements.ProposeInput(caller, ontology, args.Key, args.InputRequest)
}

func (s adapters) previewInput(
	caller engine.Caller, ontology engine.OntologyRef, args Keyed,
) (confirm.InputPreview, error) {
	return s.Statements.PreviewInput(caller, ontology, args.Key)
}

func (s adapters) submitQuestion(
	caller engine.Caller, ontology engine.OntologyRef, args questionArgs,
) (confirm.StoredQuestion, error) {
	return s.Statements.SubmitQuestion(caller, ontology, args.Key, args.QuestionRequest)
}

func (s adapters) initializeScope(
	caller engine.Caller, ontology engine.OntologyRef, args scopeArgs,
) (release.ConsumerScope, error) {
	return s.Models.InitializeScope(caller, ontology, args.Key, args.ScopeRequest)
}

func (s adapters) offersArtifactsToAdmin(caller engine.Caller) bool {
	if !s.Features.Artifacts {
		return false
	}
	_, err := s.Access.Admin(caller)
	return err == nil
}
