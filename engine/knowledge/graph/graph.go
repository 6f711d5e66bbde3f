// Package graph locates tables, columns, metrics and documents, and gathers the passages that bear on them.
package graph

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/index"
)

// The limits of a graph call.
const (
	defaultNodes = 20
	// maxMentionCandidates is how many passages with a name's words are checked for the name itself.
	maxMentionCandidates = 500
	// bestDocumentScore ranks the best document just below a name that the query holds whole, which scores 1.
	bestDocumentScore = 0.9
)

// A Service locates things in an ontology, and gathers the passages that bear on them.
type Service struct {
	trust.Core
	documents *knowledge.Service
}

// NewService returns a Service.
func NewService(core trust.Core, documents *knowledge.Service) *Service {
	return &Service{Core: core, documents: documents}
}

// A SearchRequest asks for the nodes that a text speaks of.
type SearchRequest struct {
	Query string `json:"query" required:"true"`
	Limit int    `json:"limit" min:"1" max:"100" doc:"Default 20."`
}

// A NeighborsRequest asks for the nodes one edge away from a node.
type NeighborsRequest struct {
	NodeID       string        `json:"nodeId" doc:"Or give its routeLocator."`
	RouteLocator *RouteLocator `json:"routeLocator"`
	Limit        int           `json:"limit" min:"1" max:"100"`
}

// A Result locates things. It is no evidence of what they hold.
type Result struct {
	// Node is the one whose neighbours were asked for.
	Node             *Node  `json:"node,omitzero"`
	Nodes            []Node `json:"nodes"`
	Edges            []Edge `json:"edges"`
	Truncated        bool   `json:"truncated"`
	CitationEligible bool   `json:"citationEligible"`
}

// Search finds tables and columns by name, synonym and description, and documents by their text.
func (s *Service) Search(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, req SearchRequest,
) (Result, error) {
	return s.inGraph(caller, ref, cmp.Or(req.Limit, defaultNodes), func(g snapshot) (Result, error) {
		if err := knowledge.CheckQuery("query", req.Query); err != nil {
			return Result{}, err
		}
		matches, err := g.Find(ctx, index.Query{Text: req.Query, Limit: engine.MaxPageSize + 1}, nil)
		nodes, scores := g.matchNodes(req.Query)
		for _, m := range matches {
			if node := documentNode(m.Doc); scores[node.ID] == 0 {
				nodes = append(nodes, node)
				scores[node.ID] = bestDocumentScore * m.Score / matches[0].Score
			}
		}
		slices.SortStableFunc(nodes, func(a, b Node) int { return cmp.Compare(scores[b.ID], scores[a.ID]) })
		return Result{Nodes: nodes, Edges: g.edges}, err
	})
}

// matchNodes scores each node from 0 to 1, by how much of one of its names the query holds, or by its description.
func (g snapshot) matchNodes(query string) (nodes []Node, scores map[string]float64) {
	const leastOverlap, descriptionWeight = 0.3, 0.4
	scores = map[string]float64{}
	overlap := index.Overlap(query)
	for _, node := range g.nodes {
		score := 0.0
		if described := index.Overlap(node.Description)(query); described >= leastOverlap {
			score = descriptionWeight * described
		}
		for _, alias := range node.aliases {
			if share := overlap(alias); share >= leastOverlap || index.Overlap(alias)(query) == 1 {
				score = max(score, share, leastOverlap)
			}
		}
		if score > 0 {
			nodes = append(nodes, node)
			scores[node.ID] = score
		}
	}
	return nodes, scores
}

// Neighbors lists what a node is joined to: by a link, as table and column, or by a mention in a document.
func (s *Service) Neighbors(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, req NeighborsRequest,
) (Result, error) {
	return s.inGraph(caller, ref, cmp.Or(req.Limit, engine.MaxPageSize), func(g snapshot) (result Result, err error) {
		var node Node
		switch {
		case req.RouteLocator != nil && (req.NodeID == "" || req.NodeID == req.RouteLocator.NodeID):
			node, err = g.follow(*req.RouteLocator)
		case req.RouteLocator == nil && req.NodeID != "":
			node, err = g.nodeNamed(req.NodeID)
		default:
			err = message.Error(engine.CodeInvalidArgument, "graph/one_node")
		}
		if err != nil {
			return result, err
		}
		result.Node = new(g.signed(node))
		if node.Kind == KindDocument {
			return result, g.addMentioned(&result, node)
		}
		for _, edge := range g.edges {
			if other := otherEnd(edge, node.ID); other != "" {
				neighbor, err := g.node(other)
				if err != nil {
					return result, err
				}
				result.join(neighbor, edge)
			}
		}
		mentions, cut, err := g.mentionsOf(ctx, node)
		for _, c := range mentions {
			doc := documentNode(c.Doc)
			result.join(doc, Edge{From: doc.ID, To: node.ID, Relation: relationMentions, EvidenceID: g.EvidenceID(c)})
		}
		result.Truncated = cut
		return result, err
	})
}

