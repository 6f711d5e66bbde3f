package analysis

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/ask/question"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/store/catalog"
)

const (
	maxStarters      = 6
	maxStarterTables = 3
)

// starterForms are the questions to start with, in English and in Chinese. Each is tried with the names of a table.
var starterForms = [][2]string{
	{"Show {figure} by {group}", "各{group}的{figure}是多少？"},
	{"Show {figure} by month", "每月的{figure}是多少？"},
	{"Which 5 {manyThings} have the highest {figure}?", "{figure}最高的5个{manyThing}是哪些？"},
	{"How many {pluralRows} are there by {otherGroup}?", "按{otherGroup}统计{rows}数量"},
	{"Show {otherFigure} for {value}", "{value}的{otherFigure}是多少？"},
	{"What is the average {column} by {otherGroup}?", "各{otherGroup}的平均{column}是多少？"},
	{"How many {pluralRows} are there?", "{rows}一共有多少？"},
	{"Show {figure}", "{figure}是多少？"},
}

// Starters lists questions about the data that the caller can see. Each has just one reading, and runs.
func (s *Service) Starters(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, language string,
) ([]string, error) {
	view, err := s.Access.View(caller, ref, query.Scopes...)
	if err != nil {
		return nil, err
	}
	locale, err := s.keywords.Locale(language)
	if err != nil || len(view.Tables)+len(view.Aggregated) == 0 {
		return nil, err
	}
	vocabulary, err := s.keywords.Vocabulary(ctx, caller, view, slices.Concat(view.Tables, view.Aggregated), locale)
	if err != nil {
		return nil, err
	}
	if !hasReader(locale) {
		return vocabulary.Examples(), nil
	}
	reader := question.NewReader(ctx, vocabulary, nil, s.Now())
	var found []string
	for _, draft := range s.starterDrafts(ctx, vocabulary) {
		isWanted := len(found) < maxStarters && !slices.Contains(found, draft)
		if isWanted && hasOneReading(reader, vocabulary.Model, draft) {
			found = append(found, draft)
		}
	}
	return found, ctx.Err()
}

func hasOneReading(reader *question.Reader, model *meaning.Model, text string) bool {
	q, err := reader.Read(text)
	if err != nil || len(q.Parts) != 1 || len(q.Parts[0].Readings) != 1 || len(q.Unread) > 0 || q.Documents != "" {
		return false
	}
	reading := q.Parts[0].Readings[0]
	return reading.Ambiguities == nil && reading.Absent == nil && typed.Check(model, reading.Query) == nil
}

// starterDrafts fills in the forms, first for the table that has most to ask about.
func (s *Service) starterDrafts(ctx context.Context, v *keyword.Vocabulary) (drafts []string) {
	richness := map[*meaning.Table]int{}
	for _, table := range v.Model.Tables {
		richness[table] = len(namesOf(v, table, categoriesOf(v, table)))
	}
	tables := slices.Clone(v.Model.Tables)
	slices.SortStableFunc(tables, func(a, b *meaning.Table) int { return richness[b] - richness[a] })
	language := 0
	if strings.HasPrefix(v.Locale.Dictionary, "zh") {
		language = 1
	}
	for _, table := range tables[:min(len(tables), maxStarterTables)] {
		isSparse := func(c *meaning.Column) bool { return s.isMostlyEmpty(ctx, v.Model, c) }
		names := namesOf(v, table, slices.DeleteFunc(categoriesOf(v, table), isSparse))
		for _, form := range starterForms {
			if draft, isWhole := names.fill(form[language]); isWhole {
				drafts = append(drafts, draft)
			}
		}
	}
	return drafts
}

// isMostlyEmpty reports a column that most of the caller's rows have no value in. One that cannot be counted is not.
func (s *Service) isMostlyEmpty(ctx context.Context, model *meaning.Model, column *meaning.Column) bool {
	plan, err := typed.Compile(model, catalog.Query{Table: column.Table.Name, Measures: []catalog.Measure{
		{Name: "all", Aggregate: "count", Hidden: true},
		{Name: "filled", Aggregate: "count", Field: column.Name, Hidden: true},
		{Name: "excess", Formula: `2 * "filled" - "all"`},
	}}, s.Now())
	if err != nil {
		return false
	}
	rows, err := s.query.Probe(ctx, plan.View, plan.Tree)
	return err == nil && len(rows) == 1 && strings.HasPrefix(fmt.Sprint(rows[0][0]), "-")
}
