package daemon

import (
	"context"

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
	Decide = signedOp("plan-decide", func(h *Host, user store.User, verdict approval.Verdict) (approval.Review, error) {
		return h.Plans.Decide(user, verdict)
	})
	ReviewPlan = signedOp("plan-review", func(h *Host, user store.User, id string) (approval.Review, error) {
		return h.Plans.Review(user, id)
	})
	Confirm = signedOp("knowledge-confirm", func(h *Host, user store.User, id string) (confirm.Question, error) {
		return h.Statements.Confirm(user, id)
	})
	ReviewQuestion = signedOp("knowledge-review", func(h *Host, user store.User, id string) (confirm.Question, error) {
		return h.Statements.Question(user, id)
	})
	RejectQuestion = signedOp("knowledge-reject",
		func(h *Host, user store.User, req confirm.RejectRequest) (confirm.Question, error) {
			return h.Statements.Reject(user, req)
		})
	SetPolicy = defineOp("policy", func(_ context.Context, h *Host, policy approval.Policy) (approval.Policy, error) {
		return h.Plans.SetPolicy(policy)
	})
)

func signedOp[Req, Res any](name string, run func(*Host, store.User, Req) (Res, error)) Op[Signed[Req], Res] {
	return defineOp(name, func(_ context.Context, h *Host, signed Signed[Req]) (result Res, err error) {
		user, err := h.Access.CheckPassword(signed.User, signed.Password, "command line")
		if err != nil {
			return result, err
		}
		return run(h, user, signed.Request)
	})
}
