package studio

import (
	"net/http"

	"github.com/otflash/flash/engine"
)

func (s *Studio) home(v *visit) error {
	grants, err := s.Access.Grants(engine.GrantFilter{User: v.User.Name})
	if err != nil {
		return err
	}
	return v.show(http.StatusOK, "home", grants)
}

func (s *Studio) revokeGrant(v *visit) error {
	if _, err := s.Access.Revoke(v.r.PathValue("id"), v.User.ID); err != nil {
		return err
	}
	return v.redirect("/")
}
