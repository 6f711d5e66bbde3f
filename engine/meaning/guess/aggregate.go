package guess

import (
	"slices"

	"github.com/otflash/flash/store/catalog"
)

const (
	sum     = "sum"
	average = "avg"
	percent = "percent"
)

func measure(aggregate string) catalog.ColumnNote {
	return catalog.ColumnNote{Role: catalog.RoleMeasure, Aggregate: aggregate}
}

// aggregateByName says what a number means when it is named by itself: its sum, unless the name rules that out.
// The last word that is known decides, unless an earlier one changes what the number is, as "average" does.
func (c *column) aggregateByName() string {
	words, endings := c.words, vocabulary().endings
	isTotal := words.has(totalWord)
	switch {
	case slices.ContainsFunc(endings.Sums, c.endsPlainlyIn):
		return sum
	case words.has(runningWord) && !c.isInMinutes():
		return catalog.None
	case words.has(meanWord), words.head().is(rateWord), words.endsInAny(endings.Averages) && !isTotal:
		return average
	case words.trim(holdingWord).last().is(stockWord) && c.table.hasSnapshots():
		return catalog.None
	case len(words) > 1 && words[0].is(countWord), c.mayBeMarks():
		return sum
	}
	for _, w := range slices.Backward(words.trim(neutralWord)) {
		switch {
		case w.is(ordinalWord) && !w.isPlural:
			return catalog.None
		case w.is(rateWord), w.is(intensiveWord|priceWord) && !isTotal:
			return average
		case w.is(measureWord), w.isPlural: // price_changes counts changes
			return sum
		}
	}
	return sum
}

// endsPlainlyIn reports whether the name has an ending, and no word before it such as "average" or "cumulative".
func (c *column) endsPlainlyIn(ending string) bool {
	rest, found := c.words.before(split(ending))
	return found && !rest.has(meanWord|runningWord)
}

// isInMinutes reports whether the name ends in a "min" that has no "max" beside it.
func (c *column) isInMinutes() bool {
	isMax := func(other *column) bool { return other.words.last().text == "max" }
	return len(c.words) > 1 && c.words.last().text == "min" && !c.words[:len(c.words)-1].has(runningWord) &&
		c.table.first(isMax) == nil
}

// mayBeMarks is true of "stars", which are a hotel's mark and a project's count.
func (c *column) mayBeMarks() bool {
	return len(c.words) == 1 && c.words[0].is(markWord) && c.words[0].isPlural
}

// hasSnapshots reports whether the table may hold the same thing on several dates.
func (t *table) hasSnapshots() bool {
	date := t.column(t.Guess.Time)
	if date != nil && date.dateRank() == startDate && t.Guess.Title != "" {
		return false // its rows are named things, each with the day on which it was added
	}
	isDated := date != nil || t.first(func(c *column) bool { return c.words.only(periodWord) }) != nil
	return isDated && t.first(func(c *column) bool { return c.isKey() && t.isNamedBy(c.stem) }) == nil
}

// aggregateClaims returns the claims that tell a share, such as a discount of 0.2, from an amount,
// and a mark from a count.
func (c *column) aggregateClaims() []claim {
	note := c.note()
	if c.mayBeMarks() {
		return []claim{{c.Stored + " BETWEEN 0 AND 5", func() { c.setNote(measure(average)) }}}
	}
	isEither := c.words.last().is(eitherWord) && note.Aggregate == sum && !c.words.has(totalWord|countWord)
	isShare := c.words.has(percentWord) && note.Aggregate != sum && !c.isRateOfExchange()
	if !isEither && !isShare || c.isWhole() {
		return nil
	}
	note.Format = percent
	if isEither {
		note.Aggregate = average
	}
	return []claim{{c.Stored + " BETWEEN -1 AND 1", func() { c.setNote(note) }}}
}

// isRateOfExchange is true of fx_rate, of any rate in a table of currencies, and of a plain rate beside a currency.
func (c *column) isRateOfExchange() bool {
	isPlain := c.words.has(rateWord) && c.words.only(rateWord|meanWord|neutralWord)
	return c.words.has(exchangeWord) || c.words.has(rateWord) && c.table.words.has(currencyWord) ||
		isPlain && c.table.hasColumnWith(currencyWord)
}
