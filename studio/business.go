package studio

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/business"
)

type recordList struct {
	Systems []business.System
	business.Manifest
	// Query is empty for the work items.
	Query   string
	Fields  []business.Field
	Records []business.Record
	Work    []business.WorkItem
	Pager   pager
}

func (s *Studio) records(v *visit) error {
	caller, err := s.caller(v, engine.EndpointBusiness)
	if err != nil {
		return err
	}
	systems, err := s.Business.Systems(caller, engine.Paging{PageSize: engine.MaxPageSize})
	if err != nil {
		return err
	}
	shown := recordList{Systems: systems.Items, Query: v.Value("query")}
	if len(shown.Systems) == 0 {
		return v.page("business", shown)
	}
	system, err := s.Business.Describe(caller, cmp.Or(v.Value("system"), shown.Systems[0].ID))
	if err != nil {
		return err
	}
	shown.Manifest = system.Manifest
	paging := engine.Paging{Page: v.pageNumber()}
	if shown.Query == "" {
		work, err := s.Business.WorkItems(caller, business.WorkRequest{SystemID: shown.SystemID, Paging: paging})
		v.failed(err)
		shown.Work, shown.Pager = work.Items, v.pager(work.HasMore)
		return v.page("business", shown)
	}
	records, err := s.Business.Query(caller, business.QueryRequest{SystemID: shown.SystemID, Query: shown.Query, Paging: paging})
	v.failed(err)
	shown.Records, shown.Pager = records.Items, v.pager(records.HasMore)
	if i := slices.IndexFunc(shown.Objects, func(o business.Object) bool { return len(shown.Records) > 0 && o.Key == shown.Records[0].Object }); i >= 0 {
		shown.Fields = shown.Objects[i].Fields
	}
	return v.page("business", shown)
}

func (s *Studio) record(v *visit) error {
	caller, err := s.caller(v, engine.EndpointBusiness)
	if err != nil {
		return err
	}
	detail, err := s.Business.Record(caller, business.RecordRequest{SystemID: v.Value("system"), RecordID: v.r.PathValue("id")})
	if err != nil {
		return err
	}
	return v.page("record", detail)
}
