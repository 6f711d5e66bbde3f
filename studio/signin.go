package studio

import (
	"net/http"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// SetupPath sets the first admin password, given a token from engine.Access.OfferSetup.
const SetupPath = "/setup"

const signInPath = "/signin"

type signInForm struct{ Name, Next, Mistake string }

func showSignIn(v *visit) error {
	if v.SignedIn() {
		return v.redirect(v.next())
	}
	return v.show(http.StatusOK, "signin", signInForm{Next: v.next()})
}

func (s *Studio) signIn(v *visit) error {
	form := signInForm{Name: v.r.PostFormValue("username"), Next: v.next()}
	user, err := s.Access.CheckPassword(form.Name, v.r.PostFormValue("password"), s.Site.Address(v.r))
	switch {
	case engine.HasCode(err, engine.CodeSignInFailed):
		form.Mistake = "signin.wrong"
		return v.show(http.StatusUnauthorized, "signin", form)
	case engine.HasCode(err, engine.CodeRateLimited):
		form.Mistake = "signin.throttled"
		v.w.Header().Set("Retry-After", "60")
		return v.show(http.StatusTooManyRequests, "signin", form)
	case err != nil:
		return err
	}
	return s.enter(v, user)
}

// enter signs the browser in under a new secret, so that one planted before is worth nothing.
func (s *Studio) enter(v *visit, user store.User) error {
	secret, err := s.Access.OpenSession(user, s.Site.Address(v.r), s.SessionLifetime)
	if err != nil {
		return err
	}
	v.useSecret(secret)
	return v.redirect(v.next())
}

func (s *Studio) signOut(v *visit) error {
	if err := s.Access.CloseSession(v.secret); err != nil {
		return err
	}
	v.useSecret(engine.NewID("visitor"))
	return v.redirect(v.next())
}

type setupForm struct {
	Name, Token, Mistake string
	Min, Max             int
}

func (s *Studio) showSetup(v *visit) error { return s.showSetupForm(v, http.StatusOK, "") }

func (s *Studio) showSetupForm(v *visit, status int, mistake string) error {
	token := v.r.FormValue("token")
	admin, err := s.Access.SetupUser(token)
	if engine.HasCode(err, engine.CodeUnauthenticated) {
		return &problem{status: http.StatusForbidden, Phrase: "setup.spent"}
	} else if err != nil {
		return err
	}
	return v.show(status, "setup", setupForm{admin.Name, token, mistake, engine.MinPassword, engine.MaxPassword})
}

func (s *Studio) finishSetup(v *visit) error {
	password := v.r.PostFormValue("password")
	if password != v.r.PostFormValue("again") {
		return s.showSetupForm(v, http.StatusBadRequest, "setup.differ")
	}
	admin, err := s.Access.FinishSetup(v.r.FormValue("token"), password)
	if engine.HasCode(err, engine.CodeInvalidArgument) || engine.HasCode(err, engine.CodeUnauthenticated) {
		return s.showSetupForm(v, http.StatusBadRequest, "setup.length")
	} else if err != nil {
		return err
	}
	return s.enter(v, admin)
}
