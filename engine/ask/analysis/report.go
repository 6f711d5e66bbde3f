package analysis

import (
	"cmp"
	"context"
	"log/slog"
	"time"
	"unicode/utf8"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/store"
)

// MaxTitleChars is the longest title of a report.
const MaxTitleChars = 200

// A ReportRequest says what a report is for. Choices settle what an earlier report asked.
type ReportRequest struct {
	Goal           string           `json:"goal" required:"true"`
	Title          string           `json:"title"`
	Language       string           `json:"language"`
	IdempotencyKey string           `json:"idempotencyKey" required:"true"`
	Choices        []keyword.Choice `json:"choices"`
}

// A Report is a report's state and, once it has ended, what was found.
type Report struct {
	ID         string        `json:"reportId"`
	OntologyID store.ID      `json:"ontologyId"`
	Title      string        `json:"title"`
	Status     Status        `json:"status"`
	CreatedAt  time.Time     `json:"createdAt"`
	Error      *engine.Error `json:"error,omitempty"`
	Findings   *Findings     `json:"report,omitempty"`
}

type reportRecord struct {
	Report  Report        `json:"report"`
	Request ReportRequest `json:"request"`
	GrantID string        `json:"grantId"`
	UserID  store.ID      `json:"userId"`
	// Scopes are those that the creating connection was narrowed to.
	Scopes []engine.Scope `json:"scopes,omitempty"`
	Origin string         `json:"origin,omitempty"`
}

func (r reportRecord) caller() engine.Caller {
	return engine.Caller{GrantID: r.GrantID, UserID: r.UserID, Only: r.Scopes, Origin: r.Origin}
}

var (
	reports = store.OwnedBucket("reports", func(_ string, r reportRecord) string { return r.GrantID })
	// unfinished holds the ids of the reports that Resume continues.
	unfinished = store.NewBucket[string]("reports_unfinished")
)

// CreateReport stores a report and starts on it. The same key gives the same report.
func (s *Service) CreateReport(caller engine.Caller, ref engine.OntologyRef, req ReportRequest) (Report, error) {
	_, view, err := s.view(caller, ref)
	if err != nil {
		return Report{}, err
	}
	_, err = s.inquire(req.Goal, req.Language)
	if utf8.RuneCountInString(req.Title) > MaxTitleChars || len(req.Choices) > keyword.MaxWords {
		err = invalid("A report has a title of at most %d characters, and at most %d choices.", MaxTitleChars, keyword.MaxWords).Remedy("Shorten it.")
	}
	if err := cmp.Or(err, checkKey(req.IdempotencyKey)); err != nil {
		return Report{}, err
	}
	id := "report_" + engine.SHA256([]byte(caller.GrantID + " " + req.IdempotencyKey))[:32]
	record := reportRecord{
		Report:  Report{ID: id, OntologyID: view.Ontology.ID, Title: cmp.Or(req.Title, req.Goal), Status: Running, CreatedAt: s.Now()},
		Request: req, GrantID: caller.GrantID, UserID: caller.UserID, Scopes: caller.Only, Origin: caller.Origin,
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	exists := false
	err = s.DB.Update(func(tx *store.Tx) error {
		earlier, found, err := reports.Get(tx, id)
		if exists = found; err != nil || !found {
			return cmp.Or(err, reports.Put(tx, id, record), unfinished.Put(tx, id, id), tx.Audit(caller.Audit(s.Now(), "report.create", id)))
		}
		before, _ := engine.CanonicalSHA256(earlier.Request) // it was stored
		if now, _ := engine.CanonicalSHA256(req); now != before || earlier.Report.OntologyID != view.Ontology.ID || earlier.Origin != caller.Origin {
			return job.KeyReused(req.IdempotencyKey)
		}
		record = earlier
		return nil
	})
	if err == nil && !exists {
		s.write(record)
	}
	record.Report.Findings, record.Report.Error = nil, nil
	return record.Report, err
}

// write works on a report in the background. The caller holds s.mu.
func (s *Service) write(record reportRecord) {
	id := record.Report.ID
	s.jobs[id] = s.start(func(ctx context.Context) {
		var found *Findings
		in, err := s.inquire(record.Request.Goal, record.Request.Language)
		in.report, in.choices = true, record.Request.Choices
		if err == nil && record.Report.Status == Running {
			select {
			case s.lanes <- struct{}{}:
				found, err = s.answer(ctx, record.caller(), engine.OntologyRef{ID: record.Report.OntologyID}, in)
				<-s.lanes
			case <-ctx.Done():
			}
		}
		if s.life.Err() != nil {
			return
		}
		if err := s.finish(id, found, err); err != nil {
			slog.Error("a report could not be stored, and is made again at the next start", "report", id, "error", err)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.jobs, id)
	})
}

func (s *Service) finish(id string, found *Findings, failure error) error {
	return s.DB.Update(func(tx *store.Tx) error {
		record, _, err := reports.Get(tx, id)
		switch report := &record.Report; {
		case err != nil:
			return err
		case report.Status == CancelRequested:
			report.Status = Cancelled
		case failure != nil:
			report.Status, report.Error = Failed, engine.Public(failure)
		default:
			report.Status, report.Findings = found.status(), found
		}
		return cmp.Or(reports.Put(tx, id, record), unfinished.Delete(tx, id), tx.Audit(record.caller().Audit(s.Now(), "report.finish", id+" "+string(record.Report.Status))))
	})
}

// Resume continues the reports that an earlier process left unfinished.
func (s *Service) Resume() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.DB.View(func(tx *store.Tx) error {
		return unfinished.Each(tx, "", func(id, _ string) error {
			record, found, err := reports.Get(tx, id)
			if found {
				s.write(record)
			}
			return err
		})
	})
}

