package web

import (
	"strings"

	"github.com/otflash/flash/engine/change/authoring"
)

type reviewPage struct {
	authoring.Preview
	SourceID string
	Removals []string
	Lines    []diffLine
}

func (s *Studio) showReview(v *visit) error {
	guide, err := s.Authoring.Guide(v.caller, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	preview, err := s.Authoring.Preview(v.r.Context(), v.caller, guide.DraftID)
	if err != nil {
		return v.again(s.showDraft, err)
	}
	return v.page("review", reviewPage{preview, guide.SourceID, guide.Removals, diffLines(preview.Diff)})
}

func (s *Studio) applyDraft(v *visit) error {
	receipt, err := s.Authoring.Apply(v.r.Context(), v.caller, authoring.ApplyRequest{
		DraftID: v.r.PathValue("id"), ReviewToken: v.Value("token"), ConfirmRemovals: v.Value("removals") != "",
	})
	if err != nil {
		return v.again(s.showReview, err)
	}
	v.address = "/configure"
	return v.page("applied", receipt)
}

// A diffLine is a line of a unified diff, with the class that colours it.
type diffLine struct{ Class, Text string }

func diffLines(diff string) (lines []diffLine) {
	classes := map[byte]string{'+': "added", '-': "removed", '@': "hunk"}
	for line := range strings.Lines(diff) {
		line = strings.TrimSuffix(line, "\n")
		if file, isHeader := strings.CutPrefix(line, "+++ b/"); isHeader {
			lines = append(lines, diffLine{"file", file})
		} else if line != "" && !strings.HasPrefix(line, "--- a/") {
			lines = append(lines, diffLine{classes[line[0]], line})
		}
	}
	return lines
}
