package daemon

import (
	"context"

	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// A LinkRequest says which subject of the sign-in provider a user is.
type LinkRequest struct {
	User    string `json:"user"`
	Subject string `json:"subject"`
}

// The Ops that tie a user to the sign-in provider, and untie them.
var (
	LinkUser = defineOp("user-link", func(_ context.Context, h *Host, req LinkRequest) (store.User, error) {
		return h.OIDC.Link(req.User, req.Subject, 0)
	})
	UnlinkUser = accessOp("user-unlink", (*access.Service).Unlink)
)
