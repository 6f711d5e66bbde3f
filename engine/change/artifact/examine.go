package artifact

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/meaning/release"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

func (s *Service) examiner(caller engine.Caller, view *access.View) examiner {
	return examiner{Service: s, caller: caller, view: view}
}

// An examiner checks candidates as one caller.
type examiner struct {
	*Service
	caller engine.Caller
	view   *access.View
	// filters narrow previews only.
	filters []catalog.Filter
}

// findings are what examining a candidate found.
type findings struct {
	name             string
	effect           any
	issues, unproven []catalog.Issue
	previews         []approval.Preview
	// tables are the sources that no preview shows.
	tables []store.ID
}

// stamp says what the findings show. An issue can name anything that the view has.
func (f findings) stamp(view *access.View, validation Validation) job.Stamp {
	if !validation.OK {
		return job.StampOf(view)
	}
	shown := &job.Shown{}
	for _, preview := range f.previews {
		shown.AddResult(view, preview.Result)
	}
	for _, id := range f.tables {
		shown.Tables = append(shown.Tables, view.Seen(id))
	}
	return job.Stamp{PolicyHash: view.PolicyHash, Shown: shown}
}

func countTiles(d catalog.Dashboard) (n int) {
	d.EachTile("", func(string, catalog.Tile) { n++ })
	return n
}

func isMetric(m catalog.Measure) bool { return m.Metric != "" }

// nameTable fixes the table that a query leaves to its author's only one, since readers may see others.
func (e examiner) nameTable(q *catalog.Query) {
	if q != nil && q.Table == "" && len(e.view.Tables) == 1 && !slices.ContainsFunc(q.Measures, isMetric) {
		q.Table = e.view.Tables[0].Name
	}
}

func (e examiner) panel(ctx context.Context, candidate any) (findings, error) {
	panel := *candidate.(*catalog.Dashboard)
	found := findings{name: panel.ID, effect: panel, issues: panel.Check("candidate")}
	tiles := countTiles(panel)
	isForeign := panel.Ontology != "" && panel.Ontology != e.view.Ontology.Name
	if tiles == 0 || tiles > maxTiles || len(panel.Pages) > maxTiles || isForeign {
		found.issues = append(found.issues, catalog.NewIssue("candidate", "artifact/panel_form", maxTiles))
	}
	if len(found.issues) > 0 {
		return found, nil
	}
	model := meaning.Of(e.view)
	panel.EachTile("candidate", func(path string, tile catalog.Tile) {
		e.nameTable(tile.Query)
		if err := metric.CheckTile(model, tile); err != nil {
			found.issues = append(found.issues, message.IssueAt(path, err))
		}
	})
	if len(found.issues) > 0 {
		return found, nil
	}
	for _, declared := range panel.Pages {
		page, err := e.dashboards.Render(ctx, e.caller, e.view, panel, declared.ID,
			metric.Selection{Filters: e.filters})
		if err != nil {
			return found, err
		}
		for _, tile := range page.Tiles {
			if tile.Error != nil {
				return found, tile.Error
			}
			found.previews = append(found.previews, approval.Preview{
				Title:      tile.Title,
				Chart:      tile.Chart,
				Dimensions: tile.Dimensions,
				Result:     *tile.Result,
			})
		}
	}
	return found, nil
}

func (e examiner) savedView(ctx context.Context, candidate any) (findings, error) {
	spec := *candidate.(*ViewSpec)
	if spec.hasQuery() == (spec.SQL != "") {
		issue := catalog.NewIssue("candidate", "artifact/query_or_sql")
		return findings{name: spec.ID, issues: []catalog.Issue{issue}}, nil
	}
	path := "candidate.sql"
	if spec.hasQuery() {
		path = "candidate.query"
		e.nameTable(&spec.Query)
	}
	found, tile, model := findings{name: spec.ID, effect: spec}, spec.Tile(), meaning.Of(e.view)
	if !slices.Contains(catalog.Charts, tile.Chart) {
		charts := message.Commas(message.Quoted(catalog.Charts))
		found.issues = append(found.issues, catalog.NewIssue("candidate.chart", "artifact/unknown_chart", charts))
	}
	if err := metric.CheckTile(model, tile); err != nil {
		found.issues = append(found.issues, message.IssueAt(path, err))
	}
	if len(found.issues) > 0 {
		return found, nil
	}
	result, err := e.metrics.AnswerTile(ctx, e.caller, model, tile, metric.Selection{Filters: e.filters}, previewRows)
	found.previews = []approval.Preview{{
		Title: cmp.Or(spec.Title, spec.ID), Chart: tile.Chart, Dimensions: metric.DimensionsOf(tile, result),
		Result: result,
	}}
	return found, err
}

