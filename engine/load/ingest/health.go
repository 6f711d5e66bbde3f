package ingest

import (
	"errors"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A SourceStatus tells how the runs of a connection, or of a table of files, have ended.
type SourceStatus struct {
	Name string `json:"name"`
	// URL is empty for a table of files.
	URL    string   `json:"url,omitempty"`
	Tables []string `json:"tables"`
	// SourceIDs are those of Tables, whose names may recur in other ontologies.
	SourceIDs []string `json:"-"`
	// Bases are the knowledge bases that it fills.
	Bases       []BaseName `json:"-"`
	LastSuccess time.Time  `json:"lastSuccess,omitzero"`
	// Failing says that the last run failed. LastError stays after a later one has succeeded.
	Failing     bool          `json:"failing"`
	LastError   *engine.Error `json:"lastError,omitempty"`
	LastErrorAt time.Time     `json:"lastErrorAt,omitzero"`
}

// Feeds reports whether the rows of the source with an id come from here.
func (s SourceStatus) Feeds(sourceID string) bool {
	return engine.IndexFold(s.SourceIDs, sourceID) >= 0
}

func connectionKey(c catalog.Connection) string { return "connection/" + strings.ToLower(c.ID) }

func tableKey(sourceID string) string { return "table/" + strings.ToLower(sourceID) }

// declarationOf identifies what a connection reads.
func declarationOf(c catalog.Connection) string { return hashOf(placeOf(c), c.LeaveOut) }

// An outcome is how one run of a connection or a table ended.
type outcome struct {
	key, declared string
	failure       error
}

func outcomeOf(c catalog.Connection, failure error) outcome {
	return outcome{key: connectionKey(c), declared: declarationOf(c), failure: failure}
}

// recordOutcomes passes over a table of files that was well and still is, so a run that changes nothing writes nothing.
func (c *change) recordOutcomes() error {
	changed := map[string]store.Health{}
	for _, v := range c.ready {
		c.outcomes = append(c.outcomes, outcome{key: tableKey(v.source.ID)})
	}
	for _, ended := range c.outcomes {
		health, _, err := store.Healths.Load(c.DB, ended.key)
		switch {
		case err != nil:
			return err
		case ended.failure != nil:
			failure := message.Candid(ended.failure)
			health.IsFailing, health.FailedAt = true, c.Now()
			health.Code, health.Failure, health.Remedy = string(failure.Code), failure.AsPhrase(), failure.Remedy
		case health.IsFailing || ended.declared != "":
			health.IsFailing, health.SucceededAt, health.Declared = false, c.Now(), ended.declared
		default:
			continue
		}
		changed[ended.key] = health
	}
	if len(changed) == 0 {
		return nil
	}
	return c.DB.Update(func(tx *store.Tx) (err error) {
		for key, health := range changed {
			err = errors.Join(err, store.Healths.Put(tx, key, health))
		}
		return err
	})
}

// lateAfter is the least time by which a refresh must be overdue for its copy to count as stale.
const lateAfter = 10 * time.Minute

// isBehind reports whether a connection's last copy failed, was of another declaration, or is long past its refresh.
func (s *Service) isBehind(connection catalog.Connection) bool {
	health, _, err := store.Healths.Load(s.DB, connectionKey(connection))
	interval := connection.RefreshInterval()
	isLate := interval > 0 && s.Now().Sub(health.SucceededAt) > interval+max(interval, lateAfter)
	return err != nil || health.IsFailing || isLate || health.Declared != declarationOf(connection)
}

// SourceStatuses lists each connection that is in use, and then each table that comes through none.
func (s *Service) SourceStatuses() ([]SourceStatus, error) {
	snapshot, err := s.loadCatalog()
	if err != nil {
		return nil, err
	}
	dir, err := s.DB.Directory()
	statuses := []SourceStatus{}
	add := func(status SourceStatus, key string) *SourceStatus {
		health, _, failure := store.Healths.Load(s.DB, key)
		err = errors.Join(err, failure)
		status.LastSuccess, status.Failing, status.LastErrorAt = health.SucceededAt, health.IsFailing, health.FailedAt
		if health.Code != "" {
			last := &engine.Error{Code: engine.Code(health.Code), Phrase: health.Failure, Remedy: health.Remedy}
			status.LastError = message.Agent.Error(last)
		}
		statuses = append(statuses, status)
		return &statuses[len(statuses)-1]
	}
	for _, connection := range snapshot.Pipelines.Connections {
		if !snapshot.Uses(connection) {
			continue
		}
		status := add(SourceStatus{Name: connection.ID, URL: connection.URL}, connectionKey(connection))
		status.Tables, status.Bases = []string{}, basesFilledBy(&snapshot.Catalog, connection)
		for _, declared := range snapshot.Pipelines.Sources {
			if connection.Feeds(declared) {
				status.Tables = append(status.Tables, declared.TableName())
				status.SourceIDs = append(status.SourceIDs, declared.ID)
			}
		}
	}
	for _, declared := range snapshot.Pipelines.Sources {
		if err != nil || snapshot.ConnectionOf(declared) != nil {
			continue
		}
		table, _ := dir.TableOf(declared.ID)
		status := add(SourceStatus{Name: declared.ID, Tables: []string{declared.TableName()}}, tableKey(declared.ID))
		status.SourceIDs = []string{declared.ID}
		if table.Current.CreatedAt.After(status.LastSuccess) {
			status.LastSuccess = table.Current.CreatedAt
		}
		// The file that a run failed on may have been put right since.
		status.Failing = status.Failing && s.Freshness(&snapshot.Catalog, table, declared) != Fresh
	}
	return statuses, err
}
