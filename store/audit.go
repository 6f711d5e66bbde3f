package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"
)

// An AuditEntry records one read or change. It holds no token, password or row.
// Fields added later must be omitted when empty, or older entries would hash differently.
type AuditEntry struct {
	Seq     ID        `json:"seq"`
	Time    time.Time `json:"time"`
	Action  string    `json:"action"`
	UserID  ID        `json:"userId,omitzero"`
	GrantID string    `json:"grantId,omitempty"`
	// Subject names what was acted on.
	Subject string `json:"subject,omitempty"`
	// ErrorCode is set when the action was refused or failed.
	ErrorCode string       `json:"errorCode,omitempty"`
	Query     *QueryRecord `json:"query,omitempty"`
	Previous  string       `json:"previous"`
	Hash      string       `json:"hash"`
}

// A QueryRecord is what a replay needs beside the receipt.
type QueryRecord struct {
	ReceiptID  string `json:"receiptId,omitempty"`
	OntologyID ID     `json:"ontologyId"`
	SHA256     string `json:"sha256"`
	// Clock is the wall-clock time, with its offset, that the query was bound to.
	Clock   time.Time `json:"clock"`
	MaxRows int       `json:"maxRows,omitempty"`
	Rows    int64     `json:"rows"`
	// Parents are the tables that only its row rules read. The receipt leaves them out, since they may be hidden.
	Parents []VersionRef `json:"parents,omitempty"`
	// Text is the canonical query. It is stored once in Queries, however often it is asked.
	Text string `json:"-"`
}

// A VersionRef names a version of a table. One that is queried in place has no Version.
type VersionRef struct {
	Table   ID `json:"table"`
	Version ID `json:"version,omitzero"`
}

type auditHead struct {
	Seq  ID     `json:"seq"`
	Hash string `json:"hash"`
}

// The buckets of the audit log.
var (
	Audit = NewBucket[AuditEntry]("audit")
	// Queries maps a query's hash to its canonical text.
	Queries      = NewBucket[string]("audit_queries")
	auditHeads   = NewBucket[auditHead]("audit_head")
	receiptIndex = NewBucket[ID]("audit_receipts")
)

const headKey = "head"

// Audit appends entries to the chain as part of the transaction.
func (tx *Tx) Audit(entries ...AuditEntry) error {
	head, _, err := auditHeads.Get(tx, headKey)
	if err != nil {
		return err
	}
	lastUses := map[string]ID{}
	for _, entry := range entries {
		entry.Seq = head.Seq + 1
		entry.Previous = head.Hash
		entry.Time = entry.Time.UTC()
		entry.Hash, err = entry.digest()
		if err != nil {
			return err
		}
		if err := Audit.Put(tx, entry.Seq.Key(), entry); err != nil {
			return err
		}
		if err := indexQuery(tx, entry, lastUses); err != nil {
			return err
		}
		head = auditHead{Seq: entry.Seq, Hash: entry.Hash}
	}
	for hash, seq := range lastUses {
		if err := queryUses.Put(tx, hash, seq); err != nil {
			return err
		}
	}
	// These keys only ascend, so pages need no room for later inserts.
	for _, name := range [][]byte{Audit.name, receiptIndex.name} {
		if bucket := tx.bolt.Bucket(name); bucket != nil {
			bucket.FillPercent = 0.95
		}
	}
	return auditHeads.Put(tx, headKey, head)
}

func indexQuery(tx *Tx, entry AuditEntry, lastUses map[string]ID) error {
	query := entry.Query
	if query == nil {
		return nil
	}
	if lastUses[query.SHA256] == 0 {
		if err := Queries.Put(tx, query.SHA256, query.Text); err != nil {
			return err
		}
	}
	lastUses[query.SHA256] = entry.Seq
	if query.ReceiptID == "" {
		return nil
	}
	return receiptIndex.Put(tx, query.ReceiptID, entry.Seq)
}

// AuditOfReceipt finds the entry, with its query text, that issued a receipt.
func (tx *Tx) AuditOfReceipt(receiptID string) (AuditEntry, bool, error) {
	seq, found, err := receiptIndex.Get(tx, receiptID)
	if !found {
		return AuditEntry{}, false, err
	}
	entry, found, err := Audit.Get(tx, seq.Key())
	if !found || entry.Query == nil {
		return AuditEntry{}, false, err
	}
	entry.Query.Text, found, err = Queries.Get(tx, entry.Query.SHA256)
	return entry, found, err
}

// A BrokenChainError names the first audit entry that is missing or was altered.
type BrokenChainError struct{ Seq ID }

func (e *BrokenChainError) Error() string {
	return fmt.Sprintf("audit entry %s is missing or was altered", e.Seq)
}

// VerifyAudit checks every link of the chain since its checkpoint, and returns the number of entries.
func (tx *Tx) VerifyAudit() (int, error) {
	checkpoint, err := tx.Checkpoint()
	if err != nil {
		return 0, err
	}
	last := auditHead{Seq: checkpoint.Seq, Hash: checkpoint.Hash}
	count := 0
	err = Audit.Each(tx, "", func(_ string, entry AuditEntry) error {
		digest, err := entry.digest()
		if err != nil {
			return err
		}
		if entry.Seq != last.Seq+1 || entry.Previous != last.Hash || entry.Hash != digest {
			return &BrokenChainError{Seq: last.Seq + 1}
		}
		last = auditHead{Seq: entry.Seq, Hash: entry.Hash}
		count++
		return nil
	})
	if err != nil {
		return count, err
	}
	head, _, err := auditHeads.Get(tx, headKey)
	if err == nil && head != last {
		err = &BrokenChainError{Seq: last.Seq + 1}
	}
	return count, err
}

func (e AuditEntry) digest() (string, error) {
	e.Hash = ""
	data, err := json.Marshal(e)
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:]), err
}
