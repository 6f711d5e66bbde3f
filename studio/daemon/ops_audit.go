package daemon

import (
	"context"

	"github.com/otflash/flash/engine/trust/audit"
)

// An AuditExport asks for entries of the audit log in the file at the absolute path Output.
type AuditExport struct {
	audit.Export
	Output string `json:"output"`
}

// AuditExported tells what an export of the audit log wrote.
type AuditExported struct {
	Output  string `json:"output"`
	Entries int    `json:"entries"`
}

// ExportAudit writes a file that only its owner can read, as the log holds everyone's queries.
var ExportAudit = defineOp("audit-export", func(ctx context.Context, h *Host, req AuditExport) (AuditExported, error) {
	file, err := pendingOutput(req.Output, 0o600)
	if err != nil {
		return AuditExported{}, err
	}
	defer file.Discard()
	written, err := h.Audit.Export(ctx, req.Export, file)
	if err != nil {
		return AuditExported{}, err
	}
	return AuditExported{Output: req.Output, Entries: written}, file.Finish()
})
