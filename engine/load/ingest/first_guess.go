package ingest

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/cell"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// maxLayouts is how many of the earlier files' layouts are tried on a new one.
const maxLayouts = 3

// chooseReading reads a new file on its own terms, with the flags of the table's earlier files as first guesses.
// A guess never overrules what the file itself shows.
//
//  1. Try the layouts that earlier files were given, the latest first. One holds if it finds the table's columns,
//     and if the rows that it skips have the labels of those that it skipped there.
//  2. Else take only the file's own flags.
//  3. Either way, where the file is refused or leaves a matter open, take the earlier flag that settles it.
func (a *attachment) chooseReading(ctx context.Context, in input) (input, error) {
	guesses := a.firstGuesses()
	for _, model := range a.layoutModels() {
		trial := a.withOptions(in, overlay(layoutOf(model.ReadOptions), in.ReadOptions))
		if trial.Equal(in.ReadOptions) || checkOptions(trial.ReadOptions) != nil {
			continue
		}
		forget := a.markDecisions()
		trial, sections, err := a.settleOpenMatters(ctx, trial, guesses)
		if err == nil && a.hasTablesColumns(ctx, sections) && a.skipsAlike(ctx, sections[0].found, in, model) {
			a.accept(in, trial, sections)
			return trial, nil
		}
		forget()
	}
	chosen, sections, err := a.settleOpenMatters(ctx, in, guesses)
	if err != nil {
		return in, err
	}
	a.accept(in, chosen, sections)
	last, found := a.lastHeld().ReadOptions, sections[0].found.Options
	keepsFooter := last.FooterRows != nil && *last.FooterRows > 0 && found.FooterRows == nil && chosen.FooterRows == nil
	if keepsFooter || last.FirstRow > 0 && chosen.FirstRow == 0 && found.FirstRow < last.FirstRow {
		a.decide(phrase.Of("parts/layout_not_taken", in.name, describe(layoutOf(last))))
	}
	return chosen, nil
}

func (a *attachment) withOptions(in input, options catalog.ReadOptions) input {
	options.Types = nil
	in.ReadOptions = options
	return a.inputWith(in.FileReading)
}

func (a *attachment) accept(given, chosen input, sections []section) {
	a.opened[openedKey(chosen)] = sections
	if !strings.EqualFold(chosen.Sheet, a.firstGuesses().Sheet) {
		given.Sheet = chosen.Sheet // it was found by its columns
	}
	own := settingsOf(given.ReadOptions)
	taken := slices.DeleteFunc(settingsOf(chosen.ReadOptions), func(s string) bool { return slices.Contains(own, s) })
	if len(taken) > 0 {
		a.decide(phrase.Of("parts/guess_taken", chosen.name, message.Commas(taken)))
	}
}

func (a *attachment) lastHeld() (last input) {
	if len(a.held) > 0 {
		last = a.held[len(a.held)-1]
	}
	return last
}

// firstGuesses returns the latest of each flag, but none that the latest file has shown to be out of date.
func (a *attachment) firstGuesses() (guesses catalog.ReadOptions) {
	for _, in := range a.held {
		guesses = overlay(guesses, in.ReadOptions)
	}
	shown := a.knownOf(a.lastHeld()).Options
	if shown.DateOrder != "" && !strings.EqualFold(shown.DateOrder, guesses.DateOrder) {
		guesses.DateOrder = ""
	}
	if shown.Decimal != "" && !isSameMark(shown.Decimal, guesses.Decimal) {
		guesses.Decimal = ""
	}
	return guesses
}

func isSameMark(one, other string) bool {
	first, second := decimalMarks[strings.ToLower(one)], decimalMarks[strings.ToLower(other)]
	return first != nil && second != nil && *first == *second
}

func layoutOf(o catalog.ReadOptions) catalog.ReadOptions {
	return catalog.ReadOptions{
		Delimiter: o.Delimiter, HeaderRow: o.HeaderRow, FirstRow: o.FirstRow, FooterRows: o.FooterRows,
	}
}

