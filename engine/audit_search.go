package engine

import (
	"errors"
	"slices"
	"strings"

	"github.com/otflash/flash/store"
)

// An AuditSearch asks for the entries that hold every word of Text: in the action, user, subject, error, query or an id.
type AuditSearch struct {
	Text string
	// Before, if set, leaves out the entry with this number and all later ones.
	Before store.ID
	Limit  int
}

// SearchAudit returns the latest entries that match, newest first, to an admin.
func (c Core) SearchAudit(caller Caller, search AuditSearch) (lines []AuditLine, err error) {
	rights, err := c.Access.Admin(caller)
	if err := errors.Join(err, c.Audit.Flush()); err != nil {
		return nil, err
	}
	words := strings.Fields(strings.ToLower(search.Text))
	err = c.DB.View(func(tx *store.Tx) error {
		var failure error
		_, err := tx.LatestAudit(search.Limit, func(entry store.AuditEntry) bool {
			if search.Before != 0 && entry.Seq >= search.Before {
				return false
			}
			user, _ := rights.dir.User(entry.UserID) // a removed user has no name
			line := AuditLine{AuditEntry: entry, User: user.Name}
			if entry.Query != nil && failure == nil {
				line.SQL, _, failure = store.Queries.Get(tx, entry.Query.SHA256)
			}
			matches := line.holds(words)
			if matches {
				lines = append(lines, line)
			}
			return matches
		})
		return errors.Join(err, failure)
	})
	return lines, err
}

func (l AuditLine) holds(words []string) bool {
	parts := []string{l.Action, l.User, l.Subject, l.ErrorCode, l.GrantID, l.SQL}
	if l.Query != nil {
		parts = append(parts, l.Query.ReceiptID)
	}
	text := strings.ToLower(strings.Join(parts, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}
