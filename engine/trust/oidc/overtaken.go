package oidc

// NextAfter returns the page that an unfinished sign-in was to lead to. A sign-in in another tab changes the browser's
// secret, so that Finish no longer finds the attempt; but the person is signed in, and only needs to go on.
func (s *Service) NextAfter(state string) (next string, found bool) {
	hashLength := len(attemptKey(Browser{}, ""))
	for _, key := range s.attempts.Keys() {
		if key[hashLength:] == state {
			begun, isOpen := s.attempts.Peek(key)
			return begun.Next, isOpen && begun.Purpose == ToSignIn
		}
	}
	return "", false
}
