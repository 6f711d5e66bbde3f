package web

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/business"
)

// pendingWork lists the user's systems in which something waits for them.
func (s *Studio) pendingWork(v *visit) (pending []systemWork, err error) {
	for _, system := range v.Frame.Systems {
		caller, err := s.Access.InPerson(v.User, engine.EndpointBusiness)
		if err != nil {
			return nil, err
		}
		req := business.WorkRequest{SystemID: system.ID, Paging: engine.Paging{PageSize: 1}}
		work, err := s.Business.WorkItems(caller, req)
		if err != nil {
			return nil, err
		}
		if work.Total > 0 {
			pending = append(pending, systemWork{system, work.Total})
		}
	}
	return pending, nil
}

// A systemPage shows the work items, or the records of Query.
type systemPage struct {
	business.Description
	Query   business.Query
	Fields  business.FieldList
	Work    []business.WorkItem
	Records []business.Record
	Pager   pager
}

func (s *Studio) describeSystem(v *visit) (engine.Caller, business.Description, error) {
	if len(v.Frame.Systems) == 0 {
		return engine.Caller{}, business.Description{}, errNoPage
	}
	caller, err := s.Access.InPerson(v.User, engine.EndpointBusiness)
	if err != nil {
		return caller, business.Description{}, err
	}
	system, err := s.Business.Describe(caller, cmp.Or(v.Value("system"), v.Frame.Systems[0].ID))
	return caller, system, err
}

func fieldsOf(system business.Description, object string) business.FieldList {
	if at := slices.IndexFunc(system.Objects, func(o business.Object) bool { return o.Key == object }); at >= 0 {
		return system.Objects[at].Fields
	}
	return nil
}

func (s *Studio) showSystem(v *visit) error {
	caller, system, err := s.describeSystem(v)
	if err != nil {
		return err
	}
	p := systemPage{Description: system}
	at := slices.IndexFunc(system.Queries, func(q business.Query) bool { return q.Key == v.Value("query") })
	if at >= 0 {
		var list engine.List[business.Record]
		p.Query, p.Fields = system.Queries[at], fieldsOf(system, system.Queries[at].Object)
		req := business.QueryRequest{SystemID: system.SystemID, Query: p.Query.Key, Paging: v.paging()}
		list, err = s.Business.Query(caller, req)
		p.Records, p.Pager = list.Items, pager{v.paging().Page, list.HasMore}
	} else {
		var list engine.List[business.WorkItem]
		list, err = s.Business.WorkItems(caller, business.WorkRequest{SystemID: system.SystemID, Paging: v.paging()})
		p.Work, p.Pager = list.Items, pager{v.paging().Page, list.HasMore}
	}
	if err != nil {
		return err
	}
	return v.page("system", p)
}

type recordPage struct {
	business.Detail
	System business.Description
	Layout business.FieldList
	Pager  pager
}

func (s *Studio) showRecord(v *visit) error {
	caller, system, err := s.describeSystem(v)
	if err != nil {
		return err
	}
	req := business.RecordRequest{SystemID: system.SystemID, RecordID: v.Value("id"), Paging: v.paging()}
	detail, err := s.Business.Record(caller, req)
	if err != nil {
		return err
	}
	return v.page("record", recordPage{
		detail, system, fieldsOf(system, detail.Object), pager{v.paging().Page, detail.HasMoreHistory},
	})
}
