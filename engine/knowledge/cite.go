package knowledge

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/index"
)

// What it takes for a passage to count as evidence. docs/performance.md has what these let through.
const (
	// citeCandidates is how many of the best matches are looked at.
	citeCandidates = 5
	// leastShare is the part of a subject's weight that a passage must have.
	leastShare = 0.7
	// In a subject of at most shortSubject words, no qualifier may be missing either.
	shortSubject = 6
)

// citingClause finds the part for documents in a question that could not be split, as when the tables cannot be read.
var citingClause = regexp.MustCompile(`(?is)(\b(cite|citing|quote|explain|check|verify)\b|引用|核[对對]|解[释釋]).*`)

// A CiteRequest asks for the passages that answer a text.
type CiteRequest struct {
	Text string
	// Question is what Text is a clause of. It gives the subject to a clause that has none: "check the definitions".
	Question string
	// AsksForFigures says that the question has a part for the tables, which Text may still hold.
	AsksForFigures bool
	Limit          int
}

// Citations are whole passages that cover a subject. A match is not an answer: there may be none though a search
// has hits.
type Citations struct {
	// Query is the text that was searched for.
	Query    string
	Passages []Evidence
	Warnings []engine.Warning
	Untrusted
}

func covers(c index.Coverage) bool {
	return c.Share >= leastShare && (!c.LacksQualifier || c.Terms > shortSubject)
}

// touches is the test for the definitions behind figures, where each passage need explain only one of them.
func touches(c index.Coverage) bool { return c.Share > 0 }

// Cite finds evidence among the passages that the caller may read.
func (s *Service) Cite(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, req CiteRequest,
) (Citations, error) {
	if clause := citingClause.FindString(req.Text); req.AsksForFigures && req.Text == req.Question && clause != "" {
		req.Text = clause
	}
	found := Citations{Query: req.Text, Untrusted: UntrustedText}
	view, err := s.Access.View(caller, ref, engine.ScopeKnowledge)
	if err := cmp.Or(err, CheckQuery("query", req.Text)); err != nil {
		return found, err
	}
	var shown []Document
	err = s.Read(caller, view, "knowledge.cite", func(r Reader) (string, error) {
		subject, err := r.subjectOf(ctx, req.Text)
		counts := covers
		if err == nil && subject.IsGeneral && req.Question != "" && req.Question != req.Text {
			found.Query, counts = req.Question, touches
			subject, err = r.subjectOf(ctx, req.Question)
		}
		if err != nil {
			return view.Ontology.Name, err
		}
		matches, err := r.Find(ctx, index.Query{Text: found.Query, Limit: citeCandidates}, nil)
		read, best := []string{view.Ontology.Name}, 0.0
		for _, m := range matches {
			entry := entriesOf(m.Doc, []index.Passage{m.Passage})[0]
			if len(found.Passages) < req.Limit && m.Score >= best/2 && counts(subject.CoverageBy(entry)) {
				evidence := r.Evidence(m.Chunk)
				found.Passages, best = append(found.Passages, evidence), max(best, m.Score)
				shown = append(shown, m.Doc)
				read = append(read, m.Doc.Label()+", content "+evidence.ContentSHA256)
			}
		}
		return strings.Join(read, "; "), err
	})
	found.Warnings = s.Staleness(view, shown...)
	return found, err
}

func (r Reader) subjectOf(ctx context.Context, text string) (index.Subject, error) {
	groups, err := r.groupsOf(r.visibleBases())
	if err != nil || len(groups) == 0 {
		return index.Subject{}, err
	}
	return r.service.index.SubjectOf(ctx, index.Query{Text: text, Groups: groups})
}
