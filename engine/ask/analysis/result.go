// Package analysis answers a question in words with figures and passages, in sessions that can be refined and
// as persistent reports.
package analysis

import (
	"slices"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/store/catalog"
)

// A Status is the state of an analysis, a report, a branch or the evidence.
type Status string

// The statuses.
const (
	Running            Status = "RUNNING"
	Completed          Status = "COMPLETED"
	Partial            Status = "PARTIAL"
	NeedsClarification Status = "NEEDS_CLARIFICATION"
	Failed             Status = "FAILED"
	CancelRequested    Status = "CANCEL_REQUESTED"
	Cancelled          Status = "CANCELLED"
	NotRequested       Status = "NOT_REQUESTED"
	NotFound           Status = "NOT_FOUND"
)

// Findings are what a question led to.
type Findings struct {
	Question string `json:"question"`
	// IsFollowUp says that the question changed the one before it.
	IsFollowUp bool `json:"isFollowUp,omitzero"`
	// Language is the request's, and Dictionary the one that the question was read with.
	Language       string          `json:"language"`
	Dictionary     string          `json:"dictionary"`
	Summary        []Statement     `json:"summary"`
	Branches       []Branch        `json:"branches"`
	Evidence       Evidence        `json:"documentEvidence"`
	Visualizations []Visualization `json:"visualizations"`
	Facts          []Fact          `json:"factLedger"`
	UnusedWords    []string        `json:"unusedWords"`
	// Suggestions are questions that work, in place of one that has no figure.
	Suggestions []string         `json:"suggestions,omitempty"`
	Limitations []engine.Warning `json:"limitations"`
	PolicyHash  string           `json:"policyHash"`

	// shown is stored beside a report. It is nil for one of format 1.
	shown *job.Shown
	// asked holds what the answer took over from the questions before it, for the next follow-up.
	asked struct {
		earlier []string
		patches map[string][]catalog.Filter
		// adjustments are all that hold for it, its own too.
		adjustments []Adjustment
	}
	readings []Reading
}

// A Branch is one query of a question.
type Branch struct {
	ID    string `json:"branchId"`
	Title string `json:"title"`
	// ReadAs says in one sentence what was computed.
	ReadAs  string          `json:"readAs,omitempty"`
	Status  Status          `json:"status"`
	Reading keyword.Reading `json:"reading"`
	// RowPolicy is ALL_ROWS, or ROW_FILTERED where the caller's rule leaves rows out.
	RowPolicy   string              `json:"rowPolicy,omitempty"`
	Result      *engine.TableResult `json:"result,omitempty"`
	Error       *engine.Error       `json:"error,omitempty"`
	Limitations []engine.Warning    `json:"limitations,omitempty"`
	Filters     []FilterOffer       `json:"filterOptions,omitempty"`

	// askedAt is the time that its periods are counted from.
	askedAt time.Time
}

// A FilterOffer is a column that a refinement may filter on, with its values.
type FilterOffer struct {
	FieldRef  string       `json:"fieldRef"`
	Field     string       `json:"field"`
	Operators []string     `json:"operators"`
	Values    []ValueOffer `json:"values"`

	table string
}

// A ValueOffer is a value of a FilterOffer.
type ValueOffer struct {
	ValueRef string `json:"valueRef"`
	Value    string `json:"value"`
}

// Evidence is the whole passages that bear on a question.
type Evidence struct {
	Status   Status               `json:"status"`
	Query    string               `json:"query,omitempty"`
	Passages []knowledge.Evidence `json:"passages"`
	Error    *engine.Error        `json:"error,omitempty"`
	knowledge.Untrusted
}

// A Visualization draws one measure of a branch as kpi, bar, line or pie, or the whole branch as a table.
type Visualization struct {
	BranchID string `json:"branchId"`
	Chart    string `json:"chart"`
	Title    string `json:"title"`
	// Dimensions and Measures name the result's columns.
	Dimensions []string `json:"dimensions"`
	Measures   []string `json:"measures"`
}

// A Fact is a figure with its receipt, or a quotation with its hash.
type Fact struct {
	ID    string `json:"factId"`
	Kind  string `json:"kind"`
	Label string `json:"label"`
	// Complete is false for a figure of a branch that may not answer what was asked.
	Complete bool `json:"complete"`

	Value     string `json:"value,omitempty"`
	BranchID  string `json:"branchId,omitempty"`
	ReceiptID string `json:"receiptId,omitempty"`
	// Cell is the figure's row and column in evidenceRows, from 0.
	Cell []int `json:"cell,omitempty"`

	EvidenceID    string `json:"evidenceId,omitempty"`
	ContentSHA256 string `json:"contentSha256,omitempty"`
}

// A Statement says a fact of the ledger, and nothing more.
type Statement struct {
	Text    string   `json:"text"`
	FactIDs []string `json:"factIds"`
}

func (f *Findings) status() Status {
	statuses := engine.Map(f.Branches, func(b Branch) Status { return b.Status })
	if f.Evidence.Status != NotRequested {
		statuses = append(statuses, f.Evidence.Status)
	}
	switch {
	case slices.Contains(statuses, NeedsClarification):
		return NeedsClarification
	case !slices.Contains(statuses, Completed) && !slices.Contains(statuses, Partial):
		return Failed
	case len(f.UnusedWords) > 0 || slices.ContainsFunc(statuses, func(s Status) bool { return s != Completed }):
		return Partial
	}
	return Completed
}
