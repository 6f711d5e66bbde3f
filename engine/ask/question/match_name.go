package question

import (
	"slices"
	"strings"
)

// An element is a part of the model, with one of the names that it goes by.
type element struct {
	name *name
	// table is the name of a column's table, whose words the column's name may repeat.
	table *name
	// isWholeOnly marks a name of which a part means nothing.
	isWholeOnly bool
	// isPath marks table.column, which is only known as it is written.
	isPath bool

	sense
}

func (m *matcher) matchNames() {
	for _, e := range m.elements() {
		if !e.isPath || slices.Contains(m.folded, '.') {
			m.matchName(e)
		}
	}
	// Where a word is the very name of some things, it is no form of the name of others.
	exact := where(m.spans, func(s span) bool { return s.kind == kindThing && !s.isDerived && s.cost <= margin })
	m.spans = slices.DeleteFunc(m.spans, func(s span) bool {
		return s.kind == kindThing && s.isDerived && slices.ContainsFunc(exact, s.isAt)
	})
}

// matchName adds the stretches that say an element's name: as it is written, in other forms or another order,
// or in part.
func (m *matcher) matchName(e element) {
	first := len(m.spans)
	defer func() { m.matchEndings(e, m.spans[first:]) }()
	m.matchAsWritten(e)

	isSaid := func(w nameWord) bool { return (w.isUnit || !w.isOptional) && m.stems[w.stem] }
	if !slices.ContainsFunc(e.name.words, isSaid) && !m.mayAbbreviate(e.name) {
		return
	}
	endsInTitle := e.name.endsInAny(m.names.titles)
	for from := range m.words {
		said := saying{element: e, used: make([]bool, len(e.name.words)), last: -1, others: m.tableStems()}
		said.endsInTitle = endsInTitle
		for to := from + 1; to <= len(m.words); to++ {
			w := m.words[to-1]
			if !said.take(w) {
				if to == from+1 || !m.joinsName(w) {
					break
				}
				continue
			}
			// "The ids of the members" are their own, and not the member_id of another table.
			if said.isReordered && e.kind == kindColumn && m.targetOf(e.column) != nil {
				break
			}
			if cost, isEnough := said.cost(); isEnough {
				s := e.sense
				s.cost, s.isVerb, s.isDerived = s.cost+cost, said.isVerb && said.count == 1, said.isDerived
				s.isPartial = !said.used[e.name.head()] && w.isHan()
				// 发货 is the verb of 发货日期.
				s.isVerb = s.isVerb || w.isHan() && isDate(e.column) && !said.used[len(said.used)-1]
				m.add(from, to, s)
			}
		}
	}
}

// matchEndings takes into a column's name a word after it that adds nothing, as in "phone number".
func (m *matcher) matchEndings(e element, found []span) {
	endings := m.names.textEndings
	if isMeasure(e.column) {
		endings = m.names.amountEndings
	}
	for _, s := range found {
		if e.kind == kindColumn && !s.isDerived && s.to < len(m.words) && slices.Contains(endings, m.words[s.to].base) {
			s.cost += costGenericWord
			m.add(s.from, s.to+1, s.sense)
		}
	}
}

// matchAsWritten finds a name whatever its gaps: "high schoolers" says HighSchooler, and "inactive" denies is_active.
func (m *matcher) matchAsWritten(e element) {
	wanted := e.name.squashed
	if wanted == "" {
		return
	}
	for from, first := range m.words {
		if isFlag(e.column) && e.kind == kindColumn && !e.isPath && m.denies(first, e.name) {
			s := e.sense
			s.glue = glueNot
			m.add(from, from+1, s)
		}
		if first.folded[0] != wanted[0] {
			continue
		}
		said := ""
		for to := from + 1; to <= len(m.words) && strings.HasPrefix(wanted, said); to++ {
			w := m.words[to-1]
			if !w.isLetters() && !w.isDigits() {
				continue
			}
			if e.isPath && (to == from+1 || !strings.Contains(m.between(from, to), ".")) {
				said += w.folded
				continue
			}
			if said+w.folded == wanted || said+w.base == wanted || said+w.folded+"s" == wanted {
				m.add(from, m.pastBracket(from, to), e.sense)
			}
			said += w.folded
		}
	}
}

// pastBracket takes in the bracket that closes a name such as "Weight (kg)".
func (m *matcher) pastBracket(from, to int) int {
	if to < len(m.words) && m.words[to].folded == ")" && strings.Contains(m.between(from, to), "(") {
		return to + 1
	}
	return to
}

func (m *matcher) denies(w word, flag *name) bool {
	return slices.ContainsFunc(m.names.negations, func(prefix string) bool { return w.folded == prefix+flag.plain })
}

