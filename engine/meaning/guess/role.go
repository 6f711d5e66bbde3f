package guess

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// minFlagRows is how many rows of 0 and 1 make a flag of a column whose name does not say so.
const minFlagRows = 20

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
		case was.Role == catalog.RoleMeasure && was.Format == "" && (was.Aggregate == sum || !c.mayBeMarks()):
			c.setNote(was)
			continue
		}
		if c.note().Role == catalog.RoleMeasure {
			claims = append(claims, c.aggregateClaims()...)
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
	case c.isReference() || c.isSerial() || c.isNumberedCategory() || c.isFrameIndex():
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
	if c.words.endsInAny(vocabulary().endings.Labels) || c.isPlaceInPeriod() {
		return true
	}
	if c.words.has(measureWord) {
		return false
	}
	if c.words.last().is(extensionWord) {
		return c.isWhole() && !c.table.hasColumnWith(priceWord)
	}
	isPeriod := slices.ContainsFunc(c.words, func(w word) bool { return w.is(periodWord) && !w.isPlural })
	last := c.words.head()
	isKind := last.is(labelWord|categoryWord|nameWord|postWord|parentWord) && !last.isPlural
	return isKind || c.isWhole() && (isPeriod && !last.isPlural || c.isNamedAsFlag() || c.words.has(codeWord))
}

// isPlaceInPeriod is true of "day number of week", and false of "number of days".
func (c *column) isPlaceInPeriod() bool {
	words := c.words
	return len(words) > 2 && words[0].is(periodWord) && words[1].is(numberWord) && words.last().is(periodWord) &&
		!words.last().isPlural
}

// isFrameIndex reports whether the column is the only one without a header, and the first, as pandas writes its index.
func (c *column) isFrameIndex() bool {
	return c.Name == "column_1" && c.isWhole() && len(c.table.columns) > 1 && c.table.column("column_2") == nil
}

func (c *column) isNamedAsFlag() bool {
	return len(c.words) > 0 && c.words[0].is(questionWord) || c.words.last().is(flagWord) && !c.words.last().isPlural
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