// layoutModels returns the latest file of each layout that was given.
func (a *attachment) layoutModels() (models []input) {
	for _, in := range slices.Backward(a.held) {
		layout := layoutOf(in.ReadOptions)
		isSame := func(model input) bool { return layoutOf(model.ReadOptions).Equal(layout) }
		if !layout.Equal(catalog.ReadOptions{}) && !slices.ContainsFunc(models, isSame) && len(models) < maxLayouts {
			models = append(models, in)
		}
	}
	return models
}

// knownOf returns what reading a file found, if it has been read.
func (a *attachment) knownOf(in input) store.Found {
	if sections := a.opened[openedKey(in)]; sections != nil {
		return foundIn(sections)
	}
	return a.service.reusable(a.standing, a.source).Found[in.content()]
}

// findOut is knownOf, but reads a file of which nothing is known, as none of format 1 is.
func (a *attachment) findOut(ctx context.Context, in input) (_ store.Found, isReadable bool) {
	if known := a.knownOf(in); known.Rows > 0 {
		return known, true
	}
	sections, err := a.sectionsOf(ctx, in)
	if err != nil {
		return store.Found{}, false
	}
	return foundIn(sections), true
}

// skipsAlike reports whether the rows that guessed flags skip are labelled as they were in the file that had the flags.
func (a *attachment) skipsAlike(ctx context.Context, found store.Found, given, model input) bool {
	known, isReadable := a.findOut(ctx, model)
	return isReadable && (given.FirstRow > 0 || found.SkippedTop == known.SkippedTop) &&
		(given.FooterRows != nil || found.SkippedEnd == known.SkippedEnd)
}

// hasTablesColumns reports whether a file has most of the table's columns.
func (a *attachment) hasTablesColumns(ctx context.Context, sections []section) bool {
	names := engine.Map(a.standing.Read, func(c store.Column) string { return c.Name })
	if (a.startsOver || len(names) == 0) && len(a.held) > 0 {
		first, err := a.sectionsOf(ctx, a.held[0])
		if err != nil {
			return false
		}
		names = first[0].names()
	}
	shared := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return sections[0].indexOf(name) < 0 })
	return 2*len(shared) > len(names)
}

// settleOpenMatters reads a file, again and again while a guess settles something that its reading left open.
func (a *attachment) settleOpenMatters(
	ctx context.Context, in input, guesses catalog.ReadOptions,
) (input, []section, error) {
	for {
		forget := a.markDecisions()
		sections, err := a.open(ctx, in)
		options := in.ReadOptions
		if refusal, isRefused := errors.AsType[*engine.Error](err); isRefused {
			options = answer(refusal.Phrase, options, guesses)
			if refusal.Phrase.ID == "grid/several_sheets" && source.IsWorkbook(in.Kind) {
				options.Sheet = a.likeSheet(ctx, in, guesses)
			}
		}
		for _, s := range sections {
			options, err = a.answerDoubts(ctx, s, options, guesses)
			if err != nil {
				return in, nil, err
			}
		}
		if options.Equal(in.ReadOptions) {
			return in, sections, err
		}
		forget()
		in = a.withOptions(in, options)
	}
}

