package access

import (
	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// A holder is whoever has rules and business roles: either a user or a group.
type holder struct {
	user  store.User
	group store.Group
}

func (h holder) id() store.ID { return max(h.user.ID, h.group.ID) }

// String tells a group from a user of the same name. No user's name has a space.
func (h holder) String() string {
	if h.group.Name != "" {
		return "group " + h.group.Name
	}
	return h.user.Name
}

// holderWithID always finds the holder of a rule or a role, since those are removed with them.
func holderWithID(dir *store.Directory, id store.ID) (h holder) {
	h.user, _ = dir.User(id)
	h.group, _ = dir.Group(id)
	return h
}

func holderNamed(dir *store.Directory, user, group string) (h holder, err error) {
	switch {
	case group == "":
		h.user, err = UserNamed(dir, user)
	case user == "":
		h.group, err = groupNamed(dir, group)
	default:
		err = message.Error(engine.CodeInvalidArgument, "team/user_or_group")
	}
	return h, err
}
