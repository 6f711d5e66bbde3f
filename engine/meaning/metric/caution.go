package metric

import (
	"slices"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// Cautions warns of a comparison in which one period holds today, and so is not whole. It serves a query that was kept
// or changed, whose question is not read again.
func Cautions(q catalog.Query, now time.Time) []engine.Warning {
	// Either the query's period is compared with an earlier one, or each side has its own.
	var compared []catalog.Filter
	sides := 0
	for _, m := range q.Measures {
		if m.Show == "change" || m.Show == "growth" {
			compared = append(compared, q.Filters...)
		}
		if slices.ContainsFunc(m.Filters, func(f catalog.Filter) bool { return len(periodsIn(f, now)) > 0 }) {
			sides++
		}
	}
	for i := 0; i < len(q.Measures) && sides > 1; i++ {
		compared = append(compared, q.Measures[i].Filters...)
	}
	isRunning := func(p typed.Period) bool { return p.Start.Before(now) && p.End.After(now.AddDate(0, 0, 1)) }
	for _, f := range compared {
		if slices.ContainsFunc(periodsIn(f, now), isRunning) {
			return []engine.Warning{message.Warning("PERIOD_NOT_OVER", "saved/period_not_over")}
		}
	}
	return nil
}

// periodsIn lists the periods that a filter keeps, if its values are periods.
func periodsIn(f catalog.Filter, now time.Time) []typed.Period {
	operator, tested, _ := f.Test()
	if !slices.Contains([]catalog.Op{catalog.OpEqual, catalog.OpIn, catalog.OpBetween}, operator.Op) {
		return nil
	}
	periods, _ := typed.PeriodsOf(f.Field, tested, now) // other values give none
	return periods
}
