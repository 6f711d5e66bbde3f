package web

import (
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
)

// A takeAwayPage asks before a change to a whole ontology takes a holder's other rules there with it.
type takeAwayPage struct {
	access.Permission
	Swept []access.Permission
}

// Digest stands for the rules that were shown, so that a confirmation is good for those alone.
func (p takeAwayPage) Digest() string {
	return engine.SHA256([]byte(strings.Join(engine.Map(p.Swept, access.Permission.String), "\n")))
}

// takingAway returns the question to ask before p is taken from a holder who has held, or nil if none is due.
func (v *visit) takingAway(p access.Permission, held []access.Permission) *takeAwayPage {
	question := &takeAwayPage{p, p.Sweeps(held)}
	if len(question.Swept) == 0 || v.Value("confirmed") == question.Digest() {
		return nil
	}
	return question
}
