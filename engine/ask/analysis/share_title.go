package analysis

import (
	"context"
	"regexp"
	"slices"

	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/rows/sql"
)

// quoted is what an owner's title takes from the data that they could see when they wrote it.
// A reader who lacks any of it gets a title that is made from the query instead.
type quoted struct {
	// Words are the names and values that stand in the title.
	Words []string `json:"words,omitempty"`
	// Unlisted is what it may quote without a list of words being able to tell.
	Unlisted job.Shown `json:"unlisted"`
}

var (
	number = regexp.MustCompile(`\p{Nd}+([.,]\p{Nd}+)*`)
	// plainNumber is a year, or one as in "top 10" and "Q3". Any other may be one of the owner's figures or ids.
	plainNumber = regexp.MustCompile(`^(\d\d?|(19|20)\d\d)$`)
)

func (r *reader) vocabulary(ctx context.Context) (_ *keyword.Vocabulary, err error) {
	if r.words == nil {
		locale, _ := r.keywords.Locale("") // the workspace's own; names and values are the same in all
		tables := slices.Concat(r.view.Tables, r.view.Aggregated)
		r.words, err = r.keywords.Vocabulary(ctx, r.caller, r.view, tables, locale)
	}
	return r.words, err
}

// quotedIn examines the title of one of the reader's own items.
func (r *reader) quotedIn(ctx context.Context, it item) (*quoted, error) {
	words, err := r.vocabulary(ctx)
	if err != nil {
		return nil, err
	}
	q := &quoted{Words: words.Mentions(it.Title)}
	isFigure := func(digits string) bool { return !plainNumber.MatchString(digits) }
	if slices.ContainsFunc(number.FindAllString(it.Title, -1), isFigure) {
		q.Unlisted.AddTables(r.view, words.Tables...)
		return q, nil
	}
	for _, table := range words.Model.Tables {
		for _, column := range table.Columns {
			if hasUnlistedValues(words, column) {
				q.Unlisted.AddColumn(table.Table, column.Name)
			}
		}
	}
	return q, nil
}

// hasUnlistedValues reports a text column with more values than a vocabulary holds.
func hasUnlistedValues(words *keyword.Vocabulary, column *meaning.Column) bool {
	hasRows := column.Table.KeepsRows() && !column.Table.IsView
	return hasRows && column.Type.Kind == sql.Varchar && words.Values[column] == nil
}

// titleOf returns the title of another's item for the reader, or "" if there is none that they may see.
func (r *reader) titleOf(ctx context.Context, it item) (string, error) {
	q := it.sharing.Quoted
	isSafe := q != nil && q.Unlisted.IsWithin(r.view)
	if isSafe && len(q.Words) > 0 {
		words, err := r.vocabulary(ctx)
		if err != nil {
			return "", err
		}
		isSafe = !slices.ContainsFunc(q.Words, func(word string) bool { return !words.Knows(word) })
	}
	switch {
	case isSafe:
		return it.Title, nil
	case len(it.queries) == 0:
		return "", nil
	}
	return r.writer(it).Title(it.queries[len(it.queries)-1]), nil
}
