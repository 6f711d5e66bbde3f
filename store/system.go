package store

import "slices"

// A System is a published business system, pointing at its current release.
type System struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Roles       []string `json:"roles"`
	ReleaseID   string   `json:"releaseId"`
	// Closed keeps agents out, whatever the release.
	Closed bool `json:"closed,omitzero"`
}

// A SystemRole is a role that a user or a group holds in a business system.
type SystemRole struct {
	UserID   ID     `json:"userId"`
	GroupID  ID     `json:"groupId,omitzero"`
	SystemID string `json:"systemId"`
	Role     string `json:"role"`
}

// Holder is the id of the user or the group that has the role.
func (r SystemRole) Holder() ID { return max(r.UserID, r.GroupID) }

// Key is the role's place in SystemRoles.
func (r SystemRole) Key() string { return r.Holder().Key() + "/" + r.SystemID + "/" + r.Role }

// The buckets of business systems that every call consults.
var (
	Systems     = directoryBucket[System]("business_systems")
	SystemRoles = directoryBucket[SystemRole]("business_roles")
)

// RolesIn lists the roles that a user holds in a system, their groups' included.
func (d *Directory) RolesIn(system string, user ID) []string {
	roles := []string{}
	for _, holder := range d.HoldersFor(user) {
		for _, held := range d.RolesOf(holder) {
			if held.SystemID == system {
				roles = append(roles, held.Role)
			}
		}
	}
	slices.Sort(roles)
	return slices.Compact(roles)
}