func otherEnd(edge Edge, id string) string {
	switch id {
	case edge.From:
		return edge.To
	case edge.To:
		return edge.From
	}
	return ""
}

// join adds a neighbour once, and keeps one edge for each relation to it.
func (r *Result) join(neighbor Node, edge Edge) {
	if !slices.ContainsFunc(r.Nodes, func(n Node) bool { return n.ID == neighbor.ID }) {
		r.Nodes = append(r.Nodes, neighbor)
	}
	isSame := func(e Edge) bool { return e.From == edge.From && e.To == edge.To && e.Relation == edge.Relation }
	if !slices.ContainsFunc(r.Edges, isSame) {
		r.Edges = append(r.Edges, edge)
	}
}

func (n Node) isMentionedIn(lowerText string) bool {
	return slices.ContainsFunc(n.aliases, func(alias string) bool {
		return index.Mentions(lowerText, strings.ToLower(alias))
	})
}

// mentionsOf finds the passages that name a node. cut says that there may be more.
func (g snapshot) mentionsOf(ctx context.Context, node Node) (mentions []knowledge.Chunk, cut bool, err error) {
	for _, alias := range node.aliases {
		matches, err := g.Find(ctx, index.Query{Text: alias, Limit: maxMentionCandidates, AllWords: true}, nil)
		if err != nil {
			return nil, false, err
		}
		cut = cut || len(matches) == maxMentionCandidates
		for _, m := range matches {
			if node.isMentionedIn(strings.ToLower(m.Text)) {
				mentions = append(mentions, m.Chunk)
			}
		}
	}
	return mentions, cut, nil
}

// addMentioned joins a document to each node that it names, with the first passage that does.
func (g snapshot) addMentioned(result *Result, node Node) error {
	doc, err := g.Document(node.ResourceID)
	unmentioned := slices.Clone(g.nodes)
	for n := 0; n < doc.Passages && err == nil; n++ {
		var c knowledge.Chunk
		c, err = g.Chunk(doc, n)
		text := strings.ToLower(c.Text)
		unmentioned = slices.DeleteFunc(unmentioned, func(other Node) bool {
			mentioned := other.isMentionedIn(text)
			if mentioned {
				result.join(other, Edge{
					From:       node.ID,
					To:         other.ID,
					Relation:   relationMentions,
					EvidenceID: g.EvidenceID(c),
				})
			}
			return mentioned
		})
	}
	return err
}

// inGraph cuts what find returns to limit nodes and the edges between them, and signs the nodes.
func (s *Service) inGraph(
	caller engine.Caller, ref engine.OntologyRef, limit int, find func(snapshot) (Result, error),
) (result Result, err error) {
	rights, err := s.Access.Rights(caller, engine.ScopeGraph)
	if err != nil {
		return result, err
	}
	view, err := rights.View(ref)
	if err != nil {
		return result, err
	}
	if !rights.Has(engine.ScopeKnowledge) {
		view.KnowledgeBases = nil
	}
	err = s.documents.Read(caller, view, "graph.read", func(r knowledge.Reader) (_ string, err error) {
		g := snapshotOf(r, view)
		result, err = find(g)
		result.Truncated = result.Truncated || len(result.Nodes) > limit
		result.Nodes = engine.Map(result.Nodes[:min(len(result.Nodes), limit)], g.signed)
		leadsOut := func(e Edge) bool { return !result.has(e.From) || !result.has(e.To) }
		result.Edges = slices.DeleteFunc(append([]Edge{}, result.Edges...), leadsOut)
		return view.Ontology.Name, err
	})
	return result, err
}

func (r *Result) has(id string) bool {
	return r.Node != nil && r.Node.ID == id || slices.ContainsFunc(r.Nodes, func(n Node) bool { return n.ID == id })
}