// own finds a report of the caller's Grant. A request from a web page must come from the Origin that made the report.
func (s *Service) own(caller engine.Caller, ref engine.OntologyRef, id string) (reportRecord, error) {
	if _, err := s.Access.Rights(caller, engine.ScopeMetadata, engine.ScopeTableQuery); err != nil {
		return reportRecord{}, err
	}
	record, found, err := reports.Load(s.DB, id)
	if err == nil && (!found || record.GrantID != caller.GrantID || cmp.Or(caller.Origin, record.Origin) != record.Origin || cmp.Or(ref.ID, record.Report.OntologyID) != record.Report.OntologyID) {
		err = engine.Errorf(CodeReportNotFound, "This connection has no such report.").Remedy("Use a reportId that dfc_report_create gave this connection, from the same origin.")
	}
	return record, err
}

// ReadReport returns a report, if the caller could get it now. It waits up to patience for one that is running.
func (s *Service) ReadReport(ctx context.Context, caller engine.Caller, ref engine.OntologyRef, id string, patience time.Duration) (Report, error) {
	s.mu.Lock()
	work := s.jobs[id]
	s.mu.Unlock()
	record, err := s.own(caller, ref, id)
	if err == nil && work != nil {
		work.await(ctx, patience)
		record, err = s.own(caller, ref, id)
	}
	if err != nil {
		return Report{}, err
	}
	rights, view, err := s.view(caller, engine.OntologyRef{ID: record.Report.OntologyID})
	if err == nil {
		err = record.Report.Findings.readable(rights, view)
	}
	if err != nil {
		return Report{}, err
	}
	return record.Report, nil
}

// CancelReport asks a running report to stop; only the status CANCELLED confirms that it has. One that has ended stays as it is.
func (s *Service) CancelReport(caller engine.Caller, ref engine.OntologyRef, id string) (State, error) {
	record, err := s.own(caller, ref, id)
	if err != nil {
		return State{}, err
	}
	err = s.DB.Update(func(tx *store.Tx) error {
		if record, _, err = reports.Get(tx, id); err != nil || record.Report.Status != Running {
			return err
		}
		record.Report.Status = CancelRequested
		return cmp.Or(reports.Put(tx, id, record), tx.Audit(caller.Audit(s.Now(), "report.cancel", id)))
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	if work := s.jobs[id]; work != nil && err == nil {
		work.cancel()
	}
	return State{ReportID: id, Status: record.Report.Status}, err
}
