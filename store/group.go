package store

import (
	"errors"
	"slices"
)

// A Group is a set of users that rules and business roles can be given to. Its id is never a user's.
type Group struct {
	ID   ID     `json:"id"`
	Name string `json:"name"`
}

// An Assigner is where a membership or an attribute comes from. Each replaces only its own.
type Assigner string

// The assigners: an admin of the workspace, or the claims of the sign-in provider.
const (
	AssignedLocally    Assigner = "local"
	AssignedByProvider Assigner = "provider"
)

// A Membership puts a user in a group. A user can have one from each origin.
type Membership struct {
	UserID  ID       `json:"userId"`
	GroupID ID       `json:"groupId"`
	Origin  Assigner `json:"origin"`
}

// Key is the membership's place in Memberships.
func (m Membership) Key() string {
	return m.UserID.Key() + "/" + m.GroupID.Key() + "/" + string(m.Origin)
}

// An Attribute is what HAS_ATTR reads. A user has the values of both origins.
type Attribute struct {
	UserID ID `json:"userId"`
	// Name is in lower case.
	Name   string   `json:"name"`
	Values []string `json:"values"`
	Origin Assigner `json:"origin"`
}

// Key is the attribute's place in Attributes.
func (a Attribute) Key() string { return a.UserID.Key() + "/" + a.Name + "/" + string(a.Origin) }

// The buckets of groups and attributes.
var (
	Groups      = directoryBucket[Group]("groups")
	Memberships = directoryBucket[Membership]("memberships")
	Attributes  = directoryBucket[Attribute]("user_attributes")
)

// HoldersFor lists the ids under which a user can hold rules and roles: their own, and then their groups'.
func (d *Directory) HoldersFor(user ID) []ID {
	holders := []ID{user}
	for _, m := range d.MembershipsOf(user) {
		holders = append(holders, m.GroupID)
	}
	return slices.Compact(holders)
}

// ForgetHolder deletes the rules and business roles of a user or a group.
func (tx *Tx) ForgetHolder(holder ID) error {
	prefix := holder.Key() + "/"
	return errors.Join(
		Rules.DeleteWhere(tx, prefix, func(Rule) bool { return true }),
		SystemRoles.DeleteWhere(tx, prefix, func(SystemRole) bool { return true }),
	)
}
