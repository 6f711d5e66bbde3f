package analysis

import (
	"maps"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/ask/question"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// MaxFollowUps is the most that one question can have in a row.
const MaxFollowUps = 30

// lastAsked returns what a session's latest answer was made from.
func (s *Service) lastAsked(caller engine.Caller, ref engine.OntologyRef, sessionID string) (in inquiry, err error) {
	err = s.visit(caller, ref, Place{SessionID: sessionID}, func(v visit) error {
		in = v.inquiry
		if v.isBusy() {
			return stillRunning()
		}
		if v.Findings != nil {
			in.earlier, in.patches, in.adjustments = v.asked.earlier, v.asked.patches, v.asked.adjustments
		}
		return nil
	})
	return in, err
}

// following makes an inquiry one that may change another. The texts are read again each time, so that a follow-up
// is under the caller's present permissions like any question.
func (in inquiry) following(last inquiry) (inquiry, error) {
	if len(last.earlier) >= MaxFollowUps {
		return in, message.Error(engine.CodeInvalidArgument, "analysis/too_many_follow_ups", MaxFollowUps)
	}
	in.earlier, in.inherited = append(slices.Clone(last.earlier), last.question), last.patches
	in.carried = last.adjustments
	in.choices = slices.Concat(last.choices, in.choices)
	in.choices = in.choices[max(len(in.choices)-keyword.MaxWords, 0):]
	return in, nil
}

// settleEarlier forgets the questions before one that stands by itself. A follow-up keeps their filter patches,
// but for those on a column that it names a value of.
func (a *answerBuild) settleEarlier(q question.Question) {
	isAnswered := isRead(q) || len(q.Parts) == 0
	a.IsFollowUp = len(q.Parts) == 1 && q.Parts[0].IsFollowUp
	if isAnswered && !a.IsFollowUp {
		a.earlier, a.inherited, a.carried = nil, nil, nil
	}
	if !isAnswered {
		a.asked.adjustments = a.carried
	}
	patches := map[string][]catalog.Filter{}
	maps.Copy(patches, a.patches)
	for id, filters := range a.inherited {
		isSaidAnew := func(f catalog.Filter) bool {
			return isAnswered && slices.ContainsFunc(q.Parts[0].Readings[0].Terms, func(t keyword.Term) bool {
				return t.Meaning == "value:"+f.Table+"."+f.Field
			})
		}
		patches[id] = append(slices.DeleteFunc(slices.Clone(filters), isSaidAnew), patches[id]...)
	}
	a.patches = patches
	a.asked.earlier, a.asked.patches = a.earlier, patches
}
