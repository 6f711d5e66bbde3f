package ingest

import (
	"errors"
	"os"
	"strconv"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/grid"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

const (
	// maxAdvisedBytes is the largest file on which options are tried before a refusal names them.
	maxAdvisedBytes = 16 << 20
	// maxAdvisedRows is the longest footer, and the most rows above a header, that are tried.
	maxAdvisedRows = 8
)

// An attempt is an option that may read a refused file, and the advice to give if it does.
type attempt struct {
	options catalog.ReadOptions
	advice  phrase.Phrase
}

// advise gives a refusal a remedy that names only options with which read succeeds.
func advise(failure error, in input, read func(input) (*grid.Table, error)) error {
	refusal, isRefused := errors.AsType[*engine.Error](failure)
	info, err := os.Stat(in.path)
	if !isRefused || err != nil || info.Size() > maxAdvisedBytes {
		return failure
	}
	if refusal.Phrase.ID == "grid/not_utf8" {
		// Every byte is a letter in this encoding, so it fails only where the file's BOM overrules it.
		in.Encoding = "windows-1252"
		if _, err := read(in); err != nil && message.Candid(err).Phrase.ID == refusal.Phrase.ID {
			return message.WithRemedy(refusal, "grid/bom_is_wrong")
		}
	}
	byHand, groups := attemptsFor(refusal.Phrase)
	if byHand.IsZero() {
		return failure
	}
	var remedies []phrase.Phrase
	for _, group := range groups {
		for _, try := range group {
			trial := in
			trial.ReadOptions = overlay(in.ReadOptions, try.options)
			if checkOptions(trial.ReadOptions) != nil {
				continue
			}
			table, err := read(trial)
			// Any file can be read as one column, or as a header alone.
			if err == nil && table.Layout().Rows > 0 && (try.options.Delimiter == "" || len(table.Columns) > 1) {
				remedies = append(remedies, try.advice)
				break
			}
		}
	}
	return message.WithRemedy(refusal, "grid/tried_remedies", message.Sentences(append(remedies, byHand)...))
}

// attemptsFor returns how to correct a file by hand, and groups of attempts. The first of each to work is told.
func attemptsFor(refusal phrase.Phrase) (byHand phrase.Phrase, groups [][]attempt) {
	var footers, delimiters, encodings []attempt
	for rows := 1; rows <= maxAdvisedRows; rows++ {
		footers = append(footers, attempt{catalog.ReadOptions{FooterRows: &rows}, phrase.Of("grid/try_footer", rows)})
	}
	for _, name := range []string{"comma", "semicolon", "tab", "pipe"} {
		advice := phrase.Of("grid/try_delimiter", name)
		delimiters = append(delimiters, attempt{catalog.ReadOptions{Delimiter: name}, advice})
	}
	escape := []attempt{{catalog.ReadOptions{Escape: grid.EscapeBackslash}, phrase.Of("grid/try_escape")}}
	switch refusal.ID {
	case "grid/too_few_values":
		pad := []attempt{{catalog.ReadOptions{PadRows: true}, phrase.Of("grid/try_padding")}}
		return phrase.Of("grid/complete_the_row"), [][]attempt{pad, footers, delimiters}
	case "grid/too_many_values":
		var header []attempt
		if line, _ := strconv.Atoi(refusal.Args[0].Args[1].Text); line <= maxAdvisedRows {
			header = []attempt{{catalog.ReadOptions{HeaderRow: line}, phrase.Of("grid/try_header", line)}}
		}
		return phrase.Of("grid/quote_the_value"), [][]attempt{escape, delimiters, header, footers}
	case "grid/open_quote", "grid/text_after_quote":
		return phrase.Of("grid/double_the_quotes"), [][]attempt{escape, delimiters}
	case "grid/zero_byte":
		for _, name := range []string{"utf-16le", "utf-16be"} {
			advice := phrase.Of("grid/try_encoding", name)
			encodings = append(encodings, attempt{catalog.ReadOptions{Encoding: name}, advice})
		}
		return phrase.Of("grid/correct_the_extension"), [][]attempt{encodings}
	}
	return phrase.Phrase{}, nil
}
