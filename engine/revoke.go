package engine

import "github.com/otflash/flash/store"

// revoke ends a Grant, and with it every token issued under it.
func (a *Access) revoke(tx *store.Tx, grant store.Grant, reason string) error {
	if !grant.RevokedAt.IsZero() {
		return nil
	}
	grant.RevokedAt = a.now()
	if err := store.Grants.Put(tx, grant.ID, grant); err != nil {
		return err
	}
	return tx.Audit(Caller{GrantID: grant.ID, UserID: grant.UserID}.Audit(grant.RevokedAt, "grant.revoke", grant.Client+": "+reason))
}
