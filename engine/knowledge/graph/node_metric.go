package graph

import (
	"strings"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/metric"
)

// metricLayer joins each metric to the tables that it measures and the columns that it is grouped by.
func metricLayer(model *meaning.Model) (nodes []Node, edges []Edge) {
	for _, m := range metric.Describe(model) {
		if m.Problem != nil {
			continue
		}
		node, tables := metricNode(m), m.Metric.Tables()
		nodes = append(nodes, node)
		for _, table := range tables {
			if isDrawn(table) {
				edges = append(edges, Edge{From: node.ID, To: tableNodeID(table.ID), Relation: relationMeasures})
			}
		}
		for _, dimension := range m.Dimensions {
			if isDrawn(tables[0]) {
				edges = append(edges,
					Edge{From: node.ID, To: columnNodeID(m.TableID, dimension), Relation: relationGroupedBy})
			}
		}
	}
	return nodes, edges
}

// metricNode gives one of the catalog's the ResourceID of its first table, and a published one that of its model.
func metricNode(m metric.Info) Node {
	node := Node{
		ID: KindMetric + ":" + m.ID, Kind: KindMetric, Name: m.ID, ResourceID: m.TableID,
		Description: m.Description, Unit: m.Unit,
		version: 1, aliases: append(aliasesOf(m.ID, m.Label, m.Synonyms), strings.ReplaceAll(m.ID, "_", " ")),
	}
	if published := m.Metric.Publication; published != nil {
		node.ID, node.Kind = KindMeasure+":"+published.Ref.RID+":"+published.Ref.RevisionID, KindMeasure
		node.ResourceID, node.ReleaseID, node.version = published.Domain, m.ReleaseID, published.Release
	} else if table := m.Metric.Tables()[0]; isDrawn(table) {
		node.Table, node.version = table.Name, table.Version.Number
	}
	return node
}
