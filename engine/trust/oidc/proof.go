package oidc

import (
	"time"

	"github.com/otflash/flash/engine/message"
)

// clockSkew is how far the provider's clock may be from ours.
const clockSkew = time.Minute

// checkProof requires that the same person has signed in since the attempt began. Asking for that is not enough,
// since anyone can take max_age out of the URL, and iat dates only the token.
func (s *Service) checkProof(begun attempt, person person) error {
	if person.Issuer != begun.user.Issuer || person.Subject != begun.user.Subject {
		return message.Error(CodeProofFailed, "signin/another_person", begun.user.Name)
	}
	if !s.options.RequireAuthTime {
		return nil
	}
	if person.signedInAt.IsZero() {
		return message.Error(CodeProofFailed, "signin/no_auth_time")
	}
	// On the provider's own clock no skew needs allowing for, only its whole seconds. That refuses the sign-in
	// of a moment ago, such as the one for a client's consent. Our clock is for providers that backdate iat.
	now := s.Now()
	isOldThere := person.issuedAt.Sub(person.signedInAt) > now.Sub(begun.begunAt)+time.Second
	isOldHere := person.signedInAt.Before(begun.begunAt.Add(-clockSkew))
	if isOldThere || isOldHere || person.signedInAt.After(now.Add(clockSkew)) {
		return message.Error(CodeProofFailed, "signin/stale_auth_time")
	}
	return nil
}
