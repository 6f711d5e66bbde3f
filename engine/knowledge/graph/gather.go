package graph

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/knowledge/doctable"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/index"
	"github.com/otflash/flash/store"
)

// The limits of a question.
const (
	defaultBudget = 12000
	maxLocators   = 20
)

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
	Passages  []knowledge.Evidence `json:"passages"`
	Omissions []Omission           `json:"omissions"`
	Complete  bool                 `json:"complete"`
	// HasMore says that passages beyond topK match too.
	HasMore   bool             `json:"hasMore"`
	UsedChars int              `json:"usedChars"`
	MaxChars  int              `json:"maxChars"`
	Tables    []doctable.Offer `json:"tables"`
	Warnings  []engine.Warning `json:"warnings,omitempty"`
	knowledge.Untrusted
}

// An Omission is a passage that was left out whole.
type Omission struct {
	EvidenceID   string `json:"evidenceId"`
	DocumentName string `json:"documentName"`
	Heading      string `json:"heading"`
	Chars        int    `json:"chars"`
	Reason       string `json:"reason"`
}

// Gather returns the best passages that fit the budget, never a part of one, and offers computations over their tables.
func (s *Service) Gather(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, q GatherRequest,
) (Gathered, error) {
	result := Gathered{
		Passages:  []knowledge.Evidence{},
		Omissions: []Omission{},
		Tables:    []doctable.Offer{},
		MaxChars:  cmp.Or(q.MaxChars, defaultBudget),
		Untrusted: knowledge.UntrustedText,
	}
	view, err := s.Access.View(caller, ref, knowledge.QueryScopes...)
	if err := cmp.Or(err, knowledge.CheckQuery("question", q.Question)); err != nil {
		return result, err
	}
	if len(q.RouteLocators) > maxLocators {
		return result, message.Error(engine.CodeInvalidArgument, "graph/too_many_locators",
			len(q.RouteLocators), maxLocators)
	}
	var shown []knowledge.Document
	err = s.documents.Read(caller, view, "knowledge.query", func(r knowledge.Reader) (string, error) {
		topK := cmp.Or(q.TopK, knowledge.DefaultTopK)
		chunks, err := snapshotOf(r, view).candidates(ctx, q, topK+1)
		if err != nil {
			return view.Ontology.Name, err
		}
		result.HasMore = len(chunks) > topK
		chunks = chunks[:min(len(chunks), topK)]
		shown = engine.Map(chunks, func(c knowledge.Chunk) knowledge.Document { return c.Doc })
		read, err := result.fill(r, chunks)
		return strings.Join(read, " "), err
	})
	result.Complete, result.Warnings = len(result.Omissions) == 0, s.documents.Staleness(view, shown...)
	return result, err
}

// fill takes in each passage that still fits the budget, and names those for the audit log.
func (g *Gathered) fill(r knowledge.Reader, chunks []knowledge.Chunk) (read []string, err error) {
	for _, c := range chunks {
		chars := utf8.RuneCountInString(c.Text)
		if g.UsedChars+chars > g.MaxChars {
			g.Omissions = append(g.Omissions, Omission{
				EvidenceID:   r.EvidenceID(c),
				DocumentName: c.Doc.Name,
				Heading:      c.Heading(),
				Chars:        chars,
				Reason:       "BUDGET_EXCEEDED",
			})
		} else {
			g.Passages = append(g.Passages, r.Evidence(c))
			g.UsedChars += chars
			read = append(read, c.Doc.ID.String()+"/"+c.ID())
		}
		g.Tables, err = doctable.AddOffers(r, g.Tables, c)
		if err != nil {
			return read, err
		}
	}
	return read, nil
}

// candidates ranks passages by the question.
// Locators keep only those of their documents and those that mention their other nodes.
func (g snapshot) candidates(ctx context.Context, q GatherRequest, limit int) (chunks []knowledge.Chunk, err error) {
	query := index.Query{Text: q.Question, Limit: limit}
	var located []knowledge.Chunk
	for _, locator := range q.RouteLocators {
		node, err := g.follow(locator)
		if err != nil {
			return nil, err
		}
		found, ids, err := g.passagesOf(ctx, node)
		if err != nil {
			return nil, err
		}
		located = append(located, found...)
		query.Among = append(query.Among, ids...)
	}
	if len(q.RouteLocators) > 0 && len(query.Among) == 0 {
		return nil, nil
	}
	matches, err := g.Find(ctx, query, q.KnowledgeIDs)
	chunks = engine.Map(matches, func(m knowledge.Match) knowledge.Chunk { return m.Chunk })
	// A located passage is worth reading even if it shares no word with the question.
	for _, c := range located {
		listed := slices.ContainsFunc(chunks, func(other knowledge.Chunk) bool { return entryID(other) == entryID(c) })
		inAskedBase := len(q.KnowledgeIDs) == 0 || slices.Contains(q.KnowledgeIDs, c.Doc.BaseID)
		if len(chunks) < limit && !listed && inAskedBase {
			chunks = append(chunks, c)
		}
	}
	return chunks, err
}

// passagesOf returns the index ids of a node's passages, and the first of the passages themselves.
func (g snapshot) passagesOf(ctx context.Context, node Node) (first []knowledge.Chunk, ids []string, err error) {
	if node.Kind != KindDocument {
		first, _, err = g.mentionsOf(ctx, node)
		return first, engine.Map(first, entryID), err
	}
	doc, err := g.Document(node.ResourceID)
	for n := 0; n < doc.Passages && err == nil; n++ {
		ids = append(ids, doc.EntryID(n))
		if n <= knowledge.MaxTopK {
			var c knowledge.Chunk
			c, err = g.Chunk(doc, n)
			first = append(first, c)
		}
	}
	return first, ids, err
}

func entryID(c knowledge.Chunk) string { return c.Doc.EntryID(c.Number) }
