package oidc_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/trust/audit"
	"github.com/otflash/flash/engine/trust/oidc"
	"github.com/otflash/flash/engine/trust/oidc/oidctest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

type claims = oidctest.Claims

// A team is a store, its provider and one browser, on a clock that the test moves.
type team struct {
	*oidc.Service
	t        *testing.T
	provider *oidctest.Provider
	browser  oidc.Browser
	now      time.Time
}

func newTeam(t *testing.T, changes ...func(*oidc.Options)) *team {
	t.Parallel()
	db := expect.Must(store.OpenScratch())
	m := &team{t: t, now: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)}
	m.browser = oidc.Browser{Secret: "cookie", Address: "here", Callback: "http://flash.test/back"}
	core := expect.Must(trust.NewCore(t.TempDir(), db, func() time.Time { return m.now }))
	t.Cleanup(func() { expect.OK(t, core.Audit.Flush()); expect.OK(t, db.Close()) })
	m.provider = oidctest.Start(t, core.Now)
	options := oidc.Options{
		Issuer: m.provider.URL, ClientID: oidctest.ClientID, ClientSecret: oidctest.Secret, NeedsSecret: true,
		GroupsClaim: "groups", CreateUsers: true, RequireAuthTime: true,
	}
	for _, change := range changes {
		change(&options)
	}
	m.Service = oidc.NewService(core, options)
	return m
}

func (m *team) wait(duration time.Duration) { m.now = m.now.Add(duration) }

func (m *team) begin(purpose oidc.Purpose) string {
	return expect.Must(m.Begin(m.t.Context(), m.browser, oidc.Errand{Purpose: purpose, Next: "/next", Form: "a=1"}))
}

func (m *team) finish(answer url.Values) (store.User, error) {
	_, user, err := m.Finish(m.t.Context(), m.browser, answer)
	return user, err
}

func (m *team) try(purpose oidc.Purpose, subject string, said claims) (store.User, error) {
	return m.finish(m.provider.SignIn(m.begin(purpose), subject, said).Query())
}

func (m *team) signIn(subject string, said claims) store.User {
	m.t.Helper()
	user, err := m.try(oidc.ToSignIn, subject, said)
	expect.OK(m.t, err)
	return user
}

// refusal returns the words with which a sign-in fails.
func (m *team) refusal(subject string, said claims) string {
	m.t.Helper()
	return expect.Refused(m.t, access.CodeSignInFailed, expect.Failure(m.try(oidc.ToSignIn, subject, said))).Message
}

func (m *team) groupsOf(user store.User) string {
	dir := expect.Must(m.DB.Directory())
	return strings.Join(engine.Map(dir.MembershipsOf(user.ID), func(member store.Membership) string {
		group, _ := dir.Group(member.GroupID)
		return group.Name
	}), " ")
}

// stdio returns a caller who does not work if the user is suspended, since they cannot connect.
func (m *team) stdio(name string) engine.Caller {
	caller, err := m.Access.Local(access.LocalClient{User: name, Name: "stdio", Endpoint: engine.EndpointOntology})
	if engine.HasCode(err, engine.CodeUnauthenticated) {
		return caller
	}
	return expect.Must(caller, err)
}

func (m *team) works(caller engine.Caller) bool {
	return expect.Failure(m.Access.Rights(caller)) == nil
}

func (m *team) auditLog() string {
	lines := expect.Must(m.Audit.Read(audit.Request{Limit: 100}))
	return strings.Join(engine.Map(lines, func(line audit.Line) string {
		return strings.TrimSpace(line.UserID.String() + " " + line.Action + " " + line.Subject + " " + line.ErrorCode)
	}), "\n")
}
