package guess_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// importTables imports tables that are written one to a line, as "name: header | row | row".
func importTables(w *enginetest.Workspace, ontology, tables string) []ingest.TableReport {
	w.T.Helper()
	req := ingest.ImportRequest{Ontology: ontology}
	for line := range strings.Lines(tables) {
		name, rows, _ := strings.Cut(strings.TrimSpace(line), ": ")
		req.Paths = append(req.Paths, w.Write(ontology+"/"+name+".csv", strings.ReplaceAll(rows, " | ", "\n")+"\n"))
	}
	report, err := w.TryImport(req)
	expect.OK(w.T, err)
	return report.Tables
}

func linksIn(tables []ingest.TableReport) (links []string) {
	for _, table := range tables {
		for _, link := range table.Guesses.Links {
			links = append(links, link.From+" -> "+link.To+labelled("one to one", link.Cardinality == "one_to_one"))
		}
	}
	slices.Sort(links)
	return links
}

func labelled(text string, isShown bool) string {
	if !isShown {
		return ""
	}
	return " " + text
}

// summaryOf writes a line for a table, and one for every six columns that something is guessed of.
func summaryOf(table ingest.TableReport) string {
	g := table.Guesses
	var parts, columns []string
	for _, part := range [][2]string{{"key", strings.Join(g.Key, " ")}, {"title", g.Title}, {"time", g.Time}} {
		if part[1] != "" {
			parts = append(parts, " "+part[0]+" "+part[1])
		}
	}
	for _, c := range g.Columns {
		columns = append(columns, c.Name+" "+cmp.Or(c.Aggregate, string(c.Role))+labelled(c.Format, c.Format != "")+
			labelled("entity "+c.Entity, c.Entity != "")+labelled("named "+c.Title, c.Title != ""))
	}
	summary := table.Name + ":" + strings.Join(parts, ";")
	for line := range slices.Chunk(columns, 6) {
		summary += "\n" + strings.Join(line, ", ")
	}
	return summary
}

func TestLinks(t *testing.T) {
	t.Parallel()
	expect.Cases(t, "testdata/links.txt", func(t *testing.T, c expect.Case) string {
		return strings.Join(linksIn(importTables(enginetest.Open(t), "default", c.Input)), "\n")
	})
}

func TestTables(t *testing.T) {
	t.Parallel()
	expect.Cases(t, "testdata/tables.txt", func(t *testing.T, c expect.Case) string {
		var summaries []string
		for _, table := range importTables(enginetest.Open(t), "default", c.Input) {
			summaries = append(summaries, summaryOf(table))
		}
		slices.Sort(summaries)
		return strings.Join(summaries, "\n")
	})
}
