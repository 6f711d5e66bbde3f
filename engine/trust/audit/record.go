package audit

import (
	"cmp"
	"encoding/json"
	"sort"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// The bounds on what one user's reads add to the log. Texts count as they are stored, which is as JSON.
const (
	// MaxKeptBytes is how much is kept of a read's subject, and of a query that was refused.
	MaxKeptBytes = 4 << 10
	// MaxLongTextBytes is how much a user may add in AllowancePeriod, in the whole kibibytes of long texts.
	MaxLongTextBytes = 32 << 20
	// MaxShortReads is how many reads with a short text a user may add in that time. Repeats count towards neither.
	MaxShortReads   = 100_000
	AllowancePeriod = time.Hour

	longTextBytes = 1 << 10
	// startBytes is what is kept of a text that is past its user's allowance.
	startBytes = 128
	// recentReads is how many reads are known again when they are repeated.
	recentReads = 4096
)

// A readKey is what a read shares with its repeats.
type readKey struct {
	user                           store.ID
	action, subject, query, ending string
}

// Record queues the entry of a read. If it fails, the read must be refused: while the log cannot be written,
// and while the user has added too much. That refusal is recorded, with as much of its text as is still allowed.
func (l *Log) Record(entry store.AuditEntry) error {
	entry = cut(entry, MaxKeptBytes, entry.ErrorCode != "")
	key, text := readKey{user: entry.UserID, action: entry.Action, subject: entry.Subject, ending: entry.ErrorCode}, ""
	if entry.Query != nil {
		key.query, text = entry.Query.SHA256, entry.Query.Text
	}
	if _, isRepeat := l.recent.Get(key); isRepeat {
		return l.AuditLog.Record(entry)
	}
	user, size := entry.UserID.String(), storedBytes(entry.Subject+text)
	if size >= longTextBytes {
		if wait := l.longTexts.TakeMany(user, size>>10); wait > 0 {
			return l.recordRefused(entry, message.Error(access.CodeRateLimited, "audit/too_much_text", wait))
		}
	} else if wait := l.shortReads.Take(user); wait > 0 {
		return l.recordRefused(entry, message.Error(access.CodeRateLimited, "audit/too_many_reads", wait))
	}
	l.recent.Add(key, struct{}{})
	return l.AuditLog.Record(entry)
}

// recordRefused returns the refusal, unless the read had failed already.
func (l *Log) recordRefused(entry store.AuditEntry, refusal *engine.Error) error {
	hadFailed := entry.ErrorCode != ""
	entry.ErrorCode = cmp.Or(entry.ErrorCode, string(refusal.Code))
	entry = cut(entry, startBytes, true)
	if l.shortReads.Take(entry.UserID.String()) > 0 {
		entry.Subject, entry.Query = "", nil // and so it is stored as a repeat of the one before
	}
	if err := l.AuditLog.Record(entry); err != nil || hadFailed {
		return err
	}
	return refusal.Retry()
}

func storedBytes(text string) int {
	stored, _ := json.Marshal(text) // a text always encodes
	return len(stored)
}

// startOf returns a text that is stored in at most so many bytes, or else its start.
func startOf(text string, most int) (start string, isCut bool) {
	const longestEscape = len(`\u0000`)
	if len(text) < most/longestEscape || len(text) <= most && storedBytes(text) <= most {
		return text, false
	}
	end := sort.Search(min(len(text), most), func(end int) bool { return storedBytes(text[:end]) >= most })
	return strings.ToValidUTF8(text[:end], "") + store.CutMark, true
}

// cut shortens an entry's subject. Only a refused query's text may be cut too, since a replay needs it whole.
func cut(entry store.AuditEntry, most int, isRefused bool) store.AuditEntry {
	entry.Subject, _ = startOf(entry.Subject, most)
	if entry.Query == nil || !isRefused {
		return entry
	}
	query := *entry.Query
	query.ReceiptID, query.Rows = "", 0
	if start, isCut := startOf(query.Text, most); isCut {
		query.Text, query.IsCut = start, true
	}
	entry.Query = &query
	return entry
}
