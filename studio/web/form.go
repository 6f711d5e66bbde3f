package web

import (
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// Value is a field of the form or the query, so that a refused form can show what was typed.
func (v *visit) Value(name string) string { return v.r.FormValue(name) }

// Ticked reports whether a field was sent with the value.
func (v *visit) Ticked(name, value string) bool { return slices.Contains(v.values(name), value) }

func (v *visit) values(name string) []string {
	v.r.FormValue(name) // this parses the form
	return v.r.Form[name]
}

func (v *visit) trimmed(name string) string { return strings.TrimSpace(v.Value(name)) }

// text undoes what a browser does to a text area's line ends.
func (v *visit) text(name string) string { return withPlainBreaks(v.Value(name)) }

func withPlainBreaks(sent string) string { return strings.ReplaceAll(sent, "\r\n", "\n") }

// lines reads a text area that has one item on a line.
func (v *visit) lines(name string) []string { return splitTrimmed(v.text(name), "\n") }

// items reads a field whose items have commas between them, in either language.
func (v *visit) items(name string) []string { return splitTrimmed(v.Value(name), commas) }

const commas = ",，、"

// splitTrimmed cuts a text at each of the separators, and leaves out what is blank.
func splitTrimmed(text, separators string) (items []string) {
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// number is zero for a field that is blank or no count.
func (v *visit) number(name string) int {
	n, err := strconv.ParseUint(v.trimmed(name), 10, 31)
	if err != nil {
		return 0
	}
	return int(n)
}

// idOf reads an id. Blank is none, and any other text names nothing.
func idOf(text string) store.ID {
	id, err := strconv.ParseUint(text, 10, 64)
	if text != "" && (err != nil || id == 0) {
		return math.MaxUint64
	}
	return store.ID(id)
}

func (v *visit) id() store.ID { return idOf(v.r.PathValue("id")) }

func (v *visit) ontology() engine.OntologyRef {
	return engine.OntologyRef{ID: idOf(v.r.PathValue("ontology"))}
}

// Changed is this page's address with one query parameter set.
func (v *visit) Changed(name string, value any) string {
	query := v.r.URL.Query()
	query.Del("done")
	query.Set(name, text(value))
	return (&url.URL{Path: v.r.URL.Path, RawQuery: query.Encode()}).String()
}

// done goes on to a page, which says what has been done.
func (v *visit) done(path, what string) error { return v.redirect(path + "?done=" + what) }

// Done is what the form before this page did, if anything.
func (v *visit) Done() string { return labels()["done."+v.r.URL.Query().Get("done")][v.Language] }

// A pager leads to the pages around one of a list.
type pager struct {
	Number  int
	HasMore bool
}

func (v *visit) paging() engine.Paging { return engine.Paging{Page: max(v.number("page"), 1)} }
