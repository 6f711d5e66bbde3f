package access_test

import (
	"slices"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/trust/audit"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

const day = 24 * time.Hour

func authenticate(w *enginetest.Workspace, issued access.IssuedToken) (engine.Caller, error) {
	return w.Access.Authenticate(issued.Token, engine.EndpointOntology)
}

func reachOf(w *enginetest.Workspace, caller engine.Caller) int {
	return expect.Must(w.Access.Ontologies(caller, engine.Paging{})).Total
}

func TestATokenLastsForItsLifetime(t *testing.T) {
	w, _ := openShop(t, access.Permission{})
	brief := expect.Must(w.Access.CreateToken(access.TokenRequest{User: "ana", TTL: time.Hour}))
	lasting := expect.Must(w.Access.CreateToken(access.TokenRequest{User: "ana"}))
	w.Clock.Advance(time.Hour - time.Second)
	expect.Equal(t, expect.Must(authenticate(w, brief)).GrantID, brief.GrantID)
	w.Clock.Advance(time.Second)
	expect.Refused(t, engine.CodeUnauthenticated, expect.Failure(authenticate(w, brief)))

	w.Clock.Advance(1000 * day)
	expect.OK(t, w.Access.Sweep())
	expect.Equal(t, expect.Must(authenticate(w, lasting)).GrantID, lasting.GrantID)
}

func TestATokenIsForOneEndpoint(t *testing.T) {
	w, _ := openShop(t, access.Permission{})
	issued := expect.Must(w.Access.CreateToken(access.TokenRequest{User: "ana"}))
	_, err := w.Access.Authenticate(issued.Token, engine.EndpointBusiness)
	expect.Refused(t, engine.CodeUnauthenticated, err)
}

func TestATokenCannotHaveAScopeBeyondItsUsersRole(t *testing.T) {
	w, _ := openShop(t, access.Permission{})
	_, err := w.Access.CreateToken(access.TokenRequest{User: "ana", Scopes: []engine.Scope{engine.ScopeArtifactWrite}})
	expect.Contains(t, expect.Refused(t, engine.CodeInvalidArgument, err).Remediation, `"search:operate"`)
}

func TestRightsAreThoseOfTheUserNowWithinTheGrant(t *testing.T) {
	w, local := openShop(t, access.Permission{})
	expect.Must(w.TryImport(ingest.ImportRequest{Paths: []string{w.Write("pay.csv", "n\n1\n")}, Ontology: "private"}))
	expect.Must(w.Access.SetRole(access.UserChange{Name: "ana", Role: store.RoleAdmin}))
	issued := expect.Must(w.Access.CreateToken(access.TokenRequest{User: "ana", Ontologies: []string{"private"}}))
	remote := expect.Must(authenticate(w, issued))
	expect.Equal(t, []int{reachOf(w, local), reachOf(w, remote)}, []int{2, 1})
	expect.Must(w.Access.Rights(local, engine.ScopeETL, engine.ScopeCatalogWrite))
	expect.Refused(t, engine.CodeInsufficientScope, expect.Failure(w.Access.Rights(remote, engine.ScopeETL)))

	expect.Must(w.Access.SetRole(access.UserChange{Name: "ana", Role: store.RoleReader}))
	expect.Equal(t, []int{reachOf(w, local), reachOf(w, remote)}, []int{1, 0})
	expect.Refused(t, engine.CodeInsufficientScope, expect.Failure(w.Access.Rights(local, engine.ScopeCatalogWrite)))
}

func TestRevokingEndsOneGrantForGood(t *testing.T) {
	w, first := openShop(t, access.Permission{})
	second := w.Connect(access.LocalClient{User: "ana", Name: "second", Endpoint: engine.EndpointOntology})
	expect.Must(w.Access.RevokeAs(w.User("ana"), first.GrantID))
	expect.Equal(t, w.Rows(w.As("ana"), total), "5430") // the same client, connected again
	expect.Refused(t, engine.CodeUnauthenticated, expect.Failure(w.TryQuery(first, total)))
	expect.Equal(t, w.Rows(second, total), "5430")
}

func TestOnlyAnAdminRevokesAnothersGrant(t *testing.T) {
	w, ana := openShop(t)
	expect.Refused(t, access.CodeGrantNotFound, expect.Failure(w.Access.RevokeAs(w.User("ana"), w.Admin.GrantID)))
	expect.Equal(t, expect.Must(w.Access.RevokeAs(w.User("admin"), ana.GrantID)).RevokedAt, enginetest.Start)
	entry := expect.Must(w.Audit.Read(audit.Request{Limit: 1}))[0]
	expect.Equal(t, entry.UserID, w.User("admin").ID)
	expect.Equal(t, entry.Subject, "test of ana: by admin")
}

func TestAnEndedGrantStaysOnRecordForThirtyDays(t *testing.T) {
	w, ana := openShop(t)
	expect.Must(w.Access.Revoke(ana.GrantID, 0))
	expect.Must(w.Access.CreateToken(access.TokenRequest{User: "ana", TTL: day}))
	statesAfter := func(wait time.Duration) []string {
		w.Clock.Advance(wait)
		expect.OK(t, w.Sweep(t.Context()))
		grants := expect.Must(w.Access.Grants(access.GrantFilter{User: "ana", Ended: true}))
		return slices.Sorted(slices.Values(engine.Map(grants, func(g access.GrantInfo) string { return g.State })))
	}
	expect.Equal(t, statesAfter(0), []string{"active", "revoked"})
	expect.Equal(t, statesAfter(30*day-time.Second), []string{"expired", "revoked"})
	expect.Equal(t, statesAfter(time.Second), []string{"expired"})
	expect.Equal(t, statesAfter(day), nil)
}

func TestANewUserInheritsNothingFromARemovedNamesake(t *testing.T) {
	w, old := openShop(t, access.Permission{})
	issued := expect.Must(w.Access.CreateToken(access.TokenRequest{User: "ana"}))
	expect.Must(w.Access.RemoveUser(access.UserChange{Name: "ana"}))
	expect.Equal(t, reachOf(w, w.AddUser("ana", store.RoleReader)), 0)
	expect.Refused(t, engine.CodeUnauthenticated, expect.Failure(w.TryQuery(old, total)))
	expect.Refused(t, engine.CodeUnauthenticated, expect.Failure(authenticate(w, issued)))
}

func TestTheLastAdminStays(t *testing.T) {
	w, _ := openShop(t)
	demotion := access.UserChange{Name: "admin", Role: store.RoleAuthor}
	for _, change := range []func(access.UserChange) (store.User, error){w.Access.RemoveUser, w.Access.SetRole} {
		_, err := change(demotion)
		expect.Contains(t, expect.Refused(t, engine.CodeInvalidArgument, err).Message, "only admin")
	}
}

func TestANewUserNeedsAFreeNameARoleAndAFitPassword(t *testing.T) {
	w, _ := openShop(t)
	for says, user := range map[string]access.UserChange{
		"already a user":          {Name: "ANA", Role: store.RoleReader},
		"cannot be a user's name": {Name: "a b", Role: store.RoleReader},
		"is not a role":           {Name: "bo", Role: "owner"},
		"from 8 to 256":           {Name: "bo", Role: store.RoleReader, Password: "7 runes"},
	} {
		t.Run(says, func(t *testing.T) {
			_, err := w.Access.AddUser(user)
			expect.Contains(t, message.Public(err).Message, says)
		})
	}
}
