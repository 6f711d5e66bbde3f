package engine

import (
	"errors"

	"github.com/otflash/flash/store"
)

// CodeAuditBroken reports an audit chain that was tampered with or damaged.
const CodeAuditBroken Code = "AUDIT_CHAIN_BROKEN"

// An AuditRequest asks for the latest entries, of everyone or of one user.
type AuditRequest struct {
	User  string `json:"user,omitempty"`
	Limit int    `json:"limit"`
}

// An AuditLine is an entry with its user's name, while they exist, and its query's text.
type AuditLine struct {
	store.AuditEntry
	User string `json:"user,omitempty"`
	SQL  string `json:"sql,omitempty"`
}

// An AuditCheck reports a whole chain. Head, if kept elsewhere, shows later that the chain was not rewritten.
type AuditCheck struct {
	OK      bool   `json:"ok"`
	Entries int    `json:"entries"`
	Head    string `json:"head"`
	// Checkpoint stands for the entries that were pruned, if any were.
	Checkpoint store.Checkpoint `json:"checkpoint,omitzero"`
}

// ReadAudit returns the latest entries, oldest first.
func (c Core) ReadAudit(req AuditRequest) (lines []AuditLine, err error) {
	dir, err := c.DB.Directory()
	if err := errors.Join(err, c.Audit.Flush()); err != nil {
		return nil, err
	}
	var only store.User
	if req.User != "" {
		if only, err = userNamed(dir, req.User); err != nil {
			return nil, err
		}
	}
	err = c.DB.View(func(tx *store.Tx) error {
		entries, err := tx.LatestAudit(req.Limit, func(e store.AuditEntry) bool { return only.ID == 0 || e.UserID == only.ID })
		lines = Map(entries, func(entry store.AuditEntry) AuditLine {
			user, _ := dir.User(entry.UserID)
			line := AuditLine{AuditEntry: entry, User: user.Name}
			if entry.Query != nil {
				line.SQL = entry.Query.Text
			}
			return line
		})
		return err
	})
	return lines, err
}

// VerifyAudit checks every link of the chain.
func (c Core) VerifyAudit() (check AuditCheck, err error) {
	if err := c.Audit.Flush(); err != nil {
		return check, err
	}
	err = c.DB.View(func(tx *store.Tx) error {
		if check.Checkpoint, err = c.checkpoint(tx); err != nil {
			return err
		}
		if check.Entries, err = tx.VerifyAudit(); err != nil {
			return err
		}
		last, err := tx.LatestAudit(1, func(store.AuditEntry) bool { return true })
		if check.Head = check.Checkpoint.Hash; len(last) == 1 {
			check.Head = last[0].Hash
		}
		return err
	})
	if broken, ok := errors.AsType[*store.BrokenChainError](err); ok {
		return check, Errorf(CodeAuditBroken, "The chain is broken: %v.", broken).Remedy("Trust only the entries before it, and compare with a backup.")
	}
	check.OK = err == nil
	return check, err
}
