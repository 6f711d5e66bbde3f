package access

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// StudioClient names the Grant under which a person works in the browser.
const StudioClient = "Studio"

// InPerson returns the caller for a signed-in user, who can do all that their role allows.
func (a *Service) InPerson(user store.User, endpoint engine.Endpoint) (engine.Caller, error) {
	caller, err := a.Local(LocalClient{User: user.Name, Name: StudioClient, Endpoint: endpoint})
	caller.Authoring = true
	return caller, err
}

// IsPersonal reports whether a Grant is one of InPerson's. An OAuth client may share the name, but is never local.
func IsPersonal(grant store.Grant) bool { return grant.Local && grant.Client == StudioClient }

// Connections lists the active Grants of programs, and leaves out those of people in their browsers.
func (a *Service) Connections(user string) ([]GrantInfo, error) {
	grants, err := a.Grants(GrantFilter{User: user})
	return slices.DeleteFunc(grants, func(g GrantInfo) bool { return IsPersonal(g.Grant) }), err
}

// Admin returns the caller's rights if they are an admin's.
func (a *Service) Admin(caller engine.Caller) (Rights, error) {
	rights, err := a.Rights(caller)
	if err == nil && rights.User.Role != store.RoleAdmin {
		return Rights{}, message.Error(engine.CodeInsufficientScope, "access/for_admins")
	}
	return rights, err
}
