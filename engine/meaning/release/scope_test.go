package release_test

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/release"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func TestAnAdminInitializesOneScopeForAReleaseAndASystem(t *testing.T) {
	s := openShop(t)
	domain := s.publish().Domain
	s.Models.HasSystem = func(_ *store.Tx, id string) (bool, error) { return id == "returns", nil }
	initialize := func(caller engine.Caller, key, domainRID, system string) (release.ConsumerScope, error) {
		req := release.ScopeRequest{DomainRID: domainRID, RevisionID: domain.RevisionID, SystemID: system}
		return s.Models.InitializeScope(caller, enginetest.Only, key, req)
	}
	expect.Refused(t, release.CodePublishRequired, expect.Failure(initialize(s.ana, "a", domain.RID, "returns")))
	expect.Refused(t, release.CodeSystemNotFound, expect.Failure(initialize(s.Admin, "a", domain.RID, "nowhere")))
	expect.Refused(t, release.CodeReleaseNotFound, expect.Failure(initialize(s.Admin, "a", "domain_0", "returns")))

	scope := expect.Must(initialize(s.Admin, "a", domain.RID, "returns"))
	expect.Equal(t, []any{scope.Status, scope.Published, scope.ActivationAuthorized},
		[]any{"INITIALIZED", false, false})
	expect.Equal(t, expect.Must(initialize(s.Admin, "b", domain.RID, "returns")), scope)
}
