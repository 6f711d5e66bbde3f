package access_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

const password = "correct horse é"

func openWithPassword(t *testing.T) *enginetest.Workspace {
	t.Parallel()
	w := enginetest.Open(t)
	expect.Must(w.Access.SetPassword(access.UserChange{Name: "admin", Password: password}))
	return w
}

func guessWrong(w *enginetest.Workspace, times int, from string) {
	w.T.Helper()
	for range times {
		expect.Refused(w.T, access.CodeSignInFailed, expect.Failure(w.Access.CheckPassword("admin", "wrong", from)))
	}
}

func isSignedIn(w *enginetest.Workspace, secret string) bool {
	_, signedIn, err := w.Access.SessionUser(secret)
	expect.OK(w.T, err)
	return signedIn
}

func TestAPasswordMatchesHoweverItsAccentsAreComposed(t *testing.T) {
	w := openWithPassword(t)
	expect.Equal(t, expect.Must(w.Access.CheckPassword(" Admin ", "correct horse e\u0301", "here")).Name, "admin")
}

func TestAnUnknownNameIsAnsweredAsAWrongPassword(t *testing.T) {
	w := openWithPassword(t)
	wrong := expect.Refused(t, access.CodeSignInFailed, expect.Failure(w.Access.CheckPassword("admin", "x", "here")))
	unknown := expect.Refused(t, access.CodeSignInFailed, expect.Failure(w.Access.CheckPassword("bo", "x", "here")))
	expect.Equal(t, unknown.Message, wrong.Message)
}

func TestFiveWrongPasswordsStopOneAddressForAMinute(t *testing.T) {
	w := openWithPassword(t)
	guessWrong(w, 5, "far")
	w.Clock.Advance(58 * time.Second)
	expect.Refused(t, access.CodeRateLimited, expect.Failure(w.Access.CheckPassword("ADMIN", password, "far")))
	expect.Must(w.Access.CheckPassword("admin", password, "near"))
	w.Clock.Advance(3 * time.Second)
	expect.Must(w.Access.CheckPassword("admin", password, "far"))
	guessWrong(w, 2, "far") // signing in has cleared the count
}

func TestThirtyWrongPasswordsStopEveryAddress(t *testing.T) {
	w := openWithPassword(t)
	for address := range 6 {
		guessWrong(w, 5, strconv.Itoa(address))
	}
	expect.Refused(t, access.CodeRateLimited, expect.Failure(w.Access.CheckPassword("admin", password, "new")))
	w.Clock.Advance(11 * time.Second)
	expect.Must(w.Access.CheckPassword("admin", password, "new"))
}

func TestASessionEnds(t *testing.T) {
	for name, end := range map[string]func(w *enginetest.Workspace, secret string){
		"with its lifetime": func(w *enginetest.Workspace, _ string) { w.Clock.Advance(time.Second) },
		"on signing out": func(w *enginetest.Workspace, secret string) {
			expect.OK(w.T, w.Access.CloseSession(secret))
		},
		"with a new password": func(w *enginetest.Workspace, _ string) {
			expect.Must(w.Access.SetPassword(access.UserChange{Name: "admin", Password: "another one"}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := enginetest.Open(t)
			secret := expect.Must(w.Access.OpenSession(w.User("admin"), "here", time.Hour))
			w.Clock.Advance(time.Hour - time.Second)
			expect.OK(t, w.Access.Sweep())
			expect.Equal(t, isSignedIn(w, secret), true)
			end(w, secret)
			expect.Equal(t, isSignedIn(w, secret), false)
		})
	}
}

func TestASetupLinkLastsADay(t *testing.T) {
	w := enginetest.Open(t)
	secret := expect.Must(w.Access.OfferSetup())
	w.Clock.Advance(day - time.Second)
	expect.Equal(t, expect.Must(w.Access.SetupUser(secret)).Name, "admin")
	w.Clock.Advance(time.Second)
	expect.Refused(t, engine.CodeUnauthenticated, expect.Failure(w.Access.FinishSetup(secret, password)))
}

func TestASetupLinkWorksOnce(t *testing.T) {
	w := enginetest.Open(t)
	secret := expect.Must(w.Access.OfferSetup())
	expect.Refused(t, engine.CodeUnauthenticated, expect.Failure(w.Access.FinishSetup("setup_other", password)))
	expect.Must(w.Access.FinishSetup(secret, password))
	expect.Refused(t, engine.CodeUnauthenticated, expect.Failure(w.Access.FinishSetup(secret, "another one")))
	expect.Must(w.Access.CheckPassword("admin", password, "here"))
	expect.Equal(t, expect.Must(w.Access.OfferSetup()), "")
}

func TestALimiterSaysHowLongToWait(t *testing.T) {
	clock := enginetest.NewClock()
	limiter := access.NewLimiter(2, 16*time.Second, clock.Now)
	expect.Equal(t, []int{limiter.Take("a"), limiter.Take("a"), limiter.Take("b")}, []int{0, 0, 0})
	clock.Advance(500 * time.Millisecond)
	expect.Equal(t, limiter.Take("a"), 8) // 7.5 seconds, rounded up
	clock.Advance(8 * time.Second)
	expect.Equal(t, limiter.Take("a"), 0)
}
