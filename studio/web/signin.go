package web

import (
	"errors"
	"net/http"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// SetupPath sets the first admin password, given a token from access.Service.OfferSetup.
const SetupPath = "/setup"

const signInPath = "/signin"

type signInForm struct {
	Name, Next, Mistake string
	Refusal             *engine.Error
}

func showSignIn(v *visit) error {
	if v.SignedIn() {
		return v.redirect(v.next())
	}
	return v.show(http.StatusOK, "signin", signInForm{Next: v.next()})
}

func (s *Studio) signIn(v *visit) error {
	form := signInForm{Name: v.r.PostFormValue("username"), Next: v.next()}
	user, err := s.Access.CheckSignIn(form.Name, v.r.PostFormValue("password"), s.Site.Address(v.r))
	switch {
	case engine.HasCode(err, access.CodeSignInFailed):
		form.Mistake = "signin.wrong"
		return v.show(engine.Unauthenticated.HTTPStatus(), "signin", form)
	case engine.HasCode(err, access.CodeRateLimited):
		form.Mistake = "signin.throttled"
		v.w.Header().Set("Retry-After", "60")
		return v.show(engine.TooFrequent.HTTPStatus(), "signin", form)
	case engine.HasCode(err, engine.CodeUnauthenticated):
		return v.refuseSignIn(form.Next, err)
	case err != nil:
		return err
	}
	if err := s.openSession(v, user); err != nil {
		return err
	}
	return v.redirect(v.next())
}

var errOutOfDate = errors.New("the form does not carry the token of the browser's cookie")

// outOfDate answers a form with the wrong token, as one has after a sign-in in another tab. It changes nothing,
// and keeps the way to the page that the visitor was bound for.
func (v *visit) outOfDate() error {
	refusal := &problem{class: engine.Forbidden, Key: "problem.forged"}
	if v.script || !v.isFromHere() {
		return refusal
	}
	if v.r.URL.Path != signInPath {
		if page := v.Address(); page != "" {
			refusal.Back = withinSite(page)
		}
		return refusal
	}
	form := signInForm{Name: v.r.PostFormValue("username"), Next: v.next(), Mistake: "signin.out_of_date"}
	if v.SignedIn() && strings.EqualFold(strings.TrimSpace(form.Name), v.User.Name) {
		return v.redirect(form.Next)
	}
	return v.show(refusal.class.HTTPStatus(), "signin", form)
}

// refuseSignIn shows the sign-in page again, with why it failed.
func (v *visit) refuseSignIn(next string, refusal error) error {
	form := signInForm{Next: next, Refusal: v.Worded(refusal)}
	v.here = signInFor(next)
	return v.show(form.Refusal.Class().HTTPStatus(), "signin", form)
}

// openSession signs the browser in under a new secret, so that one planted before is worth nothing.
func (s *Studio) openSession(v *visit, user store.User) error {
	secret, err := s.Access.OpenSession(user, s.Site.Address(v.r), s.SessionLifetime)
	if err == nil {
		v.useSecret(secret)
	}
	return err
}

func (s *Studio) signOut(v *visit) error {
	if err := s.Access.CloseSession(v.secret); err != nil {
		return err
	}
	v.useSecret(engine.NewID("visitor"))
	return v.redirect(v.next())
}

type session struct {
	User string `json:"user"`
	CSRF string `json:"csrf"`
}

// tellSession lets a page that was opened under an earlier sign-in send its forms.
func tellSession(v *visit) error { return v.reply(session{v.User.ID.String(), v.CSRF()}, nil) }

type setupForm struct {
	Name, Token, Mistake string
	Min, Max             int
}

func (s *Studio) showSetup(v *visit) error { return s.showSetupForm(v, "") }

func (s *Studio) showSetupForm(v *visit, mistake string) error {
	token := v.r.FormValue("token")
	admin, err := s.Access.SetupUser(token)
	if engine.HasCode(err, engine.CodeUnauthenticated) {
		return &problem{class: engine.Forbidden, Key: "setup.spent"}
	} else if err != nil {
		return err
	}
	status := http.StatusOK
	if mistake != "" {
		status = engine.Invalid.HTTPStatus()
	}
	return v.show(status, "setup", setupForm{admin.Name, token, mistake, access.MinPassword, access.MaxPassword})
}

func (s *Studio) finishSetup(v *visit) error {
	password := v.r.PostFormValue("password")
	if password != v.r.PostFormValue("again") {
		return s.showSetupForm(v, "setup.differ")
	}
	admin, err := s.Access.FinishSetup(v.r.FormValue("token"), password)
	if engine.HasCode(err, engine.CodeInvalidArgument) || engine.HasCode(err, engine.CodeUnauthenticated) {
		return s.showSetupForm(v, "setup.length")
	} else if err != nil {
		return err
	}
	if err := s.openSession(v, admin); err != nil {
		return err
	}
	if err := s.Establish(v.r.Context()); err != nil {
		return err
	}
	return v.redirect(v.next())
}

func showAccount(v *visit) error { return v.page("account", nil) }

func (s *Studio) changePassword(v *visit) error {
	if v.Value("password") != v.Value("again") {
		return v.again(showAccount, v.mistake("setup.differ"))
	}
	change := access.UserChange{Name: v.User.Name, Password: v.Value("password"), By: v.User.ID}
	if _, err := s.Access.SetPassword(change); err != nil {
		return v.again(showAccount, err)
	}
	if err := s.openSession(v, v.User); err != nil {
		return err
	}
	return v.done("/account", "saved")
}
