package graph

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// CodeNodeNotFound reports a node that is missing or hidden.
var CodeNodeNotFound = engine.NotFound.Code("NODE_NOT_FOUND")

// The kinds of node.
const (
	KindTable    = "table"
	KindColumn   = "column"
	KindMetric   = "metric"
	KindDocument = "document"
	// KindMeasure is a measure of a published model. Its ResourceID is the model's.
	KindMeasure = "measure"
)

// The relations that an Edge stands for.
const (
	relationHasColumn = "has_column"
	relationLink      = "link"
	relationMeasures  = "measures"
	relationGroupedBy = "grouped_by"
	relationMentions  = "mentions"
)

// A RouteLocator is a signed reference to one version of a node, for one Grant.
type RouteLocator struct {
	NodeID     string   `json:"nodeId" required:"true"`
	OntologyID store.ID `json:"ontologyId" required:"true"`
	Version    store.ID `json:"version" required:"true"`
	Proof      string   `json:"proof" required:"true"`
}

// A Node is something in an ontology that can be located.
// ResourceID is a table's or document's id; for a column, its table's.
type Node struct {
	ID           string       `json:"nodeId"`
	Kind         string       `json:"kind"`
	Name         string       `json:"name"`
	ResourceID   store.ID     `json:"resourceId"`
	Table        string       `json:"table,omitempty"`
	Description  string       `json:"description,omitempty"`
	Unit         string       `json:"unit,omitempty"`
	ReleaseID    string       `json:"releaseId,omitempty"`
	RouteLocator RouteLocator `json:"routeLocator"`

	version store.ID
	// aliases are what a document may call it.
	aliases []string
}

// An Edge joins two nodes.
type Edge struct {
	From        string `json:"from"`
	To          string `json:"to"`
	Relation    string `json:"relation"`
	Cardinality string `json:"cardinality,omitempty"`
	Guessed     bool   `json:"guessed,omitzero"`
	// EvidenceID is a passage with the mention.
	EvidenceID string `json:"evidenceId,omitempty"`
}

// A layer is part of the graph that is computed from the caller's model alone.
type layer func(*meaning.Model) ([]Node, []Edge)

// layers make up the graph, less its documents.
var layers = []layer{tableLayer, linkLayer, metricLayer}

func tableNodeID(table store.ID) string { return KindTable + ":" + table.String() }

func columnNodeID(table store.ID, column string) string {
	return KindColumn + ":" + table.String() + ":" + column
}

func tableLayer(model *meaning.Model) (nodes []Node, edges []Edge) {
	for _, t := range model.Tables {
		if !isDrawn(t) {
			continue
		}
		table := Node{
			ID:          tableNodeID(t.ID),
			Kind:        KindTable,
			Name:        t.Name,
			ResourceID:  t.ID,
			Description: t.Description,
			version:     t.Version.Number,
			aliases:     aliasesOf(t.Name, t.Label, t.Synonyms),
		}
		nodes = append(nodes, table)
		for _, c := range t.Columns {
			column := Node{
				ID:          columnNodeID(t.ID, c.Name),
				Kind:        KindColumn,
				Name:        c.Name,
				ResourceID:  t.ID,
				Table:       t.Name,
				Description: c.Description,
				version:     t.Version.Number,
				aliases:     aliasesOf(c.Name, c.Label, c.Synonyms),
			}
			nodes = append(nodes, column)
			edges = append(edges, Edge{From: table.ID, To: column.ID, Relation: relationHasColumn})
		}
	}
	return nodes, edges
}

// isDrawn leaves out what cannot be opened by an id as a table.
func isDrawn(table *meaning.Table) bool { return table.ID != 0 && table.KeepsRows() }

func aliasesOf(name, label string, synonyms []string) []string {
	return slices.DeleteFunc(append([]string{name, label}, synonyms...), func(alias string) bool { return alias == "" })
}

func linkLayer(model *meaning.Model) (_ []Node, edges []Edge) {
	for _, between := range model.Links {
		if !isDrawn(between.From.Table) || !isDrawn(between.To.Table) {
			continue
		}
		link := between.Ends()
		tables := Edge{
			From:        tableNodeID(link.From.TableID),
			To:          tableNodeID(link.To.TableID),
			Relation:    relationLink,
			Cardinality: link.Cardinality,
			Guessed:     link.Guessed,
		}
		columns := tables
		columns.From = columnNodeID(link.From.TableID, link.From.Column)
		columns.To = columnNodeID(link.To.TableID, link.To.Column)
		edges = append(edges, tables, columns)
	}
	return nil, edges
}

func documentNode(doc knowledge.Document) Node {
	return Node{
		ID:         KindDocument + ":" + doc.ID.String(),
		Kind:       KindDocument,
		Name:       doc.Name,
		ResourceID: doc.ID,
		version:    doc.Version,
	}
}

// A snapshot is the layers of one reading.
type snapshot struct {
	knowledge.Reader
	view  *access.View
	nodes []Node
	edges []Edge
}

func snapshotOf(r knowledge.Reader, view *access.View) snapshot {
	g := snapshot{Reader: r, view: view}
	model := meaning.Of(view)
	for _, layer := range layers {
		nodes, edges := layer(model)
		g.nodes = append(g.nodes, nodes...)
		g.edges = append(g.edges, edges...)
	}
	return g
}

func (g snapshot) node(id string) (Node, error) {
	if i := slices.IndexFunc(g.nodes, func(n Node) bool { return strings.EqualFold(n.ID, id) }); i >= 0 {
		return g.nodes[i], nil
	}
	if number, isDocument := strings.CutPrefix(id, KindDocument+":"); isDocument {
		document, _ := store.ParseID(number) // which is zero, and so no document's, if it is no id
		if doc, err := g.Document(document); !engine.HasCode(err, knowledge.CodeDocumentNotFound) {
			return documentNode(doc), err
		}
	}
	return Node{}, message.Error(CodeNodeNotFound, "graph/no_node", id)
}

// nodeNamed finds a node by its id, or else a table, a metric or a measure by its name.
func (g snapshot) nodeNamed(idOrName string) (Node, error) {
	node, err := g.node(idOrName)
	at := slices.IndexFunc(g.nodes, func(n Node) bool {
		return n.Kind != KindColumn && strings.EqualFold(n.Name, idOrName)
	})
	if at >= 0 && engine.HasCode(err, CodeNodeNotFound) {
		return g.nodes[at], nil
	}
	return node, err
}

func (g snapshot) routeProof(l RouteLocator) string {
	return g.Proof("route", l.NodeID, l.OntologyID.String(), l.Version.String())
}

func (g snapshot) signed(n Node) Node {
	n.RouteLocator = RouteLocator{NodeID: n.ID, OntologyID: g.view.Ontology.ID, Version: n.version}
	n.RouteLocator.Proof = g.routeProof(n.RouteLocator)
	return n
}

func (g snapshot) follow(locator RouteLocator) (Node, error) {
	if !knowledge.SameProof(locator.Proof, g.routeProof(locator)) {
		return Node{}, knowledge.NotIssued("routeLocator", "dfc_ontology_graph")
	}
	node, err := g.node(locator.NodeID)
	if err == nil && node.version != locator.Version {
		err = knowledge.Outdated(node.Name, locator.Version, node.version)
	}
	return node, err
}
