package web

import (
	"cmp"
	"net/http"
	"net/url"

	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/trust/oidc"
)

const providerPath = signInPath + "/oidc"

// CallbackPath is where the sign-in provider sends a browser back.
const CallbackPath = providerPath + "/callback"

var errNoProvider = &problem{class: errNoPage.class, Key: "problem.no_provider"}

func (s *Studio) providerHost() string {
	if s.OIDC == nil {
		return ""
	}
	issuer, _ := url.Parse(s.OIDC.Issuer()) // the settings have checked it
	return issuer.Host
}

func (s *Studio) browserOf(v *visit) oidc.Browser {
	return oidc.Browser{Secret: v.secret, Address: s.Site.Address(v.r), Callback: v.Origin + CallbackPath, User: v.User}
}

func (s *Studio) signInAtProvider(v *visit) error {
	if s.OIDC == nil {
		return errNoProvider
	}
	address, err := s.OIDC.Begin(v.r.Context(), s.browserOf(v), oidc.Errand{Purpose: oidc.ToSignIn, Next: v.next()})
	if err != nil {
		return v.refuseSignIn(v.next(), err)
	}
	return v.redirect(address)
}

// sendToProvider answers a form with a page that moves on to the provider, and returns errAtProvider.
// A redirect would not do, since the pages' policy keeps a form and its redirects on this site.
func (s *Studio) sendToProvider(v *visit, errand oidc.Errand) error {
	if s.OIDC == nil {
		return v.mistake(errNoProvider.Key)
	}
	errand.Back = withinSite(v.Address())
	address, err := s.OIDC.Begin(v.r.Context(), s.browserOf(v), errand)
	if err != nil {
		return err
	}
	v.w.Header().Set("Refresh", "0; url="+address)
	return cmp.Or(v.show(http.StatusOK, "provider", address), errAtProvider)
}

func (s *Studio) returnFromProvider(v *visit) error {
	if s.OIDC == nil {
		return errNoProvider
	}
	errand, user, err := s.OIDC.Finish(v.r.Context(), s.browserOf(v), v.r.URL.Query())
	if err != nil && v.SignedIn() {
		if next, wasOvertaken := s.OIDC.NextAfter(v.r.URL.Query().Get("state")); wasOvertaken {
			return v.redirect(next)
		}
	}
	switch {
	case err != nil && !v.SignedIn():
		return v.refuseSignIn(cmp.Or(errand.Next, "/"), err)
	case err != nil:
		p := v.problemOf(err)
		p.Key, p.Back = "problem.unchanged", errand.Back
		v.here = cmp.Or(errand.Back, "/")
		return p
	case errand.Purpose == oidc.ToProve:
		return s.postAgain(v, errand)
	}
	if err := s.openSession(v, user); err != nil {
		return err
	}
	return v.redirect(errand.Next)
}

func (s *Studio) linkOwnAccount(v *visit) error {
	return v.again(showAccount, s.sendToProvider(v, oidc.Errand{Purpose: oidc.ToLink, Next: "/account?done=linked"}))
}

func (s *Studio) linkUser(v *visit) error {
	user, err := s.userInPath(v)
	if err != nil {
		return err
	}
	if v.Value("do") == "unlink" {
		_, err = s.Access.Unlink(access.UserChange{Name: user.Name, By: v.User.ID})
	} else {
		_, err = s.OIDC.Link(user.Name, v.trimmed("subject"), v.User.ID)
	}
	if err != nil {
		return v.again(s.showUser, err)
	}
	return v.done(userPath(user.ID), "saved")
}
