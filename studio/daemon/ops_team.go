package daemon

import "github.com/otflash/flash/engine/trust/access"

// The Ops of groups and attributes, and of what they give a user.
var (
	AddGroup    = accessOp("group-add", (*access.Service).AddGroup)
	RemoveGroup = accessOp("group-remove", (*access.Service).RemoveGroup)
	JoinGroup   = accessOp("group-join", (*access.Service).JoinGroup)
	LeaveGroup  = accessOp("group-leave", (*access.Service).LeaveGroup)
	Groups      = accessOp("group-list", func(a *access.Service, _ None) ([]access.GroupInfo, error) {
		return a.Groups()
	})
	SetAttributes = accessOp("user-set", (*access.Service).SetAttributes)
	DisableUser   = accessOp("user-disable", (*access.Service).DisableUser)
	EnableUser    = accessOp("user-enable", (*access.Service).EnableUser)
	Explain       = accessOp("explain", (*access.Service).Explain)
)
