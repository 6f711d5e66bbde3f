package daemon

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/plan"
	"github.com/otflash/flash/store"
)

// Signed is a request that a person makes with their password.
type Signed[Req any] struct {
	User     string `json:"user"`
	Password string `json:"password"`
	Request  Req    `json:"request"`
}

// The Ops of people's decisions.
var (
	Decide = signedOp("plan-decide", func(w *Workspace, user store.User, verdict plan.Verdict) (plan.Review, error) {
		return w.Plans.Decide(user, verdict)
	})
	ReviewPlan = signedOp("plan-review", func(w *Workspace, user store.User, id string) (plan.Review, error) {
		return w.Plans.Review(user, id)
	})
	Confirm = signedOp("knowledge-confirm", func(w *Workspace, user store.User, id string) (knowledge.Question, error) {
		return w.Knowledge.Confirm(user, id)
	})
	ReviewQuestion = signedOp("knowledge-review", func(w *Workspace, user store.User, id string) (knowledge.Question, error) {
		return w.Knowledge.Question(user, id)
	})
	SetPolicy = defineOp("policy", func(_ context.Context, w *Workspace, policy plan.Policy, _ engine.Reporter) (plan.Policy, error) {
		return w.Plans.SetPolicy(policy)
	})
)

func signedOp[Req, Res any](name string, run func(*Workspace, store.User, Req) (Res, error)) Op[Signed[Req], Res] {
	return defineOp(name, func(_ context.Context, w *Workspace, signed Signed[Req], _ engine.Reporter) (result Res, err error) {
		user, err := w.Access.CheckPassword(signed.User, signed.Password, "command line")
		if err != nil {
			return result, err
		}
		return run(w, user, signed.Request)
	})
}
