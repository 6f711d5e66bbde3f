package web

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/meaning/typed"
)

// Measure names something that can be explored.
func (v *visit) Measure(m metric.Explorable) (string, error) {
	if m.Aggregate == "" {
		return m.Label, nil
	}
	return v.T("explore.of."+m.Aggregate, m.Label)
}

// Days writes a period of whole days.
func (v *visit) Days(p typed.Period) string {
	for _, grain := range []string{"day", "month", "quarter", "year"} {
		if typed.PeriodHolding(p.Start, grain) == p {
			return v.period(p.Start, grain)
		}
	}
	return v.period(p.Start, "day") + " – " + v.period(metric.LastDay(p), "day")
}

// Ends are the first and the last day of the page's period, as a date field takes them.
func (p explorePage) Ends() map[string]string {
	days := p.Window.Period
	return map[string]string{
		"start": days.Start.Format(time.DateOnly), "end": metric.LastDay(days).Format(time.DateOnly),
	}
}

// Change writes a Figure's change with its sign: in percent, or for a percentage in points.
func (v *visit) Change(m metric.Explorable, cell any) string {
	if cell == nil {
		return text(nil)
	}
	style, sign := engine.Style{Format: typed.Percent}, ""
	if m.IsPercentage() {
		style = m.Style
	}
	shown, _ := rounded(cell, style)
	if m.IsPercentage() {
		shown = strings.TrimSuffix(shown, "%") + v.Say("explore", "points")
	}
	if floatOf(cell) > 0 {
		sign = "+"
	}
	return sign + shown
}

// floatOf only serves to draw: it may lose digits. What is no finite number gives zero.
func floatOf(cell any) float64 {
	number, err := strconv.ParseFloat(text(cell), 64)
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		return 0
	}
	return number
}

// A rankedLine is a place of a ranking as the page draws it.
type rankedLine struct {
	metric.Place
	// Bar is its length, in percent of the longest.
	Bar      int
	IsPicked bool
}

// Lines gives each place of a ranking its bar.
func (p explorePage) Lines(r metric.Ranking) []rankedLine {
	sizes := engine.Map(r.Places, func(place metric.Place) float64 { return math.Abs(floatOf(place.Value)) })
	longest := slices.Max(append(sizes, math.SmallestNonzeroFloat64))
	lines := make([]rankedLine, len(r.Places))
	for i, place := range r.Places {
		lines[i] = rankedLine{place, int(100 * (sizes[i] / longest)), p.At.IsPicked(r.Field, place.Key)}
	}
	return lines
}

// OwnWarnings are those of a ranking that its measure's figure does not have too.
func (p explorePage) OwnWarnings(r metric.Ranking) []engine.Warning {
	return slices.DeleteFunc(slices.Clone(r.Warnings), func(own engine.Warning) bool {
		return slices.ContainsFunc(p.RankedWarnings(), func(w engine.Warning) bool { return w.Message == own.Message })
	})
}

// RankedWarnings hold for all the rankings.
func (p explorePage) RankedWarnings() []engine.Warning {
	ranked := p.Trends[slices.Index(p.Shown(), p.Ranked.Name)]
	return slices.DeleteFunc(slices.Clone(ranked.Warnings), func(w engine.Warning) bool {
		return w.Code == metric.WarnNotCharted
	})
}

// IsRowFiltered reports a result that counts only the rows which the user's rules allow.
func (explorePage) IsRowFiltered(o metric.Outcome) bool {
	return figure{Result: o.Result}.IsRowFiltered()
}

// A plot is what explore.js draws of a trend.
type plot struct {
	Style  engine.Style `json:"style"`
	Points []plotPoint  `json:"points"`
}

type plotPoint struct {
	Label string `json:"label"`
	// First and Last are the days that a click narrows the page to.
	First     string `json:"first"`
	Last      string `json:"last"`
	Value     any    `json:"value"`
	Earlier   any    `json:"earlier"`
	IsPartial bool   `json:"isPartial"`
	// Told is the tooltip.
	Told string `json:"told"`
}

// Plot words a trend's points.
func (v *visit) Plot(t metric.Trend, grain string) plot {
	line := func(days typed.Period, cell any) string {
		return strings.TrimSpace(v.Days(days) + ":  " + headline(cell, t.Style) + " " + unitAfter(t.Style))
	}
	return plot{Style: t.Style, Points: engine.Map(t.Points, func(p metric.Point) plotPoint {
		told := line(p.Days, p.Value)
		if p.IsPartial {
			told += "\n" + v.Say("explore", "partial")
		}
		if p.EarlierDays.Start.Before(p.EarlierDays.End) {
			told += "\n" + line(p.EarlierDays, p.Earlier)
		}
		return plotPoint{
			Label: v.period(p.Step.Start, grain), Value: p.Value, Earlier: p.Earlier, IsPartial: p.IsPartial,
			First: p.Days.Start.Format(time.DateOnly), Last: metric.LastDay(p.Days).Format(time.DateOnly), Told: told,
		}
	})}
}
