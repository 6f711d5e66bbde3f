package daemon

import (
	"context"

	"github.com/otflash/flash/engine"
)

// The Ops that give access.
var (
	CreateToken = defineOp("token-create", func(_ context.Context, w *Workspace, req engine.TokenRequest, _ engine.Reporter) (engine.IssuedToken, error) {
		return w.Access.CreateToken(req)
	})
	localCaller = defineOp("local-caller", func(_ context.Context, w *Workspace, client engine.LocalClient, _ engine.Reporter) (engine.Caller, error) {
		return w.Access.Local(client)
	})
)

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
