package guess

import (
	"slices"
	"strconv"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

const (
	sum     = "sum"
	average = "avg"
	percent = "percent"
	// minFlagRows is how many rows of 0 and 1 make a flag of a column whose name does not say so.
	minFlagRows = 20
)

func measure(aggregate string) catalog.ColumnNote {
	return catalog.ColumnNote{Role: catalog.RoleMeasure, Aggregate: aggregate}
}

// guessRoles notes how each column is used. A column whose type says it all gets no note.
func (r *revision) guessRoles(t *table, standing map[string]catalog.ColumnNote) {
	var claims []claim
	for _, c := range t.columns {
		was := standing[strings.ToLower(c.Name)]
		if was.Role == catalog.RoleMeasure && !c.typ.IsNumeric() {
			was = catalog.ColumnNote{}
		}
		c.setNote(c.noteByName())
		switch {
		case was.Role == catalog.RoleFlag || was.Role == "":
			claims = append(claims, r.flagClaims(c, was.Role == catalog.RoleFlag)...)
		case was.Role == catalog.RoleMeasure && was.Format == "":
			c.setNote(was)
			continue
		}
		if c.note().Role == catalog.RoleMeasure {
			claims = append(claims, r.fractionClaims(c)...)
		}
	}
	r.settle(t, claims)
}

func (c *column) note() catalog.ColumnNote { return c.table.Guess.Columns[strings.ToLower(c.Name)] }

func (c *column) setNote(note catalog.ColumnNote) {
	if note.Role != "" {
		c.table.Guess.Columns[strings.ToLower(c.Name)] = note
	}
}

// noteByName is what can be said of a column without its values.
func (c *column) noteByName() catalog.ColumnNote {
	switch {
	case !c.typ.IsNumeric() && !c.isText():
		return catalog.ColumnNote{}
	case c.isReference() && !c.isDescriptive() || c.isKey() && !c.isText():
		return catalog.ColumnNote{Role: catalog.RoleKey}
	case c.isText():
		return catalog.ColumnNote{}
	case c.isReference() || c.isSerial() || c.isNumberedCategory():
		return catalog.ColumnNote{Role: catalog.RoleDimension}
	}
	return measure(c.aggregateByName())
}

// isDescriptive reports whether a reference, such as a postal code or a line number, says something of a row
// and stands for nothing that anyone would count.
func (c *column) isDescriptive() bool {
	last := c.words.last()
	isPlace := c.isSerial() && !last.is(idWord)
	return !c.isKey() && (last.is(codeWord) || isPlace || !last.is(idWord) && c.words.has(labelWord|categoryWord))
}

// isNumberedCategory reports whether a number is a year, a status, a phone or the like.
func (c *column) isNumberedCategory() bool {
	if c.words.has(measureWord) {
		return false
	}
	isPeriod := slices.ContainsFunc(c.words, func(w word) bool { return w.is(periodWord) && !w.isPlural })
	last := c.words.head()
	isKind := last.is(labelWord|categoryWord|nameWord|postWord|parentWord) && !last.isPlural
	return isKind || c.isWhole() && (isPeriod && !last.isPlural || c.isNamedAsFlag() || c.words.has(codeWord))
}

func (c *column) isNamedAsFlag() bool {
	return len(c.words) > 0 && c.words[0].is(questionWord) || c.words.last().is(flagWord) && !c.words.last().isPlural
}

// aggregateByName says what a number means when it is named by itself. The last word that is known decides,
// unless an earlier one changes what the number is, as "average" and "cumulative" do.
func (c *column) aggregateByName() string {
	words := c.words
	switch {
	case words.has(runningWord):
		return catalog.None
	case words.has(meanWord), words.has(unitWord) && len(words) > 1 && words.last().is(amountWord):
		return average
	case words.has(stockWord) && c.table.hasSnapshots():
		return catalog.None
	case len(words) > 1 && words[0].is(countWord):
		return sum
	}
	for _, w := range slices.Backward(words) {
		switch {
		case w.is(ordinalWord) && !w.isPlural, w.is(eitherWord) && !words.has(totalWord):
			return catalog.None
		case w.is(intensiveWord), w.is(priceWord) && !words.has(totalWord):
			return average
		case w.is(measureWord):
			return sum
		}
	}
	return sum
}

// hasSnapshots reports whether the table may hold the same thing on several dates.
func (t *table) hasSnapshots() bool {
	isDated := t.Guess.Time != "" || t.first(func(c *column) bool { return c.words.only(periodWord) }) != nil
	return isDated && t.first(func(c *column) bool { return c.isKey() && t.isNamedBy(c.stem) }) == nil
}

// flagClaims returns the claims that a column holds only yes and no, if its first values suggest it.
func (r *revision) flagClaims(c *column, wasFlag bool) (claims []claim) {
	isNamed := wasFlag || c.isNamedAsFlag()
	isOtherwise := c.isReference() || c.words.has(measureWord) || c.words.last().is(categoryWord|periodWord)
	if !c.canIdentify() || !isNamed && isOtherwise {
		return nil
	}
	pairs, value := vocabulary().flagValues, "lower("+c.Stored+")"
	if !c.isText() {
		pairs, value = [][]string{{"1", "0"}}, "CAST("+c.Stored+" AS VARCHAR)"
		if !isNamed && (c.table.Current.Rows < minFlagRows || c.words.last().isPlural) {
			return nil
		}
	}
	seen := map[string]bool{}
	for _, first := range r.firstValues(c) {
		if text, isText := first.(string); isText && len(seen) <= 2 {
			seen[strings.ToLower(text)] = true
		}
	}
	for _, pair := range pairs {
		hasBoth, hasOne := seen[pair[0]] && seen[pair[1]], seen[pair[0]] || seen[pair[1]]
		if hasBoth && len(seen) == 2 || isNamed && hasOne && len(seen) == 1 || wasFlag && len(seen) == 0 {
			condition := value + " IN (" + strings.Join(engine.Map(pair, sql.DuckString), ", ") + ")"
			claims = append(claims, claim{condition, func() { c.setNote(catalog.ColumnNote{Role: catalog.RoleFlag}) }})
		}
	}
	return claims
}

// fractionClaims returns the claims that tell a share, such as a discount of 0.2, from an amount.
func (r *revision) fractionClaims(c *column) []claim {
	isEither := c.words.last().is(eitherWord) && c.note().Aggregate == catalog.None && !c.words.has(runningWord)
	isShare := c.words.has(percentWord) && !c.words.has(exchangeWord)
	if isEither && slices.ContainsFunc(r.firstValues(c), isAbove100) {
		c.setNote(measure(sum)) // not even a percentage that is written as 20
		return nil
	}
	if !isEither && !isShare || c.isWhole() {
		return nil
	}
	return []claim{{c.Stored + " BETWEEN -1 AND 1", func() {
		note := c.note()
		note.Format = percent
		if isEither {
			note.Aggregate = average
		}
		c.setNote(note)
	}}}
}

func isAbove100(value any) bool {
	text, _ := value.(string)
	number, err := strconv.ParseFloat(text, 64)
	return err == nil && number > 100
}
