package engine

import "github.com/otflash/flash/store"

// Core is what every service of one workspace is built on.
type Core struct {
	// Root is the workspace's absolute path.
	Root   string
	DB     *store.DB
	Audit  *store.AuditLog
	Access *Access
	Signer *Signer
	Now    Clock
}

// NewCore prepares a store for use, giving a new one its admin and its signing key.
func NewCore(root string, db *store.DB, now Clock) (core Core, err error) {
	core = Core{Root: root, DB: db, Audit: store.NewAuditLog(db), Access: NewAccess(db, now), Now: now}
	if err := core.Access.EnsureAdmin(); err != nil {
		return Core{}, err
	}
	core.Signer, err = NewSigner(db, now)
	return core, err
}
