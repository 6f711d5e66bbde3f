package cli

import (
	"slices"
	"strconv"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/message"
)

// maxListedDocuments keeps a large folder from filling the terminal; --json lists every document.
const maxListedDocuments = 50

func (a *app) showDocumentReports(documents []knowledge.DocumentReport) {
	changed := 0
	for _, doc := range documents {
		if doc.Unchanged {
			continue
		}
		changed++
		if changed <= maxListedDocuments {
			a.printf("%s: %s, version %s, in knowledge base %s of ontology %s\n", doc.Name,
				count(doc.Passages, "passage"), doc.Version, doc.KnowledgeBase, doc.Ontology)
		}
		for _, warning := range doc.Warnings {
			a.say("Warning: %s: %s", doc.Name, message.Terminal.Say(warning))
		}
	}
	if changed > maxListedDocuments {
		a.printf("and %s more\n", count(changed-maxListedDocuments, "document"))
	}
	if changed < len(documents) {
		a.printf("%s unchanged\n", count(len(documents)-changed, "document"))
	}
}

func (a *app) showKnowledgeStatus(bases []knowledge.BaseStatus, documents []knowledge.DocumentStatus) {
	if len(bases) == 0 {
		return
	}
	a.printf("\n")
	columns := []column{left("Knowledge base"), left("Ontology"), right("Documents"), left("Binding"), left("State")}
	a.printTable(columns, engine.Map(bases, func(b knowledge.BaseStatus) []string {
		binding := "off"
		if b.Enabled {
			binding = "on"
		}
		return []string{b.Name, b.Ontology, strconv.Itoa(b.Documents), binding, b.Freshness}
	}))
	listed := documents
	if len(documents) > maxListedDocuments {
		listed = slices.DeleteFunc(slices.Clone(documents), func(d knowledge.DocumentStatus) bool {
			return d.Freshness == knowledge.Fresh
		})
		listed = listed[:min(len(listed), maxListedDocuments)]
		defer a.say("`flash status --json` lists all %d documents.", len(documents))
	}
	if len(listed) > 0 {
		a.printf("\n")
		columns = []column{left("Document"), left("Knowledge base"), right("Version"), right("Passages"), left("State")}
		a.printTable(columns, engine.Map(listed, func(d knowledge.DocumentStatus) []string {
			return []string{d.Name, d.KnowledgeBase, d.Version.String(), strconv.Itoa(d.Passages), d.Freshness}
		}))
	}
	if slices.ContainsFunc(bases, func(b knowledge.BaseStatus) bool { return b.Freshness != knowledge.Fresh }) {
		a.say("Bring the documents up to date with `flash run`.")
	}
}
