package load

import (
	"slices"

	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/load/ingest"
)

// A Status tells what has been loaded, and how fresh it is.
type Status struct {
	Tables         []ingest.TableStatus       `json:"tables"`
	Sources        []ingest.SourceStatus      `json:"sources"`
	KnowledgeBases []knowledge.BaseStatus     `json:"knowledgeBases"`
	Documents      []knowledge.DocumentStatus `json:"documents"`
}

// Status counts a knowledge base as stale while the bucket that it comes from fails.
func (s Service) Status() (status Status, err error) {
	status.KnowledgeBases, status.Documents, err = s.Knowledge.Status()
	if err != nil {
		return status, err
	}
	status.Sources, err = s.Ingest.SourceStatuses()
	if err != nil {
		return status, err
	}
	for i, base := range status.KnowledgeBases {
		name := ingest.BaseName{Name: base.Name, Ontology: base.Ontology}
		hasFailed := func(source ingest.SourceStatus) bool {
			return source.Failing && slices.Contains(source.Bases, name)
		}
		if slices.ContainsFunc(status.Sources, hasFailed) {
			status.KnowledgeBases[i].Freshness = string(ingest.Stale)
		}
	}
	status.Tables, err = s.Ingest.Status()
	return status, err
}

// IsFailing reports whether a source's last run failed, or a table's files are missing or damaged.
func (s Status) IsFailing() bool {
	return slices.ContainsFunc(s.Sources, func(source ingest.SourceStatus) bool { return source.Failing }) ||
		slices.ContainsFunc(s.Tables, func(table ingest.TableStatus) bool {
			return table.Freshness == ingest.FilesMissing || table.Freshness == ingest.Damaged
		})
}
