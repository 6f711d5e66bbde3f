package trust_test

import (
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func TestAStoreGetsItsAdminAndItsKeyOnce(t *testing.T) {
	db := expect.Must(store.OpenScratch())
	t.Cleanup(func() { expect.OK(t, db.Close()) })
	now := func() time.Time { return time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC) }

	first := expect.Must(trust.NewCore(t.TempDir(), db, now))
	signature := expect.Must(first.Signer.Signature("a figure"))
	second := expect.Must(trust.NewCore(t.TempDir(), db, now))

	users := engine.Map(expect.Must(second.Access.Users()), func(user access.UserInfo) string {
		return user.Name + " is " + string(user.Role)
	})
	expect.Equal(t, users, []string{"admin is admin"})
	expect.Equal(t, second.Signer.KeyID(), first.Signer.KeyID())
	expect.Equal(t, second.Signer.Keys().Vouches(first.Signer.KeyID(), "a figure", signature), true)
}
