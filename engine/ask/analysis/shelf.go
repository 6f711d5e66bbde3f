package analysis

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// Shelf lists, newest first, the reports that the caller's user made in an ontology through any client.
// It is for the person, not for an agent. It leaves out those that they could not get now, and all findings.
func (s *Service) Shelf(caller engine.Caller, ref engine.OntologyRef) (shelf []Report, err error) {
	rights, view, err := s.view(caller, ref)
	if err != nil {
		return nil, err
	}
	err = s.DB.View(func(tx *store.Tx) error {
		return reports.Each(tx, "", func(_ string, record reportRecord) error {
			if report := record.Report; record.isOn(rights, view) && report.Findings.readable(rights, view) == nil {
				report.Findings = nil
				shelf = append(shelf, report)
			}
			return nil
		})
	})
	slices.SortFunc(shelf, func(a, b Report) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return shelf, err
}

// Shelved returns a report of the Shelf, whole.
func (s *Service) Shelved(caller engine.Caller, ref engine.OntologyRef, id string) (Report, error) {
	rights, view, err := s.view(caller, ref)
	if err != nil {
		return Report{}, err
	}
	record, _, err := reports.Load(s.DB, id)
	if err == nil && !record.isOn(rights, view) {
		err = engine.Errorf(CodeReportNotFound, "You have no such report.").Remedy("Choose one of those listed.")
	}
	if err == nil {
		err = record.Report.Findings.readable(rights, view)
	}
	if err != nil {
		return Report{}, err
	}
	return record.Report, nil
}

func (r reportRecord) isOn(rights access.Rights, view *access.View) bool {
	return access.IsPersonal(rights.Grant) && r.UserID == rights.User.ID && r.Report.OntologyID == view.Ontology.ID
}
