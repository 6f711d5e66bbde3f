package graph

import (
	"strings"

	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/trust/access"
)

// metricLayer joins each metric to the table that it measures and the columns that its rollup groups by.
// ResourceID is that table's.
func metricLayer(view *access.View) (nodes []Node, edges []Edge) {
	for _, m := range metric.Visible(view) {
		node := Node{
			ID:          KindMetric + ":" + m.ID,
			Kind:        KindMetric,
			Name:        m.ID,
			ResourceID:  m.TableID,
			Description: m.Description,
			aliases:     []string{m.ID, strings.ReplaceAll(m.ID, "_", " ")},
		}
		if table, err := view.Table(m.TableID); err == nil {
			node.Table = table.Name
			node.version = table.Version.Number
			edges = append(edges, Edge{From: node.ID, To: tableNodeID(table.ID), Relation: relationMeasures})
			for _, dimension := range m.Dimensions {
				column := columnNodeID(table.ID, dimension)
				edges = append(edges, Edge{From: node.ID, To: column, Relation: relationGroupedBy})
			}
		}
		node.version = max(node.version, 1)
		if m.TableID != 0 {
			nodes = append(nodes, node)
		}
	}
	return nodes, edges
}
