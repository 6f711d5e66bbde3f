package audit

import (
	"cmp"

	"github.com/otflash/flash/store"
)

// An Actor is the kind of whoever acted.
type Actor string

// The kinds of actor.
const (
	ByUser Actor = "user"
	// ByOperator is whoever ran a command that acts as no user.
	ByOperator Actor = "operator"
	ByFlash    Actor = "flash"
	// ByVisitor failed to sign in. The entry's user, if it has one, is whom they tried to be.
	ByVisitor Actor = "visitor"
)

// A Line is an entry with the names that people know, and its query's text.
type Line struct {
	store.AuditEntry
	Actor       Actor  `json:"actor"`
	User        string `json:"user,omitempty"`
	UserRemoved bool   `json:"userRemoved,omitzero"`
	SQL         string `json:"sql,omitempty"`
}

// names holds those of the users, removed ones too.
type names struct {
	dir     *store.Directory
	removed map[store.ID]string
}

func (l *Log) names() (names, error) {
	dir, err := l.db.Directory()
	if err != nil {
		return names{}, err
	}
	n := names{dir: dir, removed: map[store.ID]string{}}
	return n, l.db.View(func(tx *store.Tx) error {
		return store.RemovedUsers.Each(tx, "", func(_ string, user store.User) error {
			n.removed[user.ID] = user.Name
			return nil
		})
	})
}

func (n names) lineOf(entry store.AuditEntry) Line {
	user, exists := n.dir.User(entry.UserID)
	line := Line{
		AuditEntry: entry, Actor: ByUser,
		User: cmp.Or(user.Name, n.removed[entry.UserID]), UserRemoved: !exists && entry.UserID != 0,
	}
	switch {
	case entry.Automatic:
		line.Actor = ByFlash
	case entry.Action == "user.signin" && entry.ErrorCode != "":
		line.Actor = ByVisitor
	case entry.UserID == 0:
		line.Actor = ByOperator
	}
	if entry.Query != nil {
		line.SQL = entry.Query.Text
	}
	return line
}
