package engine

import (
	"slices"

	"github.com/otflash/flash/store"
)

// StudioClient names the Grant under which a person works in the browser.
const StudioClient = "Studio"

// InPerson returns the caller for a signed-in user, who can do all that their role allows.
func (a *Access) InPerson(user store.User, endpoint Endpoint) (Caller, error) {
	caller, err := a.Local(LocalClient{User: user.Name, Name: StudioClient, Endpoint: endpoint})
	caller.Authoring = true
	return caller, err
}

// IsPersonal reports whether a Grant is one of InPerson's. An OAuth client may share the name, but is never local.
func IsPersonal(grant store.Grant) bool { return grant.Local && grant.Client == StudioClient }

// Connections lists the active Grants of programs, and leaves out those of people in their browsers.
func (a *Access) Connections(user string) ([]GrantInfo, error) {
	grants, err := a.Grants(GrantFilter{User: user})
	return slices.DeleteFunc(grants, func(g GrantInfo) bool { return IsPersonal(g.Grant) }), err
}

// HasRole reports whether a user is trusted as far as a role, or further.
func HasRole(user store.User, least store.Role) bool {
	return slices.Index(rolesByTrust, user.Role) >= slices.Index(rolesByTrust, least)
}

// Admin returns the caller's rights if they are an admin's.
func (a *Access) Admin(caller Caller) (Rights, error) {
	rights, err := a.Rights(caller)
	if err == nil && rights.User.Role != store.RoleAdmin {
		return Rights{}, Errorf(CodeInsufficientScope, "Only an admin may do this.").Remedy("Ask an admin.")
	}
	return rights, err
}