func (e examiner) model(ctx context.Context, candidate any) (findings, error) {
	c := *candidate.(*release.Candidate)
	validated, err := e.models.Validate(ctx, e.caller, e.view, c)
	found := findings{
		name:     c.Name,
		effect:   validated.Model,
		issues:   validated.Issues,
		unproven: validated.Unproven,
		previews: validated.Previews,
	}
	sources := engine.Map(validated.Model.Objects, func(o store.ModelObject) string { return o.Source })
	for _, table := range e.view.Tables {
		if slices.Contains(sources, release.SourceRef(table.ID)) {
			found.tables = append(found.tables, table.ID)
		}
	}
	return found, err
}

// A Validation says whether a candidate can be planned, and else what to do.
type Validation struct {
	OK bool `json:"ok"`
	// Status is VALID, VALIDATION_UNSATISFIED or PLANNING_INCOMPLETE.
	Status     engine.Code     `json:"status"`
	Issues     []catalog.Issue `json:"issues"`
	NextAction string          `json:"nextAction"`
}

// examine validates and previews a proposal on the present data.
func (e examiner) examine(ctx context.Context, p proposal) (findings, Validation, error) {
	candidate := reflect.New(formats[p.Type].candidate).Interface()
	taken, err := e.takenNames(e.view, p.Type, p.ArtifactID)
	if err := errors.Join(err, json.Unmarshal(p.Candidate, candidate)); err != nil {
		return findings{}, Validation{}, err
	}
	found, err := formats[p.Type].examine(e, ctx, candidate)
	if problem := catalog.NameProblem(found.name); !problem.IsZero() {
		found.issues = append(found.issues, catalog.NewIssue("candidate", "artifact/bad_name", problem))
	} else if taken[strings.ToLower(found.name)] {
		found.issues = append(found.issues, catalog.NewIssue("candidate", "artifact/name_taken", found.name))
	}
	if found.previews == nil || err != nil {
		found.previews = []approval.Preview{}
	}
	for i := range found.previews {
		found.previews[i].ViewOf, found.previews[i].MadeAt = e.view.User.Name, e.Now().UTC().Truncate(time.Second)
	}
	failure, isKnown := errors.AsType[*engine.Error](err)
	// With filters, a failure may be theirs, and says nothing of the candidate.
	if err != nil && (!isKnown || ctx.Err() != nil || e.filters != nil) {
		return found, Validation{}, err
	}
	return found, judge(found, failure), nil
}

// judge sums up findings. failure is that of a query that could not be run, or nil.
func judge(found findings, failure *engine.Error) Validation {
	switch {
	case len(found.issues) > 0:
		return Validation{Status: release.CodeUnsatisfied, Issues: found.issues, NextAction: release.ReviseCandidate}
	case failure != nil:
		issues := []catalog.Issue{message.IssueAt("candidate", failure)}
		mayPassLater := failure.Retryable || failure.Code == engine.CodeQueryTimeout || failure.Code == engine.CodeQueryMemory
		if mayPassLater {
			return Validation{Status: release.CodeIncomplete, Issues: issues, NextAction: retryPlan}
		}
		return Validation{Status: release.CodeUnsatisfied, Issues: issues, NextAction: release.ReviseCandidate}
	case len(found.unproven) > 0:
		return Validation{Status: release.CodeIncomplete, Issues: found.unproven, NextAction: requestAccess}
	}
	return Validation{OK: true, Status: "VALID", Issues: []catalog.Issue{}, NextAction: createPlan}
}

func (v Validation) refusal() error {
	switch v.Status {
	case release.CodeUnsatisfied:
		return release.Unsatisfied(v.Issues)
	case release.CodeIncomplete:
		err := message.Error(v.Status, "artifact/checks_unfinished", v.Issues[0].Message).Next(v.NextAction)
		err.Issues = v.Issues
		if v.NextAction == retryPlan {
			return message.WithRemedy(err, "artifact/try_later").Retry()
		}
		return err
	}
	return nil
}
