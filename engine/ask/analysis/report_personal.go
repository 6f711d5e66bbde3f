package analysis

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// A person in the Studio reads the reports that they made through any client. An agent reads only its own Grant's.

// PersonalReports lists, newest first and without their findings, the reports that the caller's user made
// in an ontology. It leaves out those that they could not get now.
func (s *Service) PersonalReports(caller engine.Caller, ref engine.OntologyRef) (list []Report, err error) {
	rights, view, err := s.rightsAndView(caller, ref)
	if err != nil {
		return nil, err
	}
	err = s.DB.View(func(tx *store.Tx) error {
		return reports.Each(tx, "", func(_ string, record reportRecord) error {
			if record.isPersonal(rights, view) && record.Report.Findings.checkReadable(view) == nil {
				record.Report.Findings = nil
				list = append(list, record.Report)
			}
			return nil
		})
	})
	slices.SortFunc(list, func(a, b Report) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return list, err
}

// PersonalReport returns one of PersonalReports, whole.
func (s *Service) PersonalReport(caller engine.Caller, ref engine.OntologyRef, id string) (Report, error) {
	rights, view, err := s.rightsAndView(caller, ref)
	if err != nil {
		return Report{}, err
	}
	record, _, err := reports.Load(s.DB, id)
	if err != nil {
		return Report{}, err
	}
	if !record.isPersonal(rights, view) {
		return Report{}, message.Error(CodeReportNotFound, "analysis/no_personal_report")
	}
	if err := record.Report.Findings.checkReadable(view); err != nil {
		return Report{}, err
	}
	return record.Report, nil
}

func (s *Service) rightsAndView(caller engine.Caller, ref engine.OntologyRef) (access.Rights, *access.View, error) {
	rights, err := s.Access.Rights(caller, query.Scopes...)
	if err != nil {
		return rights, nil, err
	}
	view, err := rights.View(ref)
	return rights, view, err
}

func (r reportRecord) isPersonal(rights access.Rights, view *access.View) bool {
	return access.IsPersonal(rights.Grant) && r.UserID == rights.User.ID && r.Report.OntologyID == view.Ontology.ID
}
