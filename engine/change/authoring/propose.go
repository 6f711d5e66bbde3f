package authoring

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// CodeProposalUnusable reports a language model's reply that is no change to the draft's analytics.
var CodeProposalUnusable = engine.Invalid.Code("DRAFT_PROPOSAL_UNUSABLE")

// proposable are the kinds of object that a language model is told of and may set.
var proposable = []string{"processors", "metrics", "dashboards"}

// Request returns, in full, what a language model would be sent:
// the goals, the chosen fields, what is declared on them, and the dictionaries.
func (g Guide) Request(goals string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Propose analytics for the source %q. Assume no meaning that the goals do not give.\n",
		g.SourceID)
	text.WriteString(
		`Reply with JSON alone: {"operations": [{"op": "set", "kind": "processors", "value": {…}}, …]}.` + "\n",
	)
	fmt.Fprintf(&text, "\nGoals: %q\n\nFields:\n", goals)
	for _, field := range g.Columns() {
		fmt.Fprintf(&text, "- %q %s", field.Name, field.SQLDataType)
		if len(field.Examples) > 0 {
			fmt.Fprintf(&text, ", such as %q", field.Examples)
		}
		text.WriteString("\n")
	}
	own := g.Own()
	fmt.Fprintf(
		&text,
		"\nDeclared so far:\n%s%s%s",
		catalog.Render(own.Processors),
		catalog.Render(own.Metrics),
		catalog.Render(own.Dashboards),
	)
	for _, dictionary := range Dictionaries() {
		if slices.Contains(proposable, dictionary.Topic) {
			entry, _ := engine.Canonical(dictionary) // it was read from YAML
			fmt.Fprintf(&text, "\nDictionary of %s:\n%s\n", dictionary.Topic, entry)
		}
	}
	return text.String()
}

// A Proposer sends a request to a language model, and returns its reply.
type Proposer func(ctx context.Context, request string) (string, error)

// Propose updates a draft with a language model's proposal.
// consent is the SHA-256 of the Request that the person agreed to send.
func (s *Service) Propose(
	ctx context.Context, caller engine.Caller, id, goals, consent string, ask Proposer,
) (Draft, error) {
	guide, err := s.Guide(caller, id)
	if err != nil {
		return Draft{}, err
	}
	if len(goals) > MaxGoalsBytes {
		return Draft{}, message.Error(engine.CodeInvalidArgument, "authoring/goals_too_long", MaxGoalsBytes)
	}
	request := guide.Request(goals)
	if consent != engine.SHA256([]byte(request)) {
		return Draft{}, message.Error(CodeReviewRequired, "authoring/no_consent")
	}
	if err := s.Audit.Record(caller.Audit(s.Now(), "catalog.propose", guide.SamplePath+" "+consent)); err != nil {
		return Draft{}, err
	}
	reply, err := ask(ctx, request)
	if err != nil {
		return Draft{}, err
	}
	operations, err := operationsIn(reply)
	if err != nil {
		return Draft{}, err
	}
	return s.Update(caller, UpdateRequest{DraftID: id, ExpectedRevision: guide.Revision, Operations: operations})
}

// operationsIn passes over the prose and the fences that language models put around JSON.
func operationsIn(reply string) ([]Operation, error) {
	var proposal struct {
		Operations []Operation `json:"operations"`
	}
	unusable := message.Error(CodeProposalUnusable, "authoring/proposal_unusable")
	start, end := strings.Index(reply, "{"), strings.LastIndex(reply, "}")
	if start < 0 || end < start {
		return nil, unusable
	}
	if err := json.Unmarshal([]byte(reply[start:end+1]), &proposal); err != nil {
		return nil, unusable.Because(err)
	}
	isForbidden := func(op Operation) bool { return op.Op != opSet || !slices.Contains(proposable, op.Kind) }
	if len(proposal.Operations) == 0 || slices.ContainsFunc(proposal.Operations, isForbidden) {
		return nil, unusable
	}
	return proposal.Operations, nil
}
