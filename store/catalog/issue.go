package catalog

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/otflash/flash/store/phrase"
)

// An Issue is one thing wrong with a catalog.
type Issue struct {
	// Path leads from the file stem to the value, as in pipelines.sources[0].reader.
	Path    string        `json:"path"`
	Message phrase.Phrase `json:"message"`
	File    string        `json:"file,omitempty"`
	Line    int           `json:"line,omitzero"`
}

// NewIssue returns an issue at path, with the message that id names.
func NewIssue(path string, id phrase.ID, args ...any) Issue {
	return Issue{Path: path, Message: phrase.Of(id, args...)}
}

// An Error lists everything found wrong with a catalog.
type Error struct{ Issues []Issue }

func (e *Error) Error() string { return e.AsPhrase().String() }

// AsPhrase gives the issues, each on a line that starts with its place.
func (e *Error) AsPhrase() phrase.Phrase {
	lines := make([]phrase.Phrase, len(e.Issues))
	for i, issue := range e.Issues {
		place := issue.File
		if issue.Line > 0 {
			place += fmt.Sprintf(":%d", issue.Line)
		}
		lines[i] = phrase.Of("common/at_place", place, issue.Message)
	}
	return phrase.List("common/line_break", lines)
}

// Reject returns the issues, each with its file and line, as an *Error; or nil if there are none.
func (s Snapshot) Reject(issues []Issue) error {
	if len(issues) == 0 {
		return nil
	}
	s.Locate(issues)
	return &Error{Issues: issues}
}

// Locate gives each issue its file and line.
func (s Snapshot) Locate(issues []Issue) {
	for i := range issues {
		stem, within, _ := strings.Cut(issues[i].Path, ".")
		issues[i].File = relativePath(stem)
		if issues[i].Line == 0 {
			issues[i].Line = LineOf(s.texts[stem], within)
		}
	}
}

// LineOf finds the line of a value or, if it is absent, of the nearest one around it.
func LineOf(text []byte, within string) int {
	for within != "" {
		if path, err := yaml.PathString("$." + within); err == nil {
			if node, err := path.ReadNode(bytes.NewReader(text)); err == nil && node != nil {
				return node.GetToken().Position.Line
			}
		}
		within = within[:max(0, strings.LastIndexAny(within, ".["))]
	}
	return min(1, len(text))
}
