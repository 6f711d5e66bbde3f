package daemon

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/knowledge/confirm"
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
	Decide = signedOp("plan-decide", func(w *Host, user store.User, verdict approval.Verdict) (approval.Review, error) {
		return w.Plans.Decide(user, verdict)
	})
	ReviewPlan = signedOp("plan-review", func(w *Host, user store.User, id string) (approval.Review, error) {
		return w.Plans.Review(user, id)
	})
	Confirm = signedOp("knowledge-confirm", func(w *Host, user store.User, id string) (confirm.Question, error) {
		return w.Statements.Confirm(user, id)
	})
	ReviewQuestion = signedOp("knowledge-review", func(w *Host, user store.User, id string) (confirm.Question, error) {
		return w.Statements.Question(user, id)
	})
	SetPolicy = defineOp("policy", func(_ context.Context, w *Host, policy approval.Policy, _ engine.Reporter) (approval.Policy, error) {
		return w.Plans.SetPolicy(policy)
	})
)

func signedOp[Req, Res any](name string, run func(*Host, store.User, Req) (Res, error)) Op[Signed[Req], Res] {
	return defineOp(name, func(_ context.Context, w *Host, signed Signed[Req], _ engine.Reporter) (result Res, err error) {
		user, err := w.Access.CheckPassword(signed.User, signed.Password, "command line")
		if err != nil {
			return result, err
		}
		return run(w, user, signed.Request)
	})
}
