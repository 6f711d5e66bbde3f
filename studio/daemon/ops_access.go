package daemon

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// The Ops that give and take access.
var (
	CreateToken = accessOp("token-create", (*engine.Access).CreateToken)
	localCaller = accessOp("local-caller", (*engine.Access).Local)
	AddUser     = accessOp("user-add", (*engine.Access).AddUser)
	SetPassword = accessOp("user-passwd", (*engine.Access).SetPassword)
	SetRole     = accessOp("user-role", (*engine.Access).SetRole)
	RemoveUser  = accessOp("user-remove", (*engine.Access).RemoveUser)
	Users       = accessOp("user-list", func(a *engine.Access, _ None) ([]engine.UserInfo, error) { return a.Users() })
	Allow       = accessOp("allow", (*engine.Access).Allow)
	Disallow    = accessOp("disallow", (*engine.Access).Disallow)
	Grants      = accessOp("grant-list", (*engine.Access).Grants)
	RevokeGrant = accessOp("grant-revoke", func(a *engine.Access, id string) (store.Grant, error) { return a.Revoke(id, 0) })
)

// The Ops that read the audit log, and the server's address.
var (
	ReadAudit = defineOp("audit", func(_ context.Context, w *Workspace, req engine.AuditRequest, _ engine.Reporter) ([]engine.AuditLine, error) {
		return w.ReadAudit(req)
	})
	VerifyAudit = defineOp("audit-verify", func(_ context.Context, w *Workspace, _ None, _ engine.Reporter) (engine.AuditCheck, error) {
		return w.VerifyAudit()
	})
	ServerURL = defineOp("server-url", func(_ context.Context, w *Workspace, _ None, _ engine.Reporter) (string, error) { return w.URL(), nil })
)

func accessOp[Req, Res any](name string, run func(*engine.Access, Req) (Res, error)) Op[Req, Res] {
	return defineOp(name, func(_ context.Context, w *Workspace, req Req, _ engine.Reporter) (Res, error) {
		return run(w.Access, req)
	})
}

// An Actor is the user that a command acts as, and the ontology that it names, if any.
type Actor struct {
	User     string `json:"user"`
	Ontology string `json:"ontology,omitempty"`
}

// actAs returns the caller for a command, under the user's Grant for the command line, and the ontology that it means.
func (w *Workspace) actAs(actor Actor) (engine.Caller, engine.OntologyRef, error) {
	caller, err := w.Access.Local(engine.LocalClient{User: actor.User, Name: "cli", Endpoint: engine.EndpointOntology})
	if err != nil || actor.Ontology != "" {
		return caller, engine.OntologyRef{Name: actor.Ontology}, err
	}
	ref, err := w.Access.UsualOntology(caller)
	return caller, ref, err
}
