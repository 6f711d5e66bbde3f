package audit

import (
	"errors"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// A Search asks for the entries that hold every word of Text: in the action, user, subject, error, query or an id.
type Search struct {
	Text string
	// Before, if set, leaves out the entry with this number and all later ones.
	Before store.ID
	Limit  int
}

// Search returns the latest entries that match, newest first, to an admin.
func (l *Log) Search(caller engine.Caller, search Search) (lines []Line, err error) {
	if _, err := l.access.Admin(caller); err != nil {
		return nil, err
	}
	dir, err := l.db.Directory()
	if err := errors.Join(err, l.Flush()); err != nil {
		return nil, err
	}
	words := strings.Fields(strings.ToLower(search.Text))
	err = l.db.View(func(tx *store.Tx) error {
		var failure error
		_, err := tx.LatestAudit(search.Limit, func(entry store.AuditEntry) bool {
			if search.Before != 0 && entry.Seq >= search.Before {
				return false
			}
			user, _ := dir.User(entry.UserID) // a removed user has no name
			line := Line{AuditEntry: entry, User: user.Name}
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

func (line Line) holds(words []string) bool {
	parts := []string{line.Action, line.User, line.Subject, line.ErrorCode, line.GrantID, line.SQL}
	if line.Query != nil {
		parts = append(parts, line.Query.ReceiptID)
	}
	text := strings.ToLower(strings.Join(parts, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}
