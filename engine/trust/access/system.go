package access

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// The ways in which a business system is refused.
var (
	// CodeSystemNotFound reports one that does not exist, or that the caller may not see.
	CodeSystemNotFound = engine.NotFound.Code("BUSINESS_SYSTEM_NOT_FOUND")
	CodeSystemClosed   = engine.Invalid.Code("BUSINESS_SYSTEM_CLOSED")
)

// Systems lists the business systems that the caller can use now.
func (r Rights) Systems() []store.System { return slices.DeleteFunc(r.grantedSystems(), r.isShutOut) }

// System finds one of Systems, or says why it cannot be used.
func (r Rights) System(id string) (store.System, error) {
	system, err := PickSystem(r.grantedSystems(), id)
	if err == nil && r.isShutOut(system) {
		return store.System{}, systemClosed(system)
	}
	return system, err
}

// grantedSystems are those both in the Grant and permitted to the user.
func (r Rights) grantedSystems() []store.System {
	return slices.DeleteFunc(permittedSystems(r.dir, r.User), func(s store.System) bool {
		granted := r.Grant.Local || slices.Contains(r.Grant.SystemIDs, s.ID)
		return !granted || r.Grant.Endpoint != string(engine.EndpointBusiness)
	})
}

// isShutOut spares a person in the browser, who is no agent.
func (r Rights) isShutOut(system store.System) bool { return system.Closed && !IsPersonal(r.Grant) }

func systemClosed(system store.System) error {
	return message.Error(CodeSystemClosed, "access/system_closed", system.ID)
}

// RolesIn lists the roles that the user holds in a system.
func (r Rights) RolesIn(system string) []string { return r.dir.RolesIn(system, r.User.ID) }

// permittedSystems are all of them for an admin, and for others those in which they hold a role.
func permittedSystems(dir *store.Directory, user store.User) []store.System {
	return slices.DeleteFunc(slices.Clone(dir.Systems), func(s store.System) bool {
		return user.Role != store.RoleAdmin && len(dir.RolesIn(s.ID, user.ID)) == 0
	})
}

// PickSystem finds a system among the visible ones. A hidden one is told exactly as a missing one.
func PickSystem(visible []store.System, id string) (store.System, error) {
	if i := slices.IndexFunc(visible, func(s store.System) bool { return strings.EqualFold(s.ID, id) }); i >= 0 {
		return visible[i], nil
	}
	return store.System{}, message.Error(CodeSystemNotFound, "access/no_system",
		id, message.Suggest(id, engine.Map(visible, systemID)))
}

// SystemNamed finds any published system, for the operator.
func SystemNamed(tx *store.Tx, id string) (store.System, error) {
	systems, err := store.Systems.List(tx, "")
	if err != nil {
		return store.System{}, err
	}
	return PickSystem(systems, id)
}

func systemID(s store.System) string { return s.ID }

// DelegableSystems lists the systems that a user can put in a Grant for an endpoint.
func (a *Service) DelegableSystems(user store.User, endpoint engine.Endpoint) ([]store.System, error) {
	dir, err := a.db.Directory()
	if err != nil || endpoint != engine.EndpointBusiness {
		return nil, err
	}
	return slices.DeleteFunc(permittedSystems(dir, user), func(s store.System) bool { return s.Closed }), nil
}

// chosenSystems checks a user's choice of systems, and returns their ids.
func (a *Service) chosenSystems(user store.User, endpoint engine.Endpoint, names []string) (ids []string, err error) {
	dir, err := a.db.Directory()
	if err != nil {
		return nil, err
	}
	proposed := Rights{User: user, Grant: store.Grant{Endpoint: string(endpoint), Local: true}, dir: dir}
	for _, name := range names {
		system, err := proposed.System(name)
		if err != nil {
			return nil, err
		}
		ids = append(ids, system.ID)
	}
	return slices.Compact(slices.Sorted(slices.Values(ids))), nil
}

func (a *Service) businessTokenGrant(user store.User, req TokenRequest) (store.Grant, error) {
	if len(req.Ontologies) > 0 {
		return store.Grant{}, message.Error(engine.CodeInvalidArgument, "access/token_for_both")
	}
	if len(req.Scopes) == 0 {
		req.Scopes = engine.DefaultScopes(engine.EndpointBusiness)
	}
	grant, err := a.DraftGrant(user, engine.EndpointBusiness, Consent{Scopes: req.Scopes, SystemIDs: req.Systems})
	grant.Client = "token"
	return grant, err
}

// changeRoles gives a role in a system or takes it away. Without a Role it takes all of them away.
func (a *Service) changeRoles(action string, p Permission, give bool) ([]Permission, error) {
	return a.changePermissions(p, func(tx *store.Tx, dir *store.Directory, h holder) error {
		system, err := SystemNamed(tx, p.System)
		if err != nil {
			return err
		}
		roles := system.Roles
		if give || p.Role != "" {
			at := engine.IndexFold(roles, p.Role)
			if at < 0 {
				near := message.Suggest(p.Role, roles)
				return message.Error(engine.CodeInvalidArgument, "access/no_system_role", system.ID, p.Role, near)
			}
			roles = roles[at : at+1]
		}
		for _, role := range roles {
			held := store.SystemRole{UserID: h.user.ID, GroupID: h.group.ID, SystemID: system.ID, Role: role}
			if give {
				err = store.SystemRoles.Put(tx, held.Key(), held)
			} else {
				err = store.SystemRoles.Delete(tx, held.Key())
			}
			if err != nil {
				return err
			}
			if err := a.auditPermission(tx, p.By, action, describeRole(dir, held)); err != nil {
				return err
			}
		}
		return nil
	})
}

func describeRole(dir *store.Directory, held store.SystemRole) Permission {
	h := holderWithID(dir, held.Holder())
	return Permission{User: h.user.Name, Group: h.group.Name, System: held.SystemID, Role: held.Role}
}
