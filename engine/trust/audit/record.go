package audit

import (
	"strings"
	"time"

	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// The bounds on what one user's reads add to the log.
const (
	// MaxKeptBytes is how much is kept of a read's subject, and of a query that was refused.
	MaxKeptBytes = 4 << 10
	// MaxLongTextBytes is how much a user may add in LongTextPeriod, in the whole kibibytes of texts that are new.
	MaxLongTextBytes = 32 << 20
	LongTextPeriod   = time.Hour
	// recentTexts is how many long texts are known not to be new.
	recentTexts = 4096
)

// Record queues the entry of a read. If it fails, the read must be refused: while the log cannot be written,
// and while the user has added too much long text. That refusal is recorded, with the start of its text.
func (l *Log) Record(entry store.AuditEntry) error {
	entry = cut(entry, MaxKeptBytes, entry.ErrorCode != "")
	size, isNew := len(entry.Subject), false
	if query := entry.Query; query != nil && len(query.Text) >= 1<<10 && !l.longTexts.Contains(query.SHA256) {
		size, isNew = size+len(query.Text), true
	}
	wait := 0
	if size >= 1<<10 {
		wait = l.allowance.TakeMany(entry.UserID.String(), size>>10)
	}
	if wait == 0 {
		if isNew && !entry.Query.IsCut {
			l.longTexts.Add(entry.Query.SHA256, struct{}{})
		}
		return l.AuditLog.Record(entry)
	}
	wasAnswered := entry.ErrorCode == ""
	if wasAnswered {
		entry.ErrorCode = string(access.CodeRateLimited)
	}
	if err := l.AuditLog.Record(cut(entry, 128, true)); err != nil || !wasAnswered {
		return err
	}
	return message.Error(access.CodeRateLimited, "audit/too_much_text", wait).Retry()
}

// cut shortens an entry's subject. Only a refused query's text may be cut too, since a replay needs it whole.
func cut(entry store.AuditEntry, most int, isRefused bool) store.AuditEntry {
	start := func(text string) string { return strings.ToValidUTF8(text[:most], "") + "…" }
	if len(entry.Subject) > most {
		entry.Subject = start(entry.Subject)
	}
	if entry.Query == nil || !isRefused {
		return entry
	}
	query := *entry.Query
	query.ReceiptID, query.Rows = "", 0
	if len(query.Text) > most {
		query.Text, query.IsCut = start(query.Text), true
	}
	entry.Query = &query
	return entry
}
