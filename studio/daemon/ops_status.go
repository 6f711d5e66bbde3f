package daemon

import (
	"context"
	"os"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// A WorkspaceStatus is what `flash status` shows.
type WorkspaceStatus struct {
	Workspace  string            `json:"workspace"`
	Format     int               `json:"format"`
	OwnerPID   int               `json:"ownerPid"`
	Backend    BackendStatus     `json:"backend"`
	Ontologies []engine.Resource `json:"ontologies"`
	load.Status
	// Failing tells that a source's last run failed, a table's files are missing or damaged, or the backend is unwell.
	Failing bool `json:"failing"`
	// BrokenRules no longer fit what they were written for, and deny access to it.
	BrokenRules []access.Permission `json:"brokenRules"`
	// SettingsChanged tells that flash.toml no longer holds the settings that are in effect.
	SettingsChanged bool `json:"settingsChanged"`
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
	status.Status, err = h.Load.Status()
	status.Failing = status.Backend.isFailing() || status.IsFailing()
	return status, err
})
