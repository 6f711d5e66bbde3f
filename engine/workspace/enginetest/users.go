package enginetest

import (
	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

// Only stands for a caller's only ontology.
var Only engine.OntologyRef

// AddUser adds a user without a password, gives them the permissions, and returns their caller.
func (w *Workspace) AddUser(name string, role store.Role, permissions ...access.Permission) engine.Caller {
	w.T.Helper()
	_, err := w.Access.AddUser(access.UserChange{Name: name, Role: role})
	expect.OK(w.T, err)
	for _, permission := range permissions {
		w.Allow(name, permission)
	}
	return w.As(name)
}

// Allow gives a user a permission. One that names no ontology is for the workspace's only one.
func (w *Workspace) Allow(user string, permission access.Permission) {
	w.T.Helper()
	permission.User = user
	_, err := w.Access.Allow(permission)
	expect.OK(w.T, err)
}

// As returns a user's caller for /mcp. It is the same each time, and has every scope of their role
// unless some are named.
func (w *Workspace) As(user string, scopes ...engine.Scope) engine.Caller {
	w.T.Helper()
	return w.Connect(access.LocalClient{User: user, Name: "test", Endpoint: engine.EndpointOntology, Scopes: scopes})
}

// Connect returns the caller of any local client. Another name or endpoint gives another Grant.
func (w *Workspace) Connect(client access.LocalClient) engine.Caller {
	w.T.Helper()
	caller, err := w.Access.Local(client)
	expect.OK(w.T, err)
	return caller
}

// User returns a user, as a door has them once they have signed in.
func (w *Workspace) User(name string) store.User {
	w.T.Helper()
	user, err := access.UserNamed(expect.Must(w.DB.Directory()), name)
	expect.OK(w.T, err)
	return user
}

// View returns a caller's view of their only ontology.
func (w *Workspace) View(caller engine.Caller) *access.View {
	w.T.Helper()
	view, err := w.Access.View(caller, Only)
	expect.OK(w.T, err)
	return view
}

// Token returns a Bearer token of a user's, under a new Grant. It has the default scopes unless some are named.
func (w *Workspace) Token(user string, scopes ...engine.Scope) string {
	w.T.Helper()
	issued, err := w.Access.CreateToken(access.TokenRequest{User: user, Scopes: scopes})
	expect.OK(w.T, err)
	return issued.Token
}

// AddGroup adds a group with some members, and gives it the permissions.
func (w *Workspace) AddGroup(name string, members []string, permissions ...access.Permission) {
	w.T.Helper()
	expect.Must(w.Access.AddGroup(access.GroupChange{Name: name}))
	expect.Must(w.Access.JoinGroup(access.GroupChange{Name: name, Users: members}))
	for _, permission := range permissions {
		permission.Group = name
		w.Allow("", permission)
	}
}

// SetAttribute replaces one of a user's attributes. Without values it is removed.
func (w *Workspace) SetAttribute(user, name string, values ...string) {
	w.T.Helper()
	_, err := w.Access.SetAttributes(access.AttributeChange{User: user, Attributes: map[string][]string{name: values}})
	expect.OK(w.T, err)
}
