package analysis

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// Reports lists the reports that the caller made in an ontology, the latest first, without their findings.
func (s *Service) Reports(caller engine.Caller, ref engine.OntologyRef) (list []Report, err error) {
	_, view, err := s.view(caller, ref)
	if err != nil {
		return nil, err
	}
	err = s.DB.View(func(tx *store.Tx) error {
		return reports.Each(tx, "", func(_ string, r reportRecord) error {
			if r.GrantID == caller.GrantID && r.Origin == caller.Origin && r.Report.OntologyID == view.Ontology.ID {
				r.Report.Findings, r.Report.Error = nil, nil
				list = append(list, r.Report)
			}
			return nil
		})
	})
	slices.SortFunc(list, func(a, b Report) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return list, err
}
