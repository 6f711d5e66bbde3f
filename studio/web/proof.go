package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/trust/oidc"
)

// errAtProvider stops a change whose sender has been sent to the provider. The visit has had its answer.
var errAtProvider = errors.New("the visitor has gone to the provider")

// provenUser is the context key of the user whom the provider has just vouched for, for this one request.
type provenUser struct{}

// vouch requires a fresh proof of who sends a form. A browser sends its cookie to every port of a host,
// where an agent may listen for its OAuth callback, so the cookie alone must not be enough to approve.
//
// The proof is the password, or a new sign-in at the provider. Then the form is held meanwhile, and is posted
// again afterwards: so call vouch before changing anything.
func (s *Studio) vouch(v *visit) error {
	if v.r.Context().Value(provenUser{}) == v.User.ID {
		return nil
	}
	password := v.r.PostFormValue("vouch")
	if v.User.Issuer != "" && password == "" {
		return s.sendToProvider(v, oidc.Errand{Purpose: oidc.ToProve, Next: v.Here(), Form: v.r.PostForm.Encode()})
	}
	_, err := s.Access.CheckPassword(v.User.Name, password, s.Site.Address(v.r))
	if engine.HasCode(err, access.CodeSignInFailed) {
		return v.mistake("vouch.wrong")
	}
	return err
}

// vouched runs a change only after vouch, and else shows its form again.
func (s *Studio) vouched(change, form page) page {
	return func(v *visit) error {
		if err := s.vouch(v); err != nil {
			return v.again(form, err)
		}
		return change(v)
	}
}

// postAgain sends the form that a proof was asked for, through all the checks of its route.
func (s *Studio) postAgain(v *visit, errand oidc.Errand) error {
	ctx := context.WithValue(v.r.Context(), provenUser{}, v.User.ID)
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, errand.Next, strings.NewReader(errand.Form))
	if err != nil {
		return fmt.Errorf("post a held form: %w", err)
	}
	post.Host, post.RemoteAddr, post.TLS, post.Header = v.r.Host, v.r.RemoteAddr, v.r.TLS, v.r.Header.Clone()
	post.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	post.Header.Set("Referer", v.Origin+errand.Back)
	post.Header.Del("Sec-Fetch-Site") // that of the form itself was checked when it was held
	s.pages.ServeHTTP(v.w, post)
	return nil
}