// joinsName reports a word that may stand within a name, as in "type of the contract".
func (m *matcher) joinsName(w word) bool {
	found, isGlue := m.glue[w.folded+" "]
	return isGlue && found.has(glueOf|glueThe) && found.within(glueOf|glueThe) && !w.isHan()
}

// minAbbreviation is the fewest letters of a name's word that is taken for the start of a longer one.
const minAbbreviation = 4

func abbreviates(short nameWord, long word) bool {
	return len(short.base) >= minAbbreviation && !short.isGeneric && len(long.base) > len(short.base)+3 &&
		strings.HasPrefix(long.base, short.base)
}

// mayAbbreviate is false for a name of one word, since "part" is no "partnership".
func (m *matcher) mayAbbreviate(n *name) bool {
	return len(n.words) > 1 && slices.ContainsFunc(m.words, func(w word) bool { return abbreviates(n.words[0], w) })
}

// A saying is the words of a name that a stretch has said so far.
type saying struct {
	element
	used []bool
	// others holds the stems of the names of tables, which that of a table between two may repeat.
	others map[string]bool

	// last is the place of the last one.
	last, count              int
	extra                    float64
	isReordered, endsInTitle bool
}

// take uses a word for one of the name's, or for two that it writes without a gap, if it can.
func (s *saying) take(w word) bool {
	all := s.name.words
	for i, own := range all {
		// Chinese characters make a word only in their order.
		isSmallStart := s.count == 0 && own.isOptional && len(own.base) < 4 && i < s.name.head()
		if s.used[i] || w.isHan() && i < s.last || isSmallStart {
			continue
		}
		last := i
		s.isVerb = false
		switch {
		case own.base == w.base:
			s.isVerb = w.isParticiple && len(all) > 1 && !isFlag(s.column)
		case i+1 < len(all) && own.base+all[i+1].base == w.base:
			last++
		case own.stem == w.stem:
			s.extra, s.isVerb, s.isDerived = s.extra+costInflected, w.isParticiple, true
		case i == 0 && len(all) > 1 && abbreviates(own, w):
			s.extra, s.isVerb = s.extra+costAbbreviated, true
		default:
			continue
		}
		if i < s.last {
			s.extra, s.isReordered = s.extra+costReordered, true
		}
		s.used[i], s.used[last], s.last, s.count = true, true, last, s.count+1
		return true
	}
	return false
}

// cost prices the words that were left out, and reports whether those that were said are enough.
func (s *saying) cost() (cost float64, isEnough bool) {
	cost = s.extra
	head, telling, lacksOther := s.name.head(), 0, false
	for i, w := range s.name.words {
		isTables := s.table.hasStem(w.stem)
		switch {
		case s.used[i]:
			if w.isUnit || !w.isOptional && (!w.isGeneric && !isTables || i == head) {
				telling++
			}
		case w.isOptional, w.isLink:
		case s.count == 1 && s.name.words[s.last].isUnit:
			cost += costOtherWord // "minutes" are the duration in minutes

		case s.isWholeOnly:
			return 0, false
		case isTables, s.kind == kindThing && s.others[w.stem] && !s.others[s.name.words[s.last].stem] && i != head:

			cost += costTableWord / weightOf(w)
		case w.isGeneric && s.endsInTitle && i > s.last:
			cost += costTitleWord / weightOf(w)
		case w.isGeneric:

			cost += costGenericWord / weightOf(w)
		case i == head || w.isDigits():
			return 0, false
		default:
			cost, lacksOther = cost+costOtherWord/weightOf(w), true
		}
	}
	isOneCharacter := s.name.words[s.last].isHan() && s.count == 1 && len(s.name.words) > 1
	// "Tax" is the tax amount, but not the sales tax rate's, and a verb names no part of a longer name.
	isTooLittle := lacksOther && (!s.used[head] && !s.name.words[head].isGeneric || s.isVerb && s.used[head])
	if isDate(s.column) && !s.used[head] && !s.isVerb && !s.name.words[head].isHan() {
		cost += costUnusual
	}
	// "Hired" is the hire date, but "hires" are not.
	isLabel := s.kind == kindColumn && !isMeasure(s.column) && !isFlag(s.column)
	isNoDate := isLabel && !s.used[head] && s.isDerived && !s.isVerb
	return cost, (telling > 0 || s.saysOnlyItsTable()) && !isOneCharacter && !isTooLittle && !isNoDate
}

// saysOnlyItsTable reports "ordered" for the order date of orders, which is a name only as a verb.
func (s *saying) saysOnlyItsTable() bool { return s.isVerb && isDate(s.column) }

// weightOf makes two Chinese characters count as one word.
func weightOf(w nameWord) float64 {
	if w.isHan() {
		return 2
	}
	return 1
}
