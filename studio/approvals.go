package studio

import (
	"github.com/goccy/go-yaml"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/metric"
	"github.com/otflash/flash/engine/plan"
)

// waiting is what a user has to decide.
type waiting struct {
	Plans     []plan.Review
	Questions []knowledge.Question
}

func (s *Studio) waitingFor(v *visit) (w waiting, err error) {
	if w.Plans, err = s.Plans.Waiting(v.User); err != nil {
		return w, err
	}
	w.Questions, err = s.Knowledge.Unconfirmed(v.User)
	return w, err
}

func (s *Studio) approvals(v *visit) error {
	w, err := s.waitingFor(v)
	if err != nil {
		return err
	}
	return v.page("approvals", w)
}

func (s *Studio) approval(v *visit) error {
	review, err := s.Plans.Review(v.User, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	return v.page("approval", struct {
		plan.Review
		Before, After string
		Tiles         []metric.TileResult
	}{review, readable(review.Summary.Before), readable(review.Summary.After), engine.Map(review.Summary.Previews, func(p plan.Preview) metric.TileResult {
		return metric.TileResult{Title: p.Title, Chart: p.Chart, Dimensions: p.Dimensions, Result: &p.Result}
	})})
}

// readable writes JSON as YAML, which people read more easily.
func readable(text []byte) string {
	if len(text) == 0 || string(text) == "null" {
		return ""
	}
	if converted, err := yaml.JSONToYAML(text); err == nil {
		return string(converted)
	}
	return string(text)
}

func (s *Studio) decide(v *visit) error {
	_, err := s.Plans.Decide(v.User, plan.Verdict{ID: v.r.PathValue("id"), Approve: v.Value("decision") == "approve", Reason: v.Value("reason")})
	return err
}

func (s *Studio) confirmation(v *visit) error {
	question, err := s.Knowledge.Question(v.User, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	return v.page("confirmation", question)
}

func (s *Studio) confirm(v *visit) error {
	_, err := s.Knowledge.Confirm(v.User, v.r.PathValue("id"))
	return err
}
