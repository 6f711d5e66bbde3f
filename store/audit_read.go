package store

import (
	"errors"
	"slices"
)

// LatestAudit returns, oldest first, the last limit entries that match, with their query texts.
func (tx *Tx) LatestAudit(limit int, match func(AuditEntry) bool) ([]AuditEntry, error) {
	head, _, err := auditHeads.Get(tx, headKey)
	checkpoint, checkpointErr := tx.Checkpoint()
	err = errors.Join(err, checkpointErr)
	var entries []AuditEntry
	for seq := head.Seq; err == nil && seq > checkpoint.Seq && len(entries) < limit; seq-- {
		var entry AuditEntry
		var found bool
		entry, found, err = Audit.Get(tx, seq.Key())
		if !found || !match(entry) {
			continue
		}
		if entry.Query != nil {
			entry.Query.Text, _, err = Queries.Get(tx, entry.Query.SHA256)
		}
		entries = append(entries, entry)
	}
	slices.Reverse(entries)
	return entries, err
}
