package business

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// A ViewAsRequest asks for a page of the records that a user can read. Object is by default their first.
type ViewAsRequest struct {
	User             store.User
	SystemID, Object string
	engine.Paging
}

// A Glimpse is a system as another user sees it, with the records of one of its objects.
type Glimpse struct {
	Manifest
	Roles   []string
	Object  Object
	Records engine.List[Record]
}

// ViewAs shows an admin the records that a user can read, through a query or a command, state by state.
// It is audited in the admin's name.
func (s *Service) ViewAs(caller engine.Caller, req ViewAsRequest) (seen Glimpse, err error) {
	if _, err := s.Access.Admin(caller); err != nil {
		return seen, err
	}
	systems, err := s.Access.DelegableSystems(req.User, engine.EndpointBusiness)
	if err != nil {
		return seen, err
	}
	system, err := access.PickSystem(systems, req.SystemID)
	if err != nil {
		return seen, err
	}
	err = s.readAs(req.User, system.ID, func(tx *store.Tx, d systemView) error {
		seen = Glimpse{Manifest: d.manifest(), Roles: d.roles}
		at := slices.IndexFunc(seen.Objects, func(o Object) bool { return o.Key == cmp.Or(req.Object, o.Key) })
		if at < 0 {
			return nil
		}
		seen.Object = seen.Objects[at]
		var items []Record
		w := windowOf(req.Paging)
		for _, state := range seen.Object.States {
			found, err := d.list(tx, seen.Object.Key, state, d.readable(seen.Object.Key, state), w)
			if err != nil {
				return err
			}
			items = append(items, found...)
		}
		seen.Records = pageOf(items, req.Paging, w.total)
		return nil
	})
	return seen, s.auditRead(caller, "access.view_as", req.User.Name+" in "+system.ID, err)
}
