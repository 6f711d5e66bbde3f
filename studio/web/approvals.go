package web

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/go-json-experiment/json"
	"github.com/goccy/go-yaml"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/business"
	"github.com/otflash/flash/engine/knowledge/confirm"
	"github.com/otflash/flash/store"
)

// wholeContext makes a diff show the unchanged lines too.
const wholeContext = 1 << 20

// An inbox is what waits for a user's decision, and the notices of their own plans that have failed.
type inbox struct {
	Plans     []approval.Review
	Questions []confirm.Question
	Notices   []approval.Entry
}

// Count counts every kind.
func (i inbox) Count() int { return len(i.Plans) + len(i.Questions) + len(i.Notices) }

func (s *Studio) inboxOf(user store.User) (waiting inbox, err error) {
	waiting.Plans, err = s.Plans.Waiting(user)
	if err != nil {
		return waiting, err
	}
	waiting.Notices, err = s.Plans.Notices(user)
	if err != nil {
		return waiting, err
	}
	waiting.Questions, err = s.Statements.Unconfirmed(user)
	return waiting, err
}

func (s *Studio) showApprovals(v *visit) error {
	reminders, err := s.Plans.Reminders(v.User)
	if err != nil {
		return err
	}
	return v.page("approvals", reminders)
}

// A changedField is one line of a record, before and after.
type changedField struct {
	Name          string
	Before, After any
}

// Differs reports whether the plan changes the field.
func (f changedField) Differs() bool { return f.Before != f.After }

type planPage struct {
	approval.Review
	// Fields are a business record's. Any other plan has Lines.
	Fields  []changedField
	Lines   []diffLine
	Figures figures
}

func (s *Studio) showPlan(v *visit) error {
	review, err := s.Plans.Review(v.User, v.r.PathValue("id"))
	if engine.HasCode(err, approval.CodeNotFound) && s.Plans.IsOwn(v.User, v.r.PathValue("id")) {
		own := v.problemOf(err)
		own.Key, own.Back = "problem.own_plan", "/approvals"
		return own
	}
	if err != nil {
		return err
	}
	p := planPage{Review: review, Figures: engine.Map(review.Summary.Previews, func(shown approval.Preview) figure {
		return figure{Title: shown.Title, Chart: shown.Chart, Dimensions: shown.Dimensions, Result: &shown.Result}
	})}
	switch {
	case review.Summary.Before == nil && review.Summary.After == nil: // an old plan keeps only its title
	case review.Kind == business.PlanKind:
		p.Fields, err = recordChanges(review.Summary)
	default:
		p.Lines, err = definitionChanges(review.Summary)
		s.nameTables(v, p.Lines)
	}
	if err != nil {
		return err
	}
	return v.page("plan", p)
}

func recordChanges(summary approval.Summary) ([]changedField, error) {
	var before, after business.Record
	state := changedField{Name: "state"}
	if summary.Before != nil {
		if err := json.Unmarshal(summary.Before, &before); err != nil {
			return nil, fmt.Errorf("decode the record before a plan: %w", err)
		}
		state.Before = before.State
	}
	if err := json.Unmarshal(summary.After, &after); err != nil {
		return nil, fmt.Errorf("decode a plan's record: %w", err)
	}
	state.After = after.State
	fields := []changedField{state}
	for _, name := range slices.Sorted(maps.Keys(after.Fields)) {
		fields = append(fields, changedField{name, before.Fields[name], after.Fields[name]})
	}
	return fields, nil
}

// definitionChanges compares the two sides as YAML, which is how people read the catalog.
func definitionChanges(summary approval.Summary) ([]diffLine, error) {
	var sides [2]string
	for i, side := range [][]byte{summary.Before, summary.After} {
		if side != nil {
			text, err := yaml.JSONToYAML(side)
			if err != nil {
				return nil, fmt.Errorf("show a definition as YAML: %w", err)
			}
			sides[i] = string(text)
		}
	}
	if summary.Before == nil {
		lines := strings.Split(strings.TrimSpace(sides[1]), "\n")
		return engine.Map(lines, func(line string) diffLine { return diffLine{Text: line} }), nil
	}
	diff, err := udiff.ToUnified("a/", "b/", sides[0], udiff.Lines(sides[0], sides[1]), wholeContext)
	isHeading := func(line diffLine) bool { return line.Class == "file" || line.Class == "hunk" }
	return slices.DeleteFunc(diffLines(diff), isHeading), err
}

// nameTables adds the table's name to each line that binds a model's object to an id.
func (s *Studio) nameTables(v *visit, lines []diffLine) {
	for _, ontology := range v.Frame.Ontologies {
		view, err := s.Access.View(v.caller, engine.OntologyRef{ID: ontology.ID})
		if err != nil {
			continue // the id alone is still exact
		}
		for _, table := range view.Tables {
			for i, line := range lines {
				if strings.HasSuffix(line.Text, " sourceAssetRef: table:"+table.ID.String()) {
					lines[i].Text += "  # " + table.Name
				}
			}
		}
	}
}

func (s *Studio) decide(v *visit) error {
	decision := v.Value("decision")
	if decision != "approve" && decision != "reject" {
		return errNoPage
	}
	if decision == "approve" {
		if err := s.vouch(v); err != nil {
			return v.again(s.showPlan, err)
		}
	}
	verdict := approval.Verdict{ID: v.r.PathValue("id"), Approve: decision == "approve", Reason: v.trimmed("reason")}
	review, err := s.Plans.Decide(v.User, verdict)
	if err != nil {
		return v.again(s.showPlan, err)
	}
	if review.Status == approval.Applied && v.Value("next") != "" {
		return v.redirect(v.next())
	}
	return v.redirect(approval.ApprovalPath + url.PathEscape(review.ID))
}

func (s *Studio) showQuestion(v *visit) error {
	question, err := s.Statements.Question(v.User, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	return v.page("question", question)
}

func (s *Studio) confirm(v *visit) error {
	question, err := s.Statements.Confirm(v.User, v.r.PathValue("id"))
	if err != nil {
		return v.again(s.showQuestion, err)
	}
	return v.redirect(confirm.ConfirmationPath + url.PathEscape(question.ID))
}
