package catalog

import (
	"regexp"
	"slices"
	"strings"
)

// A Metric is a named figure. Its Expression is SQL over a Processor's states, or over aggregates of
// a Source's rows, or with neither of those over other metrics.
type Metric struct {
	ID         string `json:"id"`
	Processor  string `json:"processor,omitempty"`
	Source     string `json:"source,omitempty"`
	Expression string `json:"expression"`
	// Filter is a SQL condition on the rows of Source that count.
	Filter string `json:"filter,omitempty"`
	// Time is the date that periods mean for it, where that is not its source's.
	Time string `json:"time,omitempty"`
	// OverTime marks a level, such as a stock, that is read at one time and never added up across dates.
	// Per names the columns of the things that each have a first or last row of their own.
	OverTime OverTime `json:"over_time,omitempty"`
	Per      Names    `json:"per,omitempty"`

	Label       string   `json:"label,omitempty"`
	Description string   `json:"description,omitempty"`
	Unit        string   `json:"unit,omitempty"`
	Format      string   `json:"format,omitempty"`
	Synonyms    []string `json:"synonyms,omitempty"`
}

// An OverTime says which time of a period a level is read at.
type OverTime string

// First and Last are the period's own first and last time with rows, the same for every group.
// FirstInGroup and LastInGroup let each group have its own.
const (
	First        OverTime = "first"
	Last         OverTime = "last"
	FirstInGroup OverTime = "first_in_group"
	LastInGroup  OverTime = "last_in_group"
)

// OverTimes lists the values of Metric.OverTime.
var OverTimes = []OverTime{First, Last, FirstInGroup, LastInGroup}

// expressionWord matches a SQL text, a quoted name, or a word with the parenthesis that would make it a function.
var expressionWord = regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"]|"")*"|` + "`[^`]*`" + `|[\pL\pN_$]+(?:\s*\()?`)

// MetricsNamedBy lists the other metrics whose ids stand in the expression of one that has no processor.
// For a metric with a source, such a word may be a column instead.
func (c *Catalog) MetricsNamedBy(m Metric) (named []*Metric) {
	if m.Processor != "" {
		return nil
	}
	for _, word := range expressionWord.FindAllString(m.Expression, -1) {
		if strings.Trim(word, "0123456789") == "" {
			continue // a number, even where a metric has it as its id
		}
		if word[0] == '"' || word[0] == '`' {
			word = strings.ReplaceAll(word[1:len(word)-1], `""`, `"`)
		}
		if other := c.Metric(word); other != nil && other.ID != m.ID && !slices.Contains(named, other) {
			named = append(named, other)
		}
	}
	return named
}

// SourceOfMetric finds the source that a metric reads: for one over other metrics, that of the first.
// It returns nil if a reference is broken.
func (c *Catalog) SourceOfMetric(m Metric) *Source {
	for passed := map[string]bool{}; !passed[m.ID]; {
		passed[m.ID] = true
		if processor := c.Processor(m.Processor); processor != nil {
			return c.Source(processor.Source)
		}
		named := c.MetricsNamedBy(m)
		if m.Source != "" || len(named) == 0 {
			return c.Source(m.Source)
		}
		m = *named[0]
	}
	return nil
}

// OntologyOfMetric names a metric's ontology, or returns "" if a reference is broken.
func (c *Catalog) OntologyOfMetric(m Metric) string {
	if source := c.SourceOfMetric(m); source != nil {
		return source.OntologyName()
	}
	return ""
}
