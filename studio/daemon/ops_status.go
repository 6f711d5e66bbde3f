package daemon

import (
	"context"
	"os"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// A WorkspaceStatus is what `flash status` shows.
type WorkspaceStatus struct {
	Workspace  string                `json:"workspace"`
	Format     int                   `json:"format"`
	OwnerPID   int                   `json:"ownerPid"`
	Backend    BackendStatus         `json:"backend"`
	Ontologies []engine.Resource     `json:"ontologies"`
	Tables     []ingest.TableStatus  `json:"tables"`
	Sources    []ingest.SourceStatus `json:"sources"`
	// Failing tells that a source's last run failed, a table's files are missing or damaged, or the backend is unwell.
	Failing bool `json:"failing"`
	// BrokenRules no longer fit what they were written for, and deny access to it.
	BrokenRules []access.Permission `json:"brokenRules"`
	// SettingsChanged tells that flash.toml no longer holds the settings that are in effect.
	SettingsChanged bool `json:"settingsChanged"`

	KnowledgeBases []knowledge.BaseStatus     `json:"knowledgeBases"`
	Documents      []knowledge.DocumentStatus `json:"documents"`
}

// Status describes the workspace.
var Status = defineOp("status", func(ctx context.Context, h *Host, _ None) (WorkspaceStatus, error) {
	dir, err := h.DB.Directory()
	if err != nil {
		return WorkspaceStatus{}, err
	}
	status := WorkspaceStatus{
		Workspace: h.Root, Format: store.Format(), OwnerPID: os.Getpid(),
		Backend: h.backendStatus(ctx), SettingsChanged: h.settingsChanged(),
	}
	status.Ontologies = engine.Map(dir.Ontologies, func(o store.Ontology) engine.Resource {
		return engine.Resource{ID: o.ID, Name: o.Name, Description: o.Description}
	})
	status.BrokenRules, err = h.Access.Permissions()
	if err != nil {
		return status, err
	}
	status.BrokenRules = slices.DeleteFunc(status.BrokenRules, func(p access.Permission) bool {
		return p.Problem.IsZero()
	})
	status.KnowledgeBases, status.Documents, err = h.Knowledge.Status()
	if err != nil {
		return status, err
	}
	status.Sources, err = h.Ingest.SourceStatuses()
	if err != nil {
		return status, err
	}
	status.Tables, err = h.Ingest.Status()
	status.Failing = status.Backend.isFailing() ||
		slices.ContainsFunc(status.Sources, func(s ingest.SourceStatus) bool { return s.Failing }) ||
		slices.ContainsFunc(status.Tables, func(t ingest.TableStatus) bool {
			return t.Freshness == ingest.FilesMissing || t.Freshness == ingest.Damaged
		})
	for i, base := range status.KnowledgeBases {
		hasFailed := func(s ingest.SourceStatus) bool {
			return s.Failing && slices.Contains(s.Bases, ingest.BaseName{Name: base.Name, Ontology: base.Ontology})
		}
		if slices.ContainsFunc(status.Sources, hasFailed) {
			status.KnowledgeBases[i].Freshness = string(ingest.Stale)
		}
	}
	return status, err
})
