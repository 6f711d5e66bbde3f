package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/schema"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/studio/daemon"
)

// guessMark follows what is guessed.
const guessMark = " (guessed)"

func (a *app) describeCommand() *cobra.Command {
	var req daemon.DescribeRequest
	var write bool
	cmd := &cobra.Command{
		Use:   "describe [TABLE]",
		Short: "Show the tables, links and metrics that a user sees, marking guesses",
		Args:  cobra.MaximumNArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			req.Schema.Table = strings.Join(args, "")
			if write {
				return a.writeGuesses(ctx, req)
			}
			req.Schema.Uncut, req.Schema.MarkColumns = true, !a.json
			found, err := ask(ctx, a, daemon.Describe, req)
			if err != nil {
				return err
			}
			return a.show(found, func() { a.printSchema(found) })
		}),
	}
	actorFlags(cmd, &req.Actor)
	cmd.Flags().StringVar(&req.Schema.Search, "search", "", "show only what matches these `WORDS`")
	cmd.Flags().BoolVar(&write, "write", false, "put the guesses into the catalog, as declarations")
	cmd.MarkFlagsMutuallyExclusive("search", "write")
	return cmd
}

func (a *app) writeGuesses(ctx context.Context, req daemon.DescribeRequest) error {
	written, err := ask(ctx, a, daemon.WriteGuesses, req)
	if err != nil {
		return err
	}
	return a.show(written, func() {
		if written.Tables+written.Columns+written.Links == 0 {
			a.say("There are no guesses to write; the catalog is unchanged.")
		} else {
			a.say("Wrote the guesses on %s, %s and %s of %s into catalog/.", count(written.Tables, "table"),
				count(written.Columns, "column"), count(written.Links, "link"), written.Ontology)
		}
		for _, left := range written.Left {
			a.say("%s", message.Terminal.Say(left.Sentence()))
		}
	})
}

func (a *app) printSchema(found schema.Schema) {
	for _, table := range slices.Concat(found.Tables, found.Views) {
		a.printDescribedTable(table)
	}
	printSection(a, []string{"link from", "to", "cardinality"}, found.Links, func(l schema.Link) []string {
		if l.Guessed {
			l.Cardinality += guessMark
		}
		return []string{l.From, l.To, l.Cardinality}
	})
	printSection(a, []string{"metric", "unit", "description"}, found.Metrics, func(m schema.Metric) []string {
		return []string{m.ID, m.Unit, cmp.Or(m.Description, m.Label)}
	})
	printSection(a, []string{"filter", "table", "expression"}, found.Filters, func(f schema.Filter) []string {
		return []string{f.ID, f.Table, f.Expression}
	})
	for _, note := range found.Notes {
		a.say("%s", message.Terminal.Say(note))
	}
	if len(found.Tables)+len(found.Views)+len(found.Notes) == 0 {
		a.say("There are no tables to show in %s.", found.Ontology)
	}
}

func printSection[T any](a *app, titles []string, items []T, row func(T) []string) {
	if len(items) > 0 {
		a.printTable(engine.Map(titles, left), engine.Map(items, row))
		a.printf("\n")
	}
}

func (a *app) printDescribedTable(t schema.Table) {
	heading := joinFilled(", ", t.Name, t.Label)
	switch {
	case t.ID == 0:
		heading += ": a view"
	case t.MetricsOnly:
		heading += ": keeps no rows, and can be asked for metrics only"
	case t.Rows != nil && t.RowFiltered:
		heading += ": " + count(*t.Rows, "row") + " under this user's rule"
	case t.Rows != nil:
		heading += ": " + count(*t.Rows, "row")
	}
	a.printf("%s\n", printable(heading))
	for _, line := range []string{
		t.Description, fact("key", strings.Join(t.Key, ", "), t.Guessed), fact("title", t.Title, t.Guessed),
		fact("time", t.Time, t.Guessed), fact("also called", strings.Join(t.Synonyms, ", "), nil),
	} {
		if line != "" {
			a.printf("  %s\n", printable(line))
		}
	}
	printSection(a, []string{"column", "type", "role", "notes"}, t.Columns, describedColumn)
}

func describedColumn(c schema.Column) []string {
	role := string(c.Role)
	if slices.Contains(c.Guessed, "role") {
		role += guessMark
	}
	return []string{c.Name, c.Type, role, joinFilled("; ",
		c.Label, c.Description, fact("aggregate", c.Aggregate, c.Guessed), fact("format", c.Format, c.Guessed),
		fact("unit", c.Unit, nil), fact("currency", c.Currency, nil), fact("entity", c.Entity, c.Guessed),
		fact("title", c.Title, c.Guessed), fact("also called", strings.Join(c.Synonyms, ", "), nil),
		fact("values", strings.Join(c.Values, ", "), nil),
	)}
}

// fact writes a field that has a value, and marks it if it is among the guessed ones.
func fact(field, value string, guessed []string) string {
	if value == "" {
		return ""
	}
	if slices.Contains(guessed, field) {
		value += guessMark
	}
	return fmt.Sprintf("%s: %s", field, value)
}

func joinFilled(separator string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), separator)
}
