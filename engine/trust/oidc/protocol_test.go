package oidc_test

import (
	"crypto/ed25519"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/trust/oidc"
	"github.com/otflash/flash/engine/trust/oidc/oidctest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func TestATokenThatIsNotForThisSignInIsRefused(t *testing.T) {
	m := newTeam(t)
	for _, c := range []struct {
		said claims
		want string
	}{
		{claims{"iss": "https://other.example.com"}, "different provider"},
		{claims{"aud": "another-app"}, "audience"},
		{claims{"aud": []string{"flash", "another-app"}}, "another client"},
		{claims{"azp": "another-app"}, "another client"},
		{claims{"azp": []string{"flash"}}, "another client"},
		{claims{"nonce": "other"}, "nonce"},
		{claims{"nonce": nil}, "nonce"},
		{claims{"sub": ""}, "no subject"},
		{claims{"exp": m.now.Unix() - 1}, "expired"},
		{claims{"userinfo": claims{"sub": "bo"}}, "someone else"},
	} {
		expect.Contains(t, m.refusal("ana", c.said), c.want)
	}
	genuine := m.provider.Key
	m.provider.Key = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	expect.Contains(t, m.refusal("ana", nil), "signature")
	expect.Equal(t, len(expect.Must(m.Access.Users())), 1)
	expect.Equal(t, strings.Count(m.auditLog(), "SIGN_IN_FAILED"), 11)

	m.provider.Key = genuine
	m.signIn("ana", claims{"aud": []string{"flash", "another-app"}, "azp": "flash"})
}

func TestAnAnswerCountsOnceInItsOwnBrowserAndInTime(t *testing.T) {
	m := newTeam(t)
	answer := func() url.Values { return m.provider.SignIn(m.begin(oidc.ToSignIn), "ana", nil).Query() }
	refuses := func(answer url.Values, words string) {
		t.Helper()
		expect.Contains(t, expect.Refused(t, access.CodeSignInFailed, expect.Failure(m.finish(answer))).Message, words)
	}
	changed := func(name, value string) url.Values {
		values := answer()
		values.Set(name, value)
		return values
	}
	refuses(changed("state", "guessed"), "another browser")
	refuses(changed("state", ""), "another browser")
	refuses(changed("iss", "https://other.example.com"), "another issuer")
	refuses(changed("code", answer().Get("code")), "invalid_grant")
	refuses(changed("error", "access_denied"), "access_denied")
	refuses(changed("error", "Call this number"), "(unknown)")

	good := answer()
	m.browser.Secret = "another cookie"
	refuses(good, "another browser")
	m.browser.Secret = "cookie"
	expect.Must(m.finish(good))
	refuses(good, "used already")

	late := answer()
	m.wait(10*time.Minute + time.Second)
	refuses(late, "too old")
}

func TestAProviderThatWasDownIsTriedAgain(t *testing.T) {
	m := newTeam(t)
	m.provider.Down.Store(true)
	_, err := m.Begin(t.Context(), m.browser, oidc.Errand{})
	expect.Refused(t, oidc.CodeUnavailable, err)
	m.provider.Down.Store(false)
	ana := m.signIn("ana", claims{"groups": []string{"east"}})

	// An outage is no reason to take anything away.
	_, err = m.try(oidc.ToSignIn, "ana", claims{"userinfo": claims{"error": "down"}})
	expect.Refused(t, oidc.CodeUnavailable, err)
	expect.Equal(t, m.groupsOf(ana), "east")
	expect.Equal(t, m.works(m.stdio("ana")), true)
}

func TestAProviderMustCallItselfTheIssuer(t *testing.T) {
	m := newTeam(t, func(o *oidc.Options) { o.Issuer += "/" })
	_, err := m.Begin(t.Context(), m.browser, oidc.Errand{})
	expect.Contains(t, expect.Refused(t, oidc.CodeUnavailable, err).Message, "calls itself")
}

func TestASecretThatTheProviderQuotesIsNotRepeated(t *testing.T) {
	const wrong = "not-" + oidctest.Secret
	m := newTeam(t, func(o *oidc.Options) { o.ClientSecret = wrong })
	_, refusal := m.try(oidc.ToSignIn, "ana", nil)
	m.provider.Down.Store(true)
	_, outage := m.try(oidc.ToSignIn, "ana", nil)
	told := fmt.Sprintf("%+v %#v %+v %#v %s", refusal, refusal, outage, outage, m.auditLog())
	expect.Contains(t, told, "invalid_client", "PROVIDER_UNAVAILABLE")
	expect.Equal(t, strings.Contains(told, oidctest.Secret), false)
}

func TestAProofIsANewSignInOfTheSamePerson(t *testing.T) {
	m := newTeam(t)
	m.browser.User = m.signIn("ana", nil)
	m.wait(time.Hour)
	expect.Contains(t, m.begin(oidc.ToProve), "max_age=0", "prompt=login")
	now := m.now.Unix()
	for _, c := range []struct {
		subject string
		said    claims
		want    string
	}{
		{"bo", claims{"preferred_username": "ana"}, "someone other than ana"},
		{"ana", claims{"auth_time": nil}, "did not say when"},
		{"ana", claims{"auth_time": nil, "userinfo": claims{"auth_time": now}}, "did not say when"},
		{"ana", claims{"auth_time": now - 3600}, "earlier sign-in"},
		{"ana", claims{"auth_time": now - 5}, "earlier sign-in"},
		{"ana", claims{"auth_time": now - 200, "iat": now - 300}, "earlier sign-in"},
		{"ana", claims{"auth_time": now + 3600}, "earlier sign-in"},
	} {
		_, err := m.try(oidc.ToProve, c.subject, c.said)
		expect.Contains(t, expect.Refused(t, oidc.CodeProofFailed, err).Message, c.want)
	}
	expect.Equal(t, len(expect.Must(m.Access.Users())), 2)

	// This person takes two minutes, at a provider whose clock is half a minute behind.
	page := m.begin(oidc.ToProve)
	m.wait(2 * time.Minute)
	answer := m.provider.SignIn(page, "ana", claims{"auth_time": now - 20, "iat": now + 90}).Query()
	errand, user, err := m.Finish(t.Context(), m.browser, answer)
	expect.OK(t, err)
	expect.Equal(t, []string{user.Name, errand.Next, errand.Form}, []string{"ana", "/next", "a=1"})
	expect.Contains(t, m.auditLog(), "user.prove here, at the provider as ana, for /next")
}

func TestTheWeakerSettingStillNeedsTheSamePerson(t *testing.T) {
	m := newTeam(t, func(o *oidc.Options) { o.RequireAuthTime = false })
	m.browser.User = m.signIn("ana", nil)
	expect.Must(m.try(oidc.ToProve, "ana", claims{"auth_time": nil}))
	expect.Refused(t, oidc.CodeProofFailed, expect.Failure(m.try(oidc.ToProve, "bo", nil)))
}
