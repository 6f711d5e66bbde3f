// Package trust bundles who may do what, and the proof of what was done: access, receipts and the audit log.
package trust

import (
	"fmt"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/trust/audit"
	"github.com/otflash/flash/engine/trust/receipt"
	"github.com/otflash/flash/store"
)

// Core is what every service of one workspace is built on.
type Core struct {
	// Root is the workspace's absolute path.
	Root   string
	DB     *store.DB
	Stored *store.Files
	Audit  *audit.Log
	Access *access.Service
	Signer *receipt.Signer
	Now    engine.Clock
}

// NewCore prepares a store for use, giving a new one its admin and its signing key.
func NewCore(root string, db *store.DB, now engine.Clock) (Core, error) {
	rules := access.NewService(db, now)
	if err := rules.EnsureAdmin(); err != nil {
		return Core{}, fmt.Errorf("create the first admin: %w", err)
	}
	signer, err := receipt.NewSigner(db, now)
	if err != nil {
		return Core{}, fmt.Errorf("load the signing keys: %w", err)
	}
	return Core{
		Root:   root,
		DB:     db,
		Stored: store.NewFiles(db, root),
		Audit:  audit.NewLog(db, rules, signer, now),
		Access: rules,
		Signer: signer,
		Now:    now,
	}, nil
}
