package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"
)

// keptForReading bounds the shapes, and the texts, that an AuditReader keeps decoded.
const keptForReading = 256

// An AuditReader reads entries by their numbers, within one transaction.
type AuditReader struct {
	// First and Last are the numbers of the entries that are kept. Without any, Last is the smaller.
	First, Last ID
	// Head is the hash of the last entry that was ever written.
	Head string

	tx         *Tx
	checkpoint Checkpoint
	shapes     map[string]storedShape
	texts      map[string]string
}

// ReadAudit returns a reader of the audit log.
func (tx *Tx) ReadAudit() (*AuditReader, error) {
	head, _, err := auditHeads.Get(tx, headKey)
	checkpoint, checkpointErr := tx.Checkpoint()
	return &AuditReader{
		First: checkpoint.Seq + 1, Last: head.Seq, Head: head.Hash,
		tx: tx, checkpoint: checkpoint, shapes: map[string]storedShape{}, texts: map[string]string{},
	}, errors.Join(err, checkpointErr)
}

// Entry returns an entry, with the text of its query.
func (r *AuditReader) Entry(seq ID) (AuditEntry, bool, error) {
	entry, found, err := r.entry(seq, func() (string, error) { return r.hashAt(seq - 1) })
	if found && entry.Query != nil {
		entry.Query.Text, _, err = kept(r.tx, Queries, r.texts, entry.Query.SHA256)
	}
	return entry, found && err == nil, err
}

// entry asks for the hash before a repeat, which does not store it.
func (r *AuditReader) entry(seq ID, hashBefore func() (string, error)) (AuditEntry, bool, error) {
	repeated, isRepeat := r.tx.repeatAt(seq)
	if !isRepeat {
		return Audit.Get(r.tx, seq.Key())
	}
	s, found, err := kept(r.tx, shapes, r.shapes, repeated.Shape.String())
	if !found {
		return AuditEntry{}, false, err
	}
	previous, err := hashBefore()
	return joinEntry(repeated, s.shape, seq, previous), err == nil, err
}

func (r *AuditReader) hashAt(seq ID) (string, error) {
	if repeated, isRepeat := r.tx.repeatAt(seq); isRepeat {
		return hex.EncodeToString(repeated.Hash[:]), nil
	}
	if seq == r.checkpoint.Seq {
		return r.checkpoint.Hash, nil
	}
	entry, _, err := Audit.Get(r.tx, seq.Key())
	return entry.Hash, err
}

// after returns the entry that follows another. isLinked is false if it is missing or was altered.
func (r *AuditReader) after(last auditHead) (entry AuditEntry, isLinked bool, err error) {
	entry, found, err := r.entry(last.Seq+1, func() (string, error) { return last.Hash, nil })
	if !found {
		return entry, false, err
	}
	digest, err := entry.digest()
	return entry, entry.Seq == last.Seq+1 && entry.Previous == last.Hash && entry.Hash == digest, err
}

// holdsTextOf reports whether the text of an entry's query is the one whose hash is in the chain.
func (r *AuditReader) holdsTextOf(entry AuditEntry) bool {
	if entry.Query == nil {
		return true
	}
	text, found, _ := kept(r.tx, Queries, r.texts, entry.Query.SHA256) // one that cannot be read is not found
	sum := sha256.Sum256([]byte(text))
	isStartOfRefused := entry.ErrorCode != "" && strings.HasSuffix(text, CutMark)
	return found && (hex.EncodeToString(sum[:]) == entry.Query.SHA256 || isStartOfRefused)
}

// kept is Get through a small cache.
func kept[T any](tx *Tx, bucket Bucket[T], cache map[string]T, key string) (record T, found bool, err error) {
	if record, found = cache[key]; found {
		return record, true, nil
	}
	if len(cache) >= keptForReading {
		clear(cache)
	}
	if record, found, err = bucket.Get(tx, key); found {
		cache[key] = record
	}
	return record, found, err
}
