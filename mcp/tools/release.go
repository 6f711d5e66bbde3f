package tools

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge/confirm"
	"github.com/otflash/flash/engine/meaning/release"
	"github.com/otflash/flash/store"
)

type publishedModelArgs struct {
	InOntology
	ReleaseID string `json:"releaseId" doc:"Left out, published_model lists the releases."`
	Contract  string `json:"contractVersion" enum:"v1,v2,v3"`
	engine.Paging
}

type modelQuestionArgs struct {
	InOntology
	Query      jsontext.Value      `json:"typedQuery" required:"true" doc:"{version:1, measures:[NAME], dimensions:[{object,property,grain}], filters:[{object,property,op,value}], order, top}"`
	Selections []release.Selection `json:"releaseSelections"`
	MaxRows    int                 `json:"maxRows" min:"1" max:"200"`
}

func (a modelQuestionArgs) question() (release.Question, error) {
	q := release.Question{Selections: a.Selections, MaxRows: a.MaxRows}
	err := engine.DecodeStrictly("typedQuery", a.Query, &q.Query)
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
		does("published_model", needs(engine.ScopeTableQuery), func(_ context.Context, caller engine.Caller, args publishedModelArgs) (any, error) {
			if args.ReleaseID == "" {
				return s.Models.Releases(caller, args.ref(), args.Paging)
			}
			return s.Models.Describe(caller, args.ref(), args.ReleaseID, args.Contract)
		}),
		does("published_query", needs(engine.ScopeTableQuery), func(ctx context.Context, caller engine.Caller, args publishedQueryArgs) (engine.TableResult, error) {
			q, err := args.question()
			if err != nil {
				return engine.TableResult{}, err
			}
			return s.Models.QueryRelease(ctx, caller, args.ref(), args.ReleaseID, q)
		}),
		does("candidate_query", release.AuthorScopes, func(ctx context.Context, caller engine.Caller, args candidateQueryArgs) (engine.TableResult, error) {
			q, err := args.question()
			if err != nil {
				return engine.TableResult{}, err
			}
			return s.Models.QueryCandidate(ctx, caller, args.ref(), release.Revision{WorkspaceID: args.WorkspaceID, Number: args.Revision}, args.CandidateHash, q)
		}),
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
	const preview, question, scope = "dfc_ontology_knowledge_input_preview", "dfc_ontology_knowledge_question_submit", "dfc_ontology_business_scope_initialize"
	writing := needs(engine.ScopeArtifactWrite)
	return []*Tool{{
		Name: "dfc_ontology_table_schema", title: "Bind a table's fields", offered: s.offersArtifacts,
		description: "Gives the present types of a table's fields, and their bindingFingerprint, for a model.",
		actions: []action{does("", needs(engine.ScopeMetadata, engine.ScopeArtifactRead), func(_ context.Context, caller engine.Caller, args tableSchemaArgs) (release.Binding, error) {
			return s.Models.TableSchema(caller, args.ref(), args.SchemaRequest)
		})},
	}, {
		Name: "dfc_ontology_knowledge_input_propose", title: "Propose business knowledge", offered: s.offersArtifacts,
		Writes: true, additive: true, recovery: recovery{preview, []string{"ontologyId", "idempotencyKey"}},
		description: "Records a statement about an element (localRef) of a submitted model. It confirms nothing.",
		actions: []action{strictly("", writing, largeRequest, func(caller engine.Caller, ontology engine.OntologyRef, args inputArgs) (confirm.RecordedInput, error) {
			return s.Statements.ProposeInput(caller, ontology, args.Key, args.InputRequest)
		})},
	}, {
		Name: preview, title: "Preview a knowledge input", offered: s.offersArtifacts,
		description: "Shows the input with that key, and gives a questionRevision that lasts 60 seconds.",
		actions: []action{strictly("", needs(engine.ScopeArtifactRead), smallRequest, func(caller engine.Caller, ontology engine.OntologyRef, args Keyed) (confirm.InputPreview, error) {
			return s.Statements.PreviewInput(caller, ontology, args.Key)
		})},
	}, {
		Name: question, title: "Ask a person to confirm knowledge", offered: s.offersArtifacts,
		Writes: true, recovery: recovery{question, []string{"ontologyId", "idempotencyKey", "originalInputKey", "questionRevision", "validFrom", "validUntil", "expectedRevision"}},
		description: "Stores an input as a question, under a new key. It stays unconfirmed until a person confirms it.",
		actions: []action{strictly("", writing, smallRequest, func(caller engine.Caller, ontology engine.OntologyRef, args questionArgs) (confirm.StoredQuestion, error) {
			return s.Statements.SubmitQuestion(caller, ontology, args.Key, args.QuestionRequest)
		})},
	}, {
		Name: scope, title: "Initialize a consumer scope",
		offered: func(caller engine.Caller) bool {
			if !s.Features.Artifacts {
				return false
			}
			rights, _ := s.Access.Rights(caller) // without rights there is no role
			return rights.User.Role == store.RoleAdmin
		},
		Writes: true, additive: true, recovery: recovery{scope, []string{"ontologyId", "idempotencyKey", "domainRid", "domainRevisionId", "businessSystemId"}},
		description: "Records a business system as a consumer of a published model. It publishes and activates nothing.",
		actions: []action{strictly("", writing, smallRequest, func(caller engine.Caller, ontology engine.OntologyRef, args scopeArgs) (release.ConsumerScope, error) {
			return s.Models.InitializeScope(caller, ontology, args.Key, args.ScopeRequest)
		})},
	}}
}
