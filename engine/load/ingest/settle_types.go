package ingest

import (
	"context"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/cell"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/phrase"
)

// checkType keeps the type that the files give a column from changing what its earlier values mean.
func (v *versionBuild) checkType(ctx context.Context, all []section, column int) error {
	if v.schema.given[column] {
		return nil
	}
	name := v.schema.names[column]
	var shapes []shape
	for _, s := range all {
		if own, hasValues := s.shapeOf(name); hasValues {
			shapes = append(shapes, own)
		}
	}
	if v.keepsOldText(column, shapes) {
		return nil
	}
	isPercent := func(own shape) bool { return own.Unit == cell.Percent }
	isBare := func(own shape) bool { return own.Unit == "" }
	isMixed := slices.ContainsFunc(shapes, isPercent) && slices.ContainsFunc(shapes, isBare)
	if isMixed && v.schema.types[column].IsNumeric() {
		v.decideOn(name, phrase.Of("parts/some_percent"))
	}
	if err := v.checkStaysExact(column, shapes); err != nil {
		return err
	}
	return v.checkStaysTyped(ctx, all, column)
}

// keepsOldText leaves as text the durations and the amounts with DR or CR that a table has had as text since format 1.
// Its rules and queries compare them as text, and as numbers they would match other rows.
func (v *versionBuild) keepsOldText(column int, shapes []shape) bool {
	name := v.schema.names[column]
	if v.startsOver || engine.IndexFold(v.standing.OldText, name) < 0 {
		return false
	}
	wasUnread := func(own shape) bool { return own.HasSides || own.Unit == cell.Seconds }
	if typ := v.schema.types[column]; typ.IsNumeric() && slices.ContainsFunc(shapes, wasUnread) {
		v.schema.types[column] = sql.Type{Kind: sql.Varchar}
		delete(v.schema.units, strings.ToLower(name))
		v.decideOn(name, phrase.Of("parts/stays_old_text", typ))
		v.record.OldText = append(v.record.OldText, name)
		return true
	}
	if v.schema.types[column].Kind == sql.Varchar {
		v.record.OldText = append(v.record.OldText, name)
	}
	return false
}

// doubleDigits is how many digits a DOUBLE surely holds.
const doubleDigits = 15

// checkStaysExact refuses to turn a column of exact numbers into a DOUBLE that may round some of them.
func (v *versionBuild) checkStaysExact(column int, shapes []shape) error {
	name := v.schema.names[column]
	was := typeIn(v.standingColumns(), name)
	isLong := func(own shape) bool {
		return (own.Kind == sql.BigInt || own.Kind == sql.Decimal) && own.Whole+own.Scale > doubleDigits
	}
	wasExact := was.IsInteger() || was.Kind == sql.Decimal
	if wasExact && v.schema.types[column].Kind == sql.Double && slices.ContainsFunc(shapes, isLong) {
		return message.Error(engine.CodeFileUnreadable, "parts/would_round", name, was, doubleDigits)
	}
	return nil
}

// checkStaysTyped refuses the file that would make text of a column that has numbers, dates or booleans in others.
func (v *versionBuild) checkStaysTyped(ctx context.Context, all []section, column int) error {
	name := v.schema.names[column]
	was := typeIn(v.standingColumns(), name)
	// A column that was text for want of any value has not been settled as text.
	isSettledAsText := was.Kind == sql.Varchar && (v.schema.hadValues[column] || !v.isImport)
	mayStartAsText := was.Kind == sql.Null && !v.isImport
	if v.schema.types[column].Kind != sql.Varchar || isSettledAsText || mayStartAsText {
		return nil
	}
	// The files that are as the table had the column go first, so the blame falls on one that is not.
	var like, unlike []section
	for _, s := range all {
		own, hasValues := s.shapeOf(name)
		switch {
		case !hasValues:
		case was.Kind != sql.Null && (s.isReused || areRelated(widest([]shape{own}), was)):
			like = append(like, s)
		default:
			unlike = append(unlike, s)
		}
	}
	slices.SortStableFunc(like, func(a, b section) int { return rank(a.isReused) - rank(b.isReused) })
	if len(like) == 0 && was.Kind != sql.Null && was.Kind != sql.Varchar {
		return nil // every file that had the type is gone, so no earlier value changes
	}
	var shapes []shape
	for _, s := range slices.Concat(like, unlike) {
		own, _ := s.shapeOf(name)
		typ := widest(shapes)
		shapes = append(shapes, own)
		if len(shapes) > 1 && typ.Kind != sql.Varchar && widest(shapes).Kind == sql.Varchar {
			return v.refuseStray(ctx, s.input, name, typ)
		}
	}
	return nil
}

func rank(isFirst bool) int {
	if isFirst {
		return 0
	}
	return 1
}

func areRelated(a, b sql.Type) bool {
	return a.Kind == b.Kind || a.IsNumeric() && b.IsNumeric() || a.IsTemporal() && b.IsTemporal()
}

func (v *versionBuild) refuseStray(ctx context.Context, in input, column string, typ sql.Type) error {
	sections, err := v.sectionsOf(ctx, in)
	if err != nil {
		return err
	}
	place, value := in.whole(), phrase.Of("parts/another_type")
	var first cell.Sample
	for _, s := range sections {
		at := s.indexOf(column)
		if at < 0 || at >= len(s.readings) {
			continue
		}
		// Among the members of an archive, one whose own type is text is the likeliest to be at fault.
		stray := s.readings[at].Stray(typ)
		if stray.Value != "" && (first.Value == "" || s.readings[at].Kind == sql.Varchar) {
			first, place, value = stray, s.place(stray.Line), v.quoted(stray.Value)
		}
	}
	return message.Error(engine.CodeFileUnreadable, "parts/stray_value", place, column, value, typ)
}
