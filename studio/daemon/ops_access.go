package daemon

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/trust/audit"
	"github.com/otflash/flash/store"
)

// The Ops that give and take access.
var (
	CreateToken = accessOp("token-create", (*access.Service).CreateToken)
	localCaller = accessOp("local-caller", (*access.Service).Local)
	AddUser     = accessOp("user-add", (*access.Service).AddUser)
	SetPassword = accessOp("user-passwd", (*access.Service).SetPassword)
	SetRole     = accessOp("user-role", (*access.Service).SetRole)
	RemoveUser  = accessOp("user-remove", (*access.Service).RemoveUser)
	Users       = accessOp("user-list", func(a *access.Service, _ None) ([]access.UserInfo, error) { return a.Users() })
	Allow       = accessOp("allow", func(a *access.Service, p access.Permission) (access.RulesChanged, error) {
		return a.WithOpenings(a.Allow, p)
	})
	Disallow = accessOp("disallow", func(a *access.Service, p access.Permission) (access.RulesChanged, error) {
		return a.WithOpenings(a.Disallow, p)
	})
	Grants      = accessOp("grant-list", (*access.Service).Grants)
	RevokeGrant = accessOp("grant-revoke", func(a *access.Service, id string) (store.Grant, error) {
		return a.Revoke(id, 0)
	})
)

// The Ops that read the audit log, and the server's address.
var (
	ReadAudit = defineOp("audit", func(_ context.Context, h *Host, req audit.Request) ([]audit.Line, error) {
		return h.Audit.Read(req)
	})
	VerifyAudit = defineOp("audit-verify", func(_ context.Context, h *Host, _ None) (audit.Check, error) {
		return h.Audit.Verify()
	})
	ServerURL = defineOp("server-url", func(_ context.Context, h *Host, _ None) (string, error) { return h.URL(), nil })
)

func accessOp[Req, Res any](name string, run func(*access.Service, Req) (Res, error)) Op[Req, Res] {
	return defineOp(name, func(_ context.Context, h *Host, req Req) (Res, error) {
		return run(h.Access, req)
	})
}

// An Actor is the user that a command acts as, and the ontology that it names, if any.
type Actor struct {
	User     string `json:"user"`
	Ontology string `json:"ontology,omitempty"`
}

// actAs returns the caller for a command, under the user's Grant for the command line, and the ontology that it means.
func (h *Host) actAs(actor Actor) (engine.Caller, engine.OntologyRef, error) {
	caller, err := h.Access.Local(access.LocalClient{User: actor.User, Name: "cli", Endpoint: engine.EndpointOntology})
	if err != nil || actor.Ontology != "" {
		return caller, engine.OntologyRef{Name: actor.Ontology}, err
	}
	ref, err := h.Access.UsualOntology(caller)
	return caller, ref, err
}
