package knowledge

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/index"
	"github.com/otflash/flash/store"
)

// The limits of a question.
const (
	defaultBudget = 12000
	maxLocators   = 20
)

// QueryScopes are what Gather and RunPlan need.
var QueryScopes = []engine.Scope{engine.ScopeGraph, engine.ScopeKnowledge}

// A GatherRequest asks for the whole passages that bear on a question.
type GatherRequest struct {
	Question      string         `json:"question"`
	RouteLocators []RouteLocator `json:"routeLocators" doc:"From dfc_ontology_graph, unchanged; limits the passages to them."`
	KnowledgeIDs  []store.ID     `json:"knowledgeIds"`
	TopK          int            `json:"topK" min:"1" max:"50" doc:"Default 5."`
	MaxChars      int            `json:"maxChars" min:"1" max:"100000" doc:"Text budget; default 12000."`
}

// Gathered is the evidence for a question. Complete says that nothing was left out for the budget.
type Gathered struct {
	Passages  []Evidence `json:"passages"`
	Omissions []Omission `json:"omissions"`
	Complete  bool       `json:"complete"`
	// HasMore says that passages beyond topK match too.
	HasMore   bool         `json:"hasMore"`
	UsedChars int          `json:"usedChars"`
	MaxChars  int          `json:"maxChars"`
	Tables    []TableOffer `json:"tables"`
	Untrusted
}

// An Omission is a passage that was left out whole.
type Omission struct {
	EvidenceID   string `json:"evidenceId"`
	DocumentName string `json:"documentName"`
	Heading      string `json:"heading"`
	Chars        int    `json:"chars"`
	Reason       string `json:"reason"`
}

// Gather returns the best passages that fit the budget, never a part of one, and offers plans for their tables.
func (s *Service) Gather(ctx context.Context, caller engine.Caller, ref engine.OntologyRef, q GatherRequest) (Gathered, error) {
	result := Gathered{Passages: []Evidence{}, Omissions: []Omission{}, Tables: []TableOffer{}, MaxChars: cmp.Or(q.MaxChars, defaultBudget), Untrusted: untrusted}
	view, err := s.Access.View(caller, ref, QueryScopes...)
	if err := cmp.Or(err, checkText("question", q.Question)); err != nil {
		return result, err
	}
	if len(q.RouteLocators) > maxLocators {
		return result, engine.Errorf(engine.CodeInvalidArgument, "There are %d routeLocators; the limit is %d.", len(q.RouteLocators), maxLocators).Remedy("Send the most relevant ones.")
	}
	err = s.read(caller, view, "knowledge.query", func(r reading) (string, error) {
		topK := cmp.Or(q.TopK, DefaultTopK)
		chunks, err := r.candidates(ctx, q, topK+1)
		if err != nil {
			return view.Ontology.Name, err
		}
		result.HasMore = len(chunks) > topK
		var read []string
		for _, c := range chunks[:min(len(chunks), topK)] {
			if chars := utf8.RuneCountInString(c.Text); result.UsedChars+chars > result.MaxChars {
				result.Omissions = append(result.Omissions, Omission{EvidenceID: r.evidenceID(c), DocumentName: c.doc.Name, Heading: c.heading(), Chars: chars, Reason: "BUDGET_EXCEEDED"})
			} else {
				result.Passages, result.UsedChars, read = append(result.Passages, r.evidence(c)), result.UsedChars+chars, append(read, c.doc.ID.String()+"/"+c.id())
			}
			if result.Tables, err = r.offerTables(result.Tables, c); err != nil {
				break
			}
		}
		return strings.Join(read, " "), err
	})
	result.Complete = len(result.Omissions) == 0
	return result, err
}

// candidates ranks passages by the question. Locators keep only those of their documents and those that mention their other nodes.
func (r reading) candidates(ctx context.Context, q GatherRequest, limit int) (chunks []chunk, err error) {
	query := index.Query{Text: q.Question, Limit: limit}
	var located []chunk
	g := r.graph()
	for _, locator := range q.RouteLocators {
		node, err := g.follow(locator)
		if err != nil {
			return nil, err
		}
		found, ids, err := g.passagesOf(ctx, node)
		if err != nil {
			return nil, err
		}
		located, query.Among = append(located, found...), append(query.Among, ids...)
	}
	if len(q.RouteLocators) > 0 && len(query.Among) == 0 {
		return nil, nil
	}
	matches, err := r.search(ctx, query, q.KnowledgeIDs)
	chunks = engine.Map(matches, func(m match) chunk { return m.chunk })
	// A located passage is worth reading even if it shares no word with the question.
	for _, c := range located {
		listed := slices.ContainsFunc(chunks, func(other chunk) bool { return other.doc.ID == c.doc.ID && other.n == c.n })
		if len(chunks) < limit && !listed && (len(q.KnowledgeIDs) == 0 || slices.Contains(q.KnowledgeIDs, c.doc.BaseID)) {
			chunks = append(chunks, c)
		}
	}
	return chunks, err
}

// passagesOf returns the index ids of a node's passages, and the first of the passages themselves.
func (g graph) passagesOf(ctx context.Context, node Node) (first []chunk, ids []string, err error) {
	if node.Kind != KindDocument {
		first, _, err = g.mentionsOf(ctx, node)
		return first, engine.Map(first, func(c chunk) string { return partKey(c.doc.ID, c.n) }), err
	}
	doc, err := g.document(node.ResourceID, 0)
	for n := 0; n < doc.Passages && err == nil; n++ {
		if ids = append(ids, partKey(doc.ID, n)); n <= MaxTopK {
			var c chunk
			c, err = g.chunk(doc, n)
			first = append(first, c)
		}
	}
	return first, ids, err
}
