package audit

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// entriesPerRead keeps each transaction of a search short, since a long one stops the store from growing.
const entriesPerRead = 2000

// A Request asks for the latest entries that match.
type Request struct {
	Filter
	// Before, if set, leaves out the entry with this number and all later ones.
	Before store.ID `json:"before,omitzero"`
	Limit  int      `json:"limit"`
}

// Read returns the entries to the operator, oldest first.
func (l *Log) Read(req Request) ([]Line, error) {
	lines, err := l.latest(req)
	slices.Reverse(lines)
	return lines, err
}

// Search returns the entries to an admin, newest first.
func (l *Log) Search(caller engine.Caller, req Request) ([]Line, error) {
	if _, err := l.access.Admin(caller); err != nil {
		return nil, err
	}
	return l.latest(req)
}

func (l *Log) latest(req Request) (lines []Line, err error) {
	m, err := l.matcherOf(req.Filter)
	if err != nil {
		return nil, err
	}
	first, last, err := l.span()
	if req.Before != 0 {
		last = min(last, req.Before-1)
	}
	for err == nil && last >= first && len(lines) < req.Limit {
		from := last + 1 - min(last+1-first, entriesPerRead)
		var found []Line
		found, err = l.between(m, from, last)
		slices.Reverse(found)
		lines, last = append(lines, found...), from-1
	}
	return lines[:max(0, min(len(lines), req.Limit))], err
}

// span gives the numbers of the first and the last entry that are kept.
func (l *Log) span() (first, last store.ID, err error) {
	err = l.db.View(func(tx *store.Tx) error {
		entries, err := tx.ReadAudit()
		first, last = entries.First, entries.Last
		return err
	})
	return first, last, err
}

// between returns, oldest first, the entries that match from one number through another.
func (l *Log) between(m matcher, from, through store.ID) (lines []Line, err error) {
	err = l.db.View(func(tx *store.Tx) error {
		entries, err := tx.ReadAudit()
		for seq := from; err == nil && seq <= through; seq++ {
			var entry store.AuditEntry
			var found bool
			if entry, found, err = entries.Entry(seq); !found {
				continue
			}
			line := m.lineOf(entry)
			// An entry of format 1 has its client only in its Grant, while that is on record.
			if line.Client == "" && line.GrantID != "" {
				line.Client, line.GrantName, err = tx.ClientOf(entry)
			}
			if m.matches(line) {
				lines = append(lines, line)
			}
		}
		return err
	})
	return lines, err
}
