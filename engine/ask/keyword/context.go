package keyword

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine/meaning"
)

// inContext drops the senses that the words around rule out.
func (r *reader) inContext(words []word, at int) []sense {
	senses := words[at].senses
	if senses[0].kind == kindQuoted && (at == 0 || !words[at-1].can(comparisons...)) {
		found, n := r.match([]rune(senses[0].value+" "), []rune(Fold(senses[0].value)+" "))
		if n > 0 && n == len([]rune(senses[0].value)) {
			found = slices.DeleteFunc(found, func(s sense) bool { return s.kind != kindValue && s.kind != kindField })
			isQuoted := func(w word) bool { return w.senses[0].kind == kindQuoted }
			if len(found) > 0 && !slices.ContainsFunc(words[max(at-2, 0):at], isQuoted) {
				senses = found
			}
		}
	}
	keep := func(fits func(sense) bool) {
		if slices.ContainsFunc(senses, fits) {
			senses = slices.DeleteFunc(slices.Clone(senses), func(s sense) bool { return !fits(s) })
		}
	}
	names := func(w word, fits func(*field) bool) bool {
		return len(w.senses) == 1 && w.senses[0].kind == kindField && fits(w.senses[0].field)
	}
	// A value that follows its column, or another value of it, is that column's.
	before := at - 1
	for before >= 0 && (words[before].can(kwEqual, kwNotEqual, kwNot, kwFiller, kwOr) ||
		words[before].senses[0].kind == kindValue && !words[before].can(kwAnd) && before < at-1) {
		before--
	}
	keep(func(s sense) bool {
		return s.kind == kindValue && before >= 0 &&
			names(words[before], func(f *field) bool { return f.path() == s.field.path() }) &&
			(before == 0 || !words[before-1].can(kwBy, kwEach) || before < at-1)
	})
	// Away from its column, "no" is a negation and not the value No, unless it is typed with that value's capitals.
	typed := words[at].text
	typedAsValue := func(s sense) bool { return s.kind == kindValue && s.value == typed }
	if typed == strings.ToLower(typed) || !slices.ContainsFunc(senses, typedAsValue) {
		keep(func(s sense) bool { return s.is(kwNot) })
	}
	if slices.ContainsFunc(senses, sense.isMetric) {
		isWanted := meansMetric(words, at)
		keep(func(s sense) bool { return s.isMetric() == isWanted })
	}
	if w := words[at]; w.can(kwTop, kwBottom) && w.can(kwMax, kwMin) {
		keep(superlative(words, at))
	}
	// A column named like the suffix for a count is the column, unless it follows what could be counted.
	if slices.ContainsFunc(senses, func(s sense) bool { return s.is(kwCount) && s.follows }) && !attaches(words, at) {
		keep(func(s sense) bool { return s.kind == kindField })
	}
	// Both ends of a link hold the same key: the measured table's is meant.
	joins := func(l meaning.Link) bool {
		first, second := senses[0].field, senses[1].field
		return first.is(l.From) && second.is(l.To) || first.is(l.To) && second.is(l.From)
	}
	twoColumns := len(senses) == 2 && senses[0].field != nil && senses[1].field != nil
	if twoColumns && senses[0].kind == senses[1].kind && slices.ContainsFunc(r.Model.Links, joins) &&
		(at == 0 || !words[at-1].can(aggregates...)) {
		keep(func(s sense) bool {
			return slices.ContainsFunc(words, func(w word) bool {
				return names(w, func(f *field) bool { return f.measures() && f.table == s.field.table })
			})
		})
	}
	return senses
}

// isGroup reports whether a word stands in a list after "by" or "each".
func isGroup(words []word, at int) bool {
	for at > 1 && words[at-1].can(kwAnd) {
		at -= 2
	}
	return at > 0 && words[at-1].can(kwBy, kwEach)
}

// namesSubject reports whether a word names something that can be ranked, and is neither a group nor compared.
func namesSubject(words []word, at int) bool {
	w := words[at]
	rankable := w.names(func(f *field) bool { return !f.measures() }) || w.has(kindTable) ||
		w.can(units...) && (at == 0 || words[at-1].can(kwFiller))
	compared := at+1 < len(words) && (words[at+1].can(comparisons...) && !w.has(kindTable) &&
		at+2 < len(words) && !words[at+2].can(kwFiller, kwTop, kwBottom) || words[at+1].has(kindValue))
	return rankable && !compared && !isGroup(words, at)
}

// superlative tells "which shop has the highest sales", a rank, from "the highest sales", a value. It may be either.
func superlative(words []word, at int) func(sense) bool {
	subject := false
	for i := range words {
		subject = subject || namesSubject(words, i)
	}
	leads := at+1 < len(words) && words[at+1].names((*field).measures)
	return func(s sense) bool {
		if s.is(kwTop, kwBottom) {
			return !s.follows || subject && !leads
		}
		return !subject || leads && slices.ContainsFunc(words[at].senses, func(o sense) bool { return o.follows })
	}
}

// attaches reports whether a word touches, at most across a particle, a table or a column whose values can be counted.
func attaches(words []word, at int) bool {
	before := at - 1
	if before > 0 && words[before].can(kwFiller) {
		before--
	}
	return before >= 0 && words[at-1].end == words[at].start && namesSubject(words, before)
}
