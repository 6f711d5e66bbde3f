package oidc_test

import (
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/trust/oidc"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

const password = "correct horse"

func (m *team) addLocal(name string, role store.Role) store.User {
	return expect.Must(m.Access.AddUser(access.UserChange{Name: name, Role: role, Password: password})).User
}

func TestANewUserIsNamedOnceByAClaimThatCanBeTrusted(t *testing.T) {
	m := newTeam(t)
	for want, said := range map[string]claims{
		"ana":            {"preferred_username": "ana", "email": "ana@example.com"},
		"bo@example.com": {"preferred_username": "boss@example.com", "email": "bo@example.com", "email_verified": true},
		"cy@example.com": {"userinfo": claims{"email": "cy@example.com", "email_verified": "true"}},
		"di@example.com": {
			"preferred_username": "di@example.com", "groups": []string{},
			"userinfo": claims{"email": "di@example.com", "email_verified": true},
		},
	} {
		user := m.signIn("id of "+want, said)
		expect.Equal(t, user.Name+" "+string(user.Role), want+" reader")
		expect.Equal(t, m.signIn("id of "+want, claims{"preferred_username": "renamed"}), user)
	}
	expect.Equal(t, m.signIn("1234", nil).Name, "1234")
	for _, said := range []claims{
		{"email": "boss@example.com"},
		{"email": "boss@example.com", "email_verified": "false"},
		{"preferred_username": "boss@example.com"},
		{"email": "boss@example.com", "userinfo": claims{"email": "eve@example.com", "email_verified": true}},
	} {
		expect.Contains(t, m.refusal("eve", said), "has not verified")
	}
	expect.Contains(t, m.refusal("eve", claims{"preferred_username": "ana "}), "cannot be a user's name")
}

func TestTheAdminCanChooseTheClaimThatNames(t *testing.T) {
	m := newTeam(t, func(o *oidc.Options) { o.NameClaim = "upn" })
	expect.Equal(t, m.signIn("1", claims{"upn": "ana@example.com", "preferred_username": "x"}).Name, "ana@example.com")
	expect.Contains(t, m.refusal("2", claims{"preferred_username": "bo"}), `no claim "upn"`)
}

func TestNobodyGetsAnotherUserOrTheirNameByAClaim(t *testing.T) {
	m := newTeam(t)
	m.addLocal("ana@example.com", store.RoleAuthor)
	m.signIn("id of bo", claims{"preferred_username": "bo"})
	m.addLocal("cy", store.RoleReader)
	expect.Must(m.Access.RemoveUser(access.UserChange{Name: "cy"}))
	for _, said := range []claims{
		{"email": "Ana@example.com", "email_verified": true},
		{"preferred_username": "ADMIN"},
		{"preferred_username": "bo"},
		{"preferred_username": "Cy"},
	} {
		expect.Contains(t, m.refusal("eve", said), "another user")
	}
	expect.Equal(t, len(expect.Must(m.Access.Users())), 3)
	expect.Contains(t, m.auditLog(), "at the provider as eve SIGN_IN_FAILED")

	// The same subject at another issuer is another person.
	expect.Must(m.Access.Link(access.UserChange{Name: "bo"}, access.Account{Issuer: "https://old", Subject: "eve"}))
	expect.Equal(t, m.signIn("eve", nil).Name, "eve")
}

func TestOnlyThoseWhomTheSettingsAdmitSignIn(t *testing.T) {
	m := newTeam(t, func(o *oidc.Options) {
		o.CreateUsers, o.RequiredClaims = false, map[string]string{"hd": "example.com"}
	})
	inside := claims{"hd": "example.com"}
	expect.Contains(t, m.refusal("1", inside), "no user here")
	m.addLocal("ana", store.RoleReader)
	expect.Must(m.Link("ana", "1", 0))
	m.signIn("1", inside)
	expect.Contains(t, m.refusal("1", claims{"email": "ana@example.com", "email_verified": true}), `"hd"`)
	expect.Equal(t, m.works(m.stdio("ana")), false)
}

func TestEachSignInReplacesTheProvidersGroupsAndNoOthers(t *testing.T) {
	m := newTeam(t)
	ana := m.signIn("ana", claims{"groups": []string{"east", "finance"}})
	expect.Equal(t, m.groupsOf(ana), "east finance")
	east, _ := expect.Must(m.DB.Directory()).GroupNamed("east")
	byHand := store.Membership{UserID: ana.ID, GroupID: east.ID, Origin: store.AssignedLocally}
	expect.OK(t, m.DB.Update(func(tx *store.Tx) error { return store.Memberships.Put(tx, byHand.Key(), byHand) }))
	for _, c := range []struct {
		said claims
		want string
	}{
		{claims{"groups": "west"}, "east west"},
		{claims{"groups": []string{}, "userinfo": claims{"groups": []string{"west"}}}, "east"},
		{claims{"userinfo": claims{"groups": []string{"finance"}}}, "east finance"},
		{nil, "east"},
	} {
		expect.Equal(t, m.groupsOf(m.signIn("ana", c.said)), c.want)
	}
	expect.Contains(t, m.auditLog(), `user.claims ana: groups ["east" "finance"]`)
}

func TestGroupsThatCannotBeReadAreNeitherNoneNorTheOldOnes(t *testing.T) {
	m := newTeam(t)
	elsewhere := claims{"src1": claims{"endpoint": m.provider.URL + "/groups"}}
	for _, c := range []struct {
		said claims
		want string
	}{
		{claims{"_claim_names": claims{"groups": "src1"}, "_claim_sources": elsewhere}, "too long"},
		{claims{"hasgroups": true}, "too long"},
		{claims{"groups": []claims{{"name": "east"}}}, "neither a value nor a list"},
		{claims{"groups": []string{"two\nlines"}}, "group"},
	} {
		ana := m.signIn("ana", claims{"groups": []string{"east"}})
		_, err := m.try(oidc.ToSignIn, "ana", c.said)
		expect.Contains(t, err.Error(), c.want)
		expect.Equal(t, m.groupsOf(ana), "")
		expect.Equal(t, m.works(m.stdio("ana")), false)
	}
}

func TestAttributesComeFromClaimsWithEveryDigit(t *testing.T) {
	m := newTeam(t, func(o *oidc.Options) {
		o.GroupsClaim = "realm.roles"
		o.AttributeClaims = map[string]string{"Region": "https://example.com/office", "staff": "number"}
	})
	attributes := func(user store.User) map[string][]string {
		return access.IdentityOf(expect.Must(m.DB.Directory()), user).Attributes
	}
	ana := m.signIn("ana", claims{
		"https://example.com/office": []string{"West", "East"}, "number": int64(9007199254740993),
		"realm": claims{"roles": []string{"clerks"}},
	})
	expect.Equal(t, attributes(ana), map[string][]string{"region": {"East", "West"}, "staff": {"9007199254740993"}})
	expect.Equal(t, m.groupsOf(ana), "clerks")
	expect.Equal(t, attributes(m.signIn("ana", claims{"number": 7})), map[string][]string{"staff": {"7"}})
}

func TestGrantsAreSuspendedUntilTheNextSignIn(t *testing.T) {
	m := newTeam(t)
	m.Access.SetMaxGrantAge(24 * time.Hour)
	ana := m.signIn("ana", nil)
	issued := expect.Must(m.Access.CreateToken(access.TokenRequest{User: "ana"}))
	token, stdio := expect.Must(m.Access.Authenticate(issued.Token, engine.EndpointOntology)), m.stdio("ana")
	session := expect.Must(m.Access.OpenSession(ana, "here", 1000*time.Hour))
	working := func() []bool {
		_, signedIn, err := m.Access.SessionUser(session)
		expect.OK(t, err)
		listed := expect.Must(m.Access.Grants(access.GrantFilter{User: "ana"}))[0]
		return []bool{m.works(token), m.works(stdio), signedIn, listed.State != access.GrantSuspended}
	}
	m.wait(24*time.Hour - time.Second)
	expect.Equal(t, working(), []bool{true, true, true, true})
	m.wait(time.Second)
	expect.Equal(t, working(), []bool{false, false, false, false})
	expect.Equal(t, m.works(m.stdio("admin")), true)
	issued = expect.Must(m.Access.CreateToken(access.TokenRequest{User: "ana"}))
	expect.Equal(t, issued.Warnings[0].Code, "TOKEN_SUSPENDED")

	m.wait(500 * time.Hour)
	expect.OK(t, m.Access.Sweep())
	m.signIn("ana", nil)
	expect.Equal(t, working(), []bool{true, true, true, true})

	expect.Must(m.Access.DisableUser(access.UserChange{Name: "ana"}))
	expect.Refused(t, engine.CodeUnauthenticated, expect.Failure(m.try(oidc.ToSignIn, "ana", nil)))
	expect.Equal(t, working(), []bool{false, false, false, false})
}

func TestLinkingKeepsTheUserAndEndsWhatAnotherMayHold(t *testing.T) {
	m := newTeam(t)
	ana, stdio := m.addLocal("ana", store.RoleAuthor), m.stdio("ana")
	session := expect.Must(m.Access.OpenSession(ana, "here", time.Hour))
	expect.Must(m.Link("Ana", "1", 0))
	expect.Equal(t, m.works(stdio), false)
	expect.Equal(t, m.signIn("1", claims{"groups": "east"}).ID, ana.ID)
	expect.Equal(t, m.works(stdio), true)
	_, signedIn, _ := m.Access.SessionUser(session)
	expect.Equal(t, signedIn, false)
	expect.Refused(t, access.CodeSignInFailed, expect.Failure(m.Access.CheckSignIn("ana", password, "here")))

	// A password that is set later confirms decisions, and is no way around the provider.
	expect.Must(m.Access.SetPassword(access.UserChange{Name: "ana", Password: password}))
	expect.Must(m.Access.CheckPassword("ana", password, "here"))
	expect.Refused(t, engine.CodeUnauthenticated, expect.Failure(m.Access.CheckSignIn("ana", password, "here")))

	expect.Must(m.Link("ana", "2", 0))
	expect.Equal(t, m.groupsOf(ana), "")
	expect.Equal(t, m.signIn("2", nil).ID, ana.ID)
	expect.Equal(t, m.works(stdio), false)
	expect.Contains(t, m.refusal("1", claims{"preferred_username": "ana"}), "another user")
	expect.Contains(t, m.auditLog(), "0 grant.revoke stdio of ana: ")

	m.addLocal("bo", store.RoleReader)
	expect.Refused(t, access.CodeUserExists, expect.Failure(m.Link("bo", "2", 0)))
	expect.Equal(t, expect.Must(m.Access.Unlink(access.UserChange{Name: "ana"})), ana)
	expect.Equal(t, m.works(m.stdio("ana")), true)
}

func TestOneAdminStaysLocal(t *testing.T) {
	m := newTeam(t)
	m.addLocal("root", store.RoleAdmin)
	expect.Must(m.Link("root", "1", 0))
	refusal := expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(m.Link("admin", "2", 0)))
	expect.Contains(t, refusal.Message, "last admin")
	_, err := m.Access.RemoveUser(access.UserChange{Name: "admin"})
	expect.Refused(t, engine.CodeInvalidArgument, err)
	expect.Must(m.Access.RemoveUser(access.UserChange{Name: "root"}))
}

func TestAnOwnerLinksOnlyWhileSignedIn(t *testing.T) {
	m := newTeam(t)
	ana := m.addLocal("ana", store.RoleAuthor)
	m.browser.User = ana
	answer := m.provider.SignIn(m.begin(oidc.ToLink), "1", nil).Query()
	m.browser.User = store.User{}
	expect.Refused(t, access.CodeSignInFailed, expect.Failure(m.finish(answer)))

	m.browser.User = ana
	linked := expect.Must(m.try(oidc.ToLink, "1", claims{"groups": "east"}))
	expect.Equal(t, []string{linked.Name, linked.Subject, m.groupsOf(ana)}, []string{"ana", "1", "east"})
}
