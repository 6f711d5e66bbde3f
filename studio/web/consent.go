package web

import (
	"errors"
	"net/http"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/mcp/oauth"
	"github.com/otflash/flash/store"
)

// A choice is a checkbox.
type choice struct {
	Value, Label, Note string
	Ticked             bool
}

type consentForm struct {
	Client, Publisher, Destination, Mistake string
	Local                                   bool
	Ontologies, Systems, Asked, Optional    []choice
}

// Possible reports whether the user has anything to delegate.
func (f consentForm) Possible() bool { return len(f.Ontologies)+len(f.Systems) > 0 }

// authorize shows the consent form and takes its answer. The request stays in the URL, and is checked both times.
func (s *Studio) authorize(v *visit) error {
	request, err := s.OAuth.Read(v.r)
	if refusal, refused := errors.AsType[*oauth.Error](err); refused {
		return refuseClient(v, request, refusal)
	}
	switch {
	case err != nil:
		return err
	case !v.SignedIn():
		return v.redirect(signInFor(v.Here()))
	case v.r.Method != http.MethodPost:
		return s.showConsent(v, request, access.Consent{Scopes: request.Scopes}, "")
	case v.r.PostFormValue("decision") != "allow":
		return v.redirect(request.Deny())
	}
	consent := access.Consent{
		SystemIDs:   v.r.PostForm["system"],
		Scopes:      engine.Map(v.r.PostForm["scope"], func(name string) engine.Scope { return engine.Scope(name) }),
		OntologyIDs: engine.Map(v.r.PostForm["ontology"], idOf),
	}
	callback, err := s.OAuth.Approve(request, v.User, consent)
	isBadChoice := engine.HasCode(err, engine.CodeInvalidArgument) ||
		engine.HasCode(err, engine.CodeOntologyNotFound) ||
		engine.HasCode(err, access.CodeSystemNotFound)
	if isBadChoice {
		return s.showConsent(v, request, consent, "consent.choose")
	} else if err != nil {
		return err
	}
	return v.redirect(callback)
}

// refuseClient never sends a stranger to a web site unasked: anyone can register one as a callback.
func refuseClient(v *visit, request oauth.Request, refusal *oauth.Error) error {
	// OAuth gives these words to the client's developer, and allows only ASCII in them.
	detail := refusal.Description + " (" + refusal.Code + ")"
	p := &problem{class: engine.Invalid, Key: "consent.invalid", Detail: detail, Return: refusal.Callback}
	if refusal.Callback == "" {
		return p
	}
	var local bool
	p.Destination, local = request.Destination()
	if local || v.SignedIn() {
		return v.redirect(refusal.Callback)
	}
	return p
}

func (s *Studio) showConsent(v *visit, request oauth.Request, ticked access.Consent, mistake string) error {
	ontologies, err := s.Access.Delegable(v.User, request.Endpoint)
	if err != nil {
		return err
	}
	systems, err := s.Access.DelegableSystems(v.User, request.Endpoint)
	if err != nil {
		return err
	}
	form := consentForm{Client: request.Client.Name, Publisher: request.Publisher(), Mistake: mistake}
	form.Destination, form.Local = request.Destination()
	form.Ontologies = engine.Map(ontologies, func(o store.Ontology) choice {
		isTicked := len(ontologies) == 1 || slices.Contains(ticked.OntologyIDs, o.ID)
		return choice{Value: o.ID.String(), Label: o.Name, Note: o.Description, Ticked: isTicked}
	})
	form.Systems = engine.Map(systems, func(system store.System) choice {
		isTicked := len(systems) == 1 || slices.Contains(ticked.SystemIDs, system.ID)
		return choice{Value: system.ID, Label: system.Name, Note: system.Description, Ticked: isTicked}
	})
	// A tool that is hidden never makes its client ask for more, so the other scopes are offered here.
	for _, scope := range engine.ScopesOf(v.User.Role, request.Endpoint) {
		label, err := v.T("scope." + string(scope))
		if err != nil {
			return err
		}
		box := choice{
			Value:  string(scope),
			Label:  label,
			Note:   string(scope),
			Ticked: slices.Contains(ticked.Scopes, scope),
		}
		if slices.Contains(request.Scopes, scope) {
			form.Asked = append(form.Asked, box)
		} else {
			form.Optional = append(form.Optional, box)
		}
	}
	// Browsers apply form-action to every redirect after a form, and a callback may redirect anywhere.
	v.w.Header().Set("Content-Security-Policy", basePolicy+unframed)
	if mistake != "" {
		return v.show(engine.Invalid.HTTPStatus(), "consent", form)
	}
	return v.show(http.StatusOK, "consent", form)
}
