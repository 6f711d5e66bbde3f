package query

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
)

// The ways in which a replay fails.
var (
	CodeReplayUnavailable = engine.Invalid.Code("REPLAY_UNAVAILABLE")
	CodeReplayDiffers     = engine.Invalid.Code("REPLAY_DIFFERS")
)

// Replay runs a verified result's query again, as its user, on the table versions and at the
// clock that it saw, and checks that the same rows come out. It returns no rows.
func (s *Service) Replay(ctx context.Context, saved engine.TableResult) error {
	record, versions, err := s.evidenceFor(saved.Receipt)
	if err != nil {
		return err
	}
	view, err := s.Access.ViewAt(saved.Receipt.UserID, record.OntologyID, versions)
	if err != nil {
		return err
	}
	if view.PolicyHash != saved.Receipt.PolicyHash {
		return unavailable("its user's permissions have changed")
	}
	tree, err := sql.ParseCanonical(record.Text)
	if err != nil {
		return err
	}
	stmt, err := sql.Resolve(tree, WithRollups(view), record.Clock)
	if err != nil {
		return err
	}
	emitted, err := s.backend.Emit(stmt, int64(record.MaxRows)+1)
	if err != nil {
		return err
	}
	again, err := s.fetch(ctx, stmt, emitted, record.MaxRows)
	if err != nil || again.sha256 == saved.RowsSHA256 || !again.truncated && !saved.Truncated && sameRows(again.rows, saved.Rows) {
		return err
	}
	return message.Error(CodeReplayDiffers, "query/signature_good_but")
}

// sameRows ignores order, which SQL leaves open without ORDER BY and among ties.
func sameRows(a, b []engine.Row) bool {
	surplus := map[string]int{}
	for step, rows := range map[int][]engine.Row{1: a, -1: b} {
		for _, row := range rows {
			text, _ := engine.Canonical(row) // both sides were hashed this way already
			if surplus[string(text)] += step; surplus[string(text)] == 0 {
				delete(surplus, string(text))
			}
		}
	}
	return len(surplus) == 0
}

func unavailable(why string) error {
	return message.Error(CodeReplayUnavailable, "query/signature_good_but_2", why)
}

func (s *Service) evidenceFor(receipt engine.Receipt) (record *store.QueryRecord, versions []store.TableVersion, err error) {
	if err := s.Audit.Flush(); err != nil {
		return nil, nil, err
	}
	err = s.DB.View(func(tx *store.Tx) error {
		entry, found, err := tx.AuditOfReceipt(receipt.ID)
		if err != nil {
			return err
		}
		if !found || engine.SHA256([]byte(entry.Query.Text)) != receipt.QuerySHA256 {
			return unavailable("this workspace's audit log does not hold it")
		}
		record = entry.Query
		for _, read := range receipt.Tables {
			if read.Live {
				return unavailable("table " + read.ID.String() + " is queried in place, and Doris keeps no version of it")
			}
			version, found, err := tx.TableVersion(read.ID, read.Version)
			if err != nil {
				return err
			}
			if !found {
				return unavailable("version " + read.Version.String() + " of table " + read.ID.String() + " is no longer kept")
			}
			versions = append(versions, version)
		}
		return nil
	})
	return record, versions, err
}
