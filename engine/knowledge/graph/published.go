package graph

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine/meaning/release"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// publishedLayer adds the measures of published models, and those of their links that the catalog does not declare.
func publishedLayer(view *access.View) (nodes []Node, edges []Edge) {
	terms, links := release.Published(view)
	for _, term := range terms {
		node := Node{
			ID:          KindMeasure + ":" + term.Ref.RID + ":" + term.Ref.RevisionID,
			Kind:        KindMeasure,
			Name:        term.Name,
			ResourceID:  term.Domain,
			Description: term.Description,
			Unit:        term.Unit,
			ReleaseID:   term.Ref.RevisionID,
			version:     term.Release,
			aliases:     append([]string{term.Name}, term.Synonyms...),
		}
		nodes = append(nodes, node)
		for _, table := range view.Tables {
			reads := func(part catalog.Measure) bool { return strings.EqualFold(part.Table, table.Name) }
			edge := Edge{From: node.ID, To: tableNodeID(table.ID), Relation: relationMeasures}
			if slices.ContainsFunc(term.Parts, reads) && !slices.Contains(edges, edge) {
				edges = append(edges, edge)
			}
		}
	}
	declared := view.Links()
	links = slices.DeleteFunc(links, func(link access.Link) bool { return slices.Contains(declared, link) })
	return nodes, append(edges, linkEdges(links)...)
}
