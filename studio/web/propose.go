package web

import (
	"context"
	"net/url"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/agent"
	"github.com/otflash/flash/engine/change/authoring"
)

type proposePage struct {
	authoring.Guide
	LLM, Host, Request, Consent string
}

// propose shows the text that a language model would be sent, and sends it once the person has agreed to just
// that text.
func (s *Studio) propose(v *visit) error {
	if s.Agent == nil {
		return errSwitchedOff
	}
	guide, err := s.Authoring.Guide(v.caller, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	if v.Value("consent") != "" {
		_, err = s.Authoring.Propose(v.r.Context(), v.caller, guide.DraftID, v.text("goals"), v.Value("consent"),
			s.askLLM)
		if err == nil {
			return v.redirect(draftPath(guide.DraftID) + "?validate&done=proposal")
		}
		v.Failure = v.Worded(err)
	}
	endpoint, err := url.Parse(s.Agent.Client.BaseURL)
	if err != nil {
		return err
	}
	request := guide.Request(v.text("goals"))
	return v.page("propose", proposePage{
		guide, s.Agent.Client.Model, endpoint.Host, request, engine.SHA256([]byte(request)),
	})
}

func (s *Studio) askLLM(ctx context.Context, request string) (string, error) {
	reply, err := s.Agent.Client.Complete(ctx, []agent.Message{{Role: "user", Content: request}}, nil)
	return reply.Content, err
}
