package web

import (
	"fmt"
	"net/url"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/business"
)

// A commandPage is the form of one business command. Target is zero for one that creates a record.
type commandPage struct {
	System  business.Description
	Command business.CommandForm
	Target  business.Record
	Layout  business.FieldList
	// Key tells this filling of the form from any other, so that sending it twice makes one plan.
	Key string
}

// A commandField is one value that a command takes.
type commandField struct {
	business.Field
	IsRequired bool
	// Now is the target's value.
	Now any
}

// Fields lists the values that the command needs, and then those that it may be given.
func (p commandPage) Fields() (fields []commandField) {
	for i, name := range slices.Concat(p.Command.Payload, p.Command.Optional) {
		at := slices.IndexFunc(p.Layout, func(f business.Field) bool { return f.Name == name })
		fields = append(fields, commandField{p.Layout[at], i < len(p.Command.Payload), p.Target.Fields[name]})
	}
	return fields
}

func (s *Studio) commandPage(v *visit) (caller engine.Caller, p commandPage, err error) {
	caller, p.System, err = s.describeSystem(v)
	if err != nil {
		return caller, p, err
	}
	isAsked := func(c business.CommandForm) bool { return c.Type == v.Value("command") && c.Allowed }
	at := slices.IndexFunc(p.System.Commands, isAsked)
	if at < 0 {
		return caller, p, errNoPage
	}
	p.Command, p.Key = p.System.Commands[at], v.r.PostFormValue("key")
	p.Layout = objectOf(p.System, p.Command.Object).Fields
	if p.Key == "" {
		p.Key = engine.NewID("form")
	}
	return caller, p, nil
}

func (s *Studio) showCommand(v *visit) error {
	caller, p, err := s.commandPage(v)
	if err != nil {
		return err
	}
	if p.Command.Creates == "" {
		detail, err := s.Business.Record(caller, business.RecordRequest{
			SystemID: p.System.SystemID, RecordID: v.Value("id"), Paging: engine.Paging{PageSize: 1},
		})
		if err != nil {
			return err
		}
		p.Target = detail.Record
	}
	return v.page("command", p)
}

// payload leaves out a blank field, so that the record keeps its value there.
func (v *visit) payload(fields []commandField) (map[string]jsontext.Value, error) {
	payload := map[string]jsontext.Value{}
	for _, field := range fields {
		typed := v.trimmed("field." + field.Name)
		var value any = typed
		switch {
		case typed == "" && v.Ticked("clear", field.Name):
			value = nil
		case typed == "":
			continue
		case field.Type == "BOOLEAN" && (typed == "true" || typed == "false"):
			value = typed == "true"
		}
		encoded, err := json.Marshal(value)
		if err != nil {
			return nil, v.mistake("command.not_text", field.Name)
		}
		payload[field.Name] = encoded
	}
	return payload, nil
}

func (s *Studio) runCommand(v *visit) error {
	caller, p, err := s.commandPage(v)
	if err != nil {
		return err
	}
	req := business.PlanRequest{
		SystemID: p.System.SystemID, Pin: p.System.Pin, Command: p.Command.Type,
		RecordID: v.Value("id"), Version: v.number("version"),
	}
	req.ReleaseID = v.Value("release") // the plan is for the release whose form was filled in
	req.Payload, err = v.payload(p.Fields())
	if err != nil {
		return v.again(s.showCommand, err)
	}
	// Someone who goes back and changes a value means another action.
	req.Key = engine.SHA256(fmt.Appendf(nil, "%q %q %d %q", p.Key, req.ReleaseID, req.Version, req.Payload))
	action, err := s.Business.Submit(v.r.Context(), caller, req)
	if err != nil {
		return v.again(s.showCommand, err)
	}
	return s.showAction(v, action)
}

// showAction goes on to the record, to a plan that its maker may approve, or to the list in which it waits.
func (s *Studio) showAction(v *visit, action business.Action) error {
	system := "?system=" + url.QueryEscape(action.SystemID)
	record := "/business/record" + system + "&id=" + url.QueryEscape(action.RecordID)
	_, notTheirs := s.Plans.Review(v.User, action.ID)
	switch {
	case action.Status == approval.Applied && action.Withheld:
		return v.redirect("/business" + system + "&done=command")
	case action.Status == approval.Applied:
		return v.redirect(record + "&done=command")
	case action.Status != approval.Pending:
		return v.redirect("/approvals/decided")
	case notTheirs == nil:
		return v.redirect(approval.ApprovalPath + action.ID)
	}
	return v.done("/approvals", "command_waits")
}
