package web

import (
	"cmp"
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

const (
	sessionCookie = "flash-session"
	// csrfHeader carries what a form carries in its csrf field, in the requests of scripts.
	csrfHeader = "Flash-CSRF"
)

// A visit is one request for a page, with who makes it. Templates see its exported parts.
type visit struct {
	// User is zero until the visitor signs in.
	User     store.User
	Language string
	// Origin is the server's own.
	Origin string
	// Provider is the host of the sign-in provider, if there is one.
	Provider string
	// HasPassword is set only for a user of the provider.
	HasPassword bool
	// Theme is light or dark, or empty to follow the system.
	Theme string
	// Frame is the navigation around a page. It is nil on a page that stands alone.
	Frame *frame
	// Failure is why the form that this page shows again was refused.
	Failure *engine.Error
	// Opened lists the linked tables whose rows the change before this page has opened.
	Opened []access.Opening

	caller engine.Caller
	// neverPublishes is the workspace's Features.NeverPublishes.
	neverPublishes bool
	// view is that of the ontology in the path, if there is one.
	view *access.View
	// here overrides Here, and address Address.
	here, address string
	// script marks a request whose answer is JSON, and embeddable a site whose cookie must reach frames on other sites.
	script, embeddable bool
	now                engine.Clock

	w http.ResponseWriter
	r *http.Request
	// secret is the cookie's. Before sign-in it names no session, and serves only to bind forms to the browser.
	secret string
}

func (s *Studio) newVisit(w http.ResponseWriter, r *http.Request) (v *visit, err error) {
	v = &visit{w: w, r: r, Origin: s.Site.URL(r), embeddable: len(s.FrameAncestors) > 0, now: s.Now}
	v.Theme = themeOf(v.cookie(themeCookie))
	v.Language = languageOf(v.cookie(languageCookie), r.Header.Get("Accept-Language"))
	v.Provider = s.providerHost()
	v.secret = v.cookie(sessionCookie)
	if v.secret == "" {
		v.useSecret(engine.NewID("visitor"))
		return v, nil
	}
	v.User, _, err = s.Access.SessionUser(v.secret)
	if err == nil && v.User.Issuer != "" {
		v.HasPassword, err = s.Access.HasPassword(v.User)
	}
	return v, err
}

// SignedIn reports whether the visit has a User.
func (v *visit) SignedIn() bool { return v.User.ID != 0 }

// CSRF is the value that a form must carry. It follows from the cookie, which other sites cannot read.
func (v *visit) CSRF() string { return engine.SHA256([]byte("csrf " + v.secret)) }

// Here is the page's own path and query.
func (v *visit) Here() string { return cmp.Or(v.here, v.r.URL.RequestURI()) }

// Path is Here without the query.
func (v *visit) Path() string { return v.r.URL.EscapedPath() }

// Revisitable reports whether a link to Here shows this page again.
func (v *visit) Revisitable() bool { return v.r.Method == http.MethodGet }

// Address is where the browser's history should file the answer to a form: by default, under the form's page.
func (v *visit) Address() string {
	if v.Revisitable() || v.address != "" {
		return v.address
	}
	from, err := url.Parse(v.r.Referer())
	if err != nil || from.Host == "" {
		return ""
	}
	query := from.Query()
	query.Del("done")
	return (&url.URL{Path: from.Path, RawQuery: query.Encode()}).String()
}

// isFromHere takes the browser's word, which counts since a page on another port of this host can set our cookie.
func (v *visit) isFromHere() bool {
	site := v.r.Header.Get("Sec-Fetch-Site")
	return site == "" || site == "same-origin"
}

func (v *visit) isOwnForm() bool {
	sent := v.r.Header.Get(csrfHeader)
	if !v.script {
		sent = v.r.PostFormValue("csrf")
	}
	return v.isFromHere() && subtle.ConstantTimeCompare([]byte(sent), []byte(v.CSRF())) == 1
}

func (v *visit) useSecret(secret string) {
	v.secret = secret
	v.setCookie(sessionCookie, secret, 0)
}

func (v *visit) isSecure() bool { return strings.HasPrefix(v.Origin, "https://") }

// cookieName adds the prefix with which a browser keeps other hosts and plain HTTP from setting the cookie.
func (v *visit) cookieName(name string) string {
	if v.isSecure() {
		return "__Host-" + name
	}
	return name
}

func (v *visit) cookie(name string) string {
	cookie, err := v.r.Cookie(v.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setCookie is Lax and not Strict, as a client's link to the consent page must find the user signed in.
// A frame on another site needs None, which browsers take only over HTTPS.
func (v *visit) setCookie(name, value string, maxAge int) {
	sameSite := http.SameSiteLaxMode
	if v.embeddable && v.isSecure() {
		sameSite = http.SameSiteNoneMode
	}
	http.SetCookie(v.w, &http.Cookie{
		Name:     v.cookieName(name),
		Value:    value,
		Path:     "/",
		MaxAge:   maxAge,
		HttpOnly: true,
		Secure:   v.isSecure(),
		SameSite: sameSite,
	})
}

func (v *visit) redirect(location string) error {
	v.w.Header().Set("Location", location)
	v.w.WriteHeader(http.StatusSeeOther)
	return nil
}

func signInFor(next string) string { return signInPath + "?next=" + url.QueryEscape(next) }

// next is the page to go on to, which is never on another site.
func (v *visit) next() string { return withinSite(v.r.FormValue("next")) }

// withinSite returns a path as it is, and the start page for anything that might lead to another site.
func withinSite(next string) string {
	// Browsers read a backslash as a slash, and skip tabs and line breaks.
	isTricky := func(r rune) bool { return r <= ' ' || r == '\\' }
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.ContainsFunc(next, isTricky) {
		return "/"
	}
	return next
}