// answer adds to options the guess that answers a refusal or a doubt, unless they have that option.
func answer(matter phrase.Phrase, options, guesses catalog.ReadOptions) catalog.ReadOptions {
	var taken catalog.ReadOptions
	switch matter.ID {
	case "grid/not_utf8", "grid/zero_byte":
		taken.Encoding = guesses.Encoding
	case "cell/two_numbers":
		taken.Decimal = guesses.Decimal
	case "cell/two_dates", "cell/date_in_words":
		taken.DateOrder = guesses.DateOrder
	case "grid/several_record_lists":
		taken.Sheet = guesses.Sheet
	case "ingest/several_members":
		taken.Member = guesses.Member
	case "grid/open_quote", "grid/text_after_quote", "grid/too_many_values":
		taken.Escape = guesses.Escape
	case "grid/too_few_values":
		taken.PadRows = guesses.PadRows
	case "grid/total_does_not_add_up", "grid/sum_kept":
		// Each ends in the number of rows from the doubtful one on.
		rows := matter.Args[len(matter.Args)-1].Text
		if guesses.FooterRows != nil && (*guesses.FooterRows == 0 || strconv.Itoa(*guesses.FooterRows) == rows) {
			taken.FooterRows = guesses.FooterRows
		}
	}
	return overlay(taken, options)
}

// answerDoubts adds the guesses that settle what a file's values leave open.
func (a *attachment) answerDoubts(
	ctx context.Context, s section, options, guesses catalog.ReadOptions,
) (catalog.ReadOptions, error) {
	for _, decision := range s.decisions {
		options = answer(decision, options, guesses)
	}
	for i, reading := range s.readings {
		if reading.Doubt != nil {
			options = answer(reading.Doubt.Problem, options, guesses)
		}
		options = answer(reading.Why, options, guesses)
		if reading.ByCustom.Value == "" || options.Decimal != "" {
			continue
		}
		// 1.125 and 1,125 are usually read as with a decimal point, but not where the table has had decimal commas.
		earlier := a.lastToShowMark(ctx)
		isAlike := earlier.Delimiter == s.found.Options.Delimiter
		isPointAmongCommas := s.found.Options.Delimiter == "," && !strings.Contains(reading.ByCustom.Value, ",")
		switch {
		case !isSameMark(cmp.Or(earlier.Decimal, guesses.Decimal), ","), isPointAmongCommas && !isAlike:
		case isAlike && !isPointAmongCommas && isSameMark(guesses.Decimal, ","):
			options.Decimal = guesses.Decimal
		default:
			doubt := cell.TwoNumbers(reading.ByCustom)
			return options, message.Error(CodeAmbiguous, "ingest/two_readings",
				s.place(doubt.Line), a.quoted(doubt.Value), s.shapes[i].Name, doubt.Problem, doubt.Remedy)
		}
	}
	return options, nil
}

// lastToShowMark returns what was found in the latest file that has a decimal mark, or else in the last file.
func (a *attachment) lastToShowMark(ctx context.Context) catalog.ReadOptions {
	for _, in := range slices.Backward(a.held) {
		if found, _ := a.findOut(ctx, in); found.Options.Decimal != "" {
			return found.Options
		}
	}
	return a.knownOf(a.lastHeld()).Options
}

var periodInName = regexp.MustCompile(`\d\d|[Qq][1-4]|月`)

// likeSheet returns the one sheet of a workbook that has the table's columns. Of several, it takes the one that earlier
// files named, unless that is named for a period: January may well be in February's workbook too.
func (a *attachment) likeSheet(ctx context.Context, in input, guesses catalog.ReadOptions) string {
	defer a.markDecisions()()
	sheets, _ := a.listSheets(ctx, in) // without them, the refusal stands
	like := slices.DeleteFunc(sheets.Tables, func(sheet string) bool {
		trial := a.withOptions(in, overlay(in.ReadOptions, catalog.ReadOptions{Sheet: sheet}))
		_, sections, err := a.settleOpenMatters(ctx, trial, guesses)
		if err != nil {
			return !strings.EqualFold(sheet, guesses.Sheet)
		}
		return !a.hasTablesColumns(ctx, sections)
	})
	isPeriod := periodInName.MatchString(guesses.Sheet) || cell.ClassOf("1 "+guesses.Sheet+" 2000") == cell.Date
	if len(like) == 1 {
		return like[0]
	}
	if at := engine.IndexFold(like, guesses.Sheet); at >= 0 && !isPeriod {
		return like[at]
	}
	return ""
}
