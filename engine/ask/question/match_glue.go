package question

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine/meaning"
)

// matchGlue adds the small words.
func (m *matcher) matchGlue() {
	named := slices.Clone(m.spans)
	for from := range m.words {
		m.glue.at(m.words, from, func(to int, found glue) {
			isPeriod := func(s span) bool {
				return s.kind == kindPeriod && (s.from == to || s.from == to+1 && m.glueAt(to).has(glueThe))
			}
			if !m.startsRequest(from) && to == from+1 {
				found &^= glueList
				if m.glue[m.words[from].folded+" "] == glueList {
					return
				}
			}
			if found.has(glueNow) && !m.startsRequest(from) {
				found &^= glueInstead // "now by month" follows up, and "how many do we have now" does not
			}
			if found.has(glueActive) && m.followsDoer(from) {
				found |= glueVerb
			} else if found == glueActive {
				return
			}
			cost, isSmall := glueCost(span{from, to, sense{glue: found}}, named)

			if isSmall && (!found.has(glueDuring) || slices.ContainsFunc(named, isPeriod)) {
				m.add(from, to, sense{kind: kindGlue, glue: found, cost: cost})
			}
		})
		if m.isAgentsVerb(m.words[from]) || m.isVerbOfRows(from) {
			if cost, isSmall := glueCost(span{from, from + 1, sense{glue: glueVerb}}, named); isSmall {
				m.add(from, from+1, sense{kind: kindGlue, glue: glueVerb, cost: cost})
			}
		}
	}
	m.preferLongWords()
}

// glueAt is what the one word at a place can be as a small word.
func (m *matcher) glueAt(at int) glue {
	if at < 0 || at >= len(m.words) {
		return 0
	}
	return m.glue[m.words[at].folded+" "]
}

// followsDoer reports a verb whose subject does it: "we paid", "has paid", or "pay" in its plain form.
// "Were paid by card" is as plain, since it goes on to say which.
func (m *matcher) followsDoer(at int) bool {
	if at == 0 {
		return false
	}
	_, contracted := m.glue.longest(m.words[:at], max(at-3, 0))
	isPlain := !m.words[at].isParticiple && slices.ContainsFunc(m.words[:at], func(w word) bool {
		return w.folded == "did" || w.folded == "do" || w.folded == "does"
	})
	isPlaced := m.glueAt(at+1).has(glueIn|glueBy) && m.glueAt(at-1).has(glueBe)
	return isPlain || isPlaced || (m.glue[m.words[at-1].folded+" "] | contracted).has(glueDoer)
}

// startsRequest reports whether "show" or "return" at a place can be a command: no word of a question is before it.
func (m *matcher) startsRequest(at int) bool {
	if at == 0 || m.words[at].isHan() {
		return true
	}
	before, isSmall := m.glue[m.words[at-1].folded+" "]
	isPolite := isSmall && before.within(glueAlso|glueInstead|glueOnly|glueTo|glueIn)
	if at > 1 && !isPolite {
		_, isPolite = m.glue[m.words[at-2].folded+" "+m.words[at-1].folded+" "] // "can you"
	}
	return before.has(glueStop|glueJoin) || isPolite
}

// glueCost prices a small word against its other senses. One that could pick rows is no small word.
func glueCost(small span, named []span) (cost float64, isSmall bool) {
	mayMatter := small.glue.within(glueTelling)
	for _, other := range named {
		picksRows := other.kind == kindValue || other.kind == kindFilter || isFlag(other.column)
		switch {
		case other.from != small.from || other.to != small.to:
		case other.kind == kindCue || other.kind == kindNumber:
			cost = max(cost, margin)
		case !mayMatter || other.table() == nil || other.cost >= costOddValue:
		case small.glue.has(glueList) && small.from == 0:
		case picksRows && (small.glue != 0 || other.kind != kindValue) && small.glue != glueList:
			return 0, false
		case picksRows && small.glue == 0:
		default:
			cost = max(cost, costSmallWord, min(other.cost+costUnusual, reach))
		}
	}
	return cost, true
}

// isAgentsVerb reports the verb of a thing's name, which only says that the thing is linked: managers manage.
func (m *matcher) isAgentsVerb(w word) bool {
	if len(w.stem) < minAbbreviation || w.isHan() {
		return false
	}
	return slices.ContainsFunc(m.elements(), func(e element) bool {
		return slices.ContainsFunc(e.name.words, func(own nameWord) bool {
			verb, isAgent := strings.CutSuffix(own.base, "er")
			if !isAgent {
				verb, isAgent = strings.CutSuffix(own.base, "or")
			}
			if !isAgent || own.base == w.base || !strings.HasPrefix(verb, w.stem[:3]) {
				return false
			}
			return stemOf(verb) == w.stem || stemOf(verb+"e") == w.stem
		})
	})
}

// isVerbOfRows reports a Chinese verb that starts the name of a table or of its default date, as 报 does 报名日期.
func (m *matcher) isVerbOfRows(at int) bool {
	if !m.words[at].isHan() || at+1 == len(m.words) || !m.glue[m.words[at+1].folded+" "].has(glueAspect) {
		return false
	}
	return slices.ContainsFunc(m.tables, func(t *meaning.Table) bool {
		verb := m.words[at].folded
		return t.Time != nil && strings.HasPrefix(t.Time.Name, verb) || strings.HasPrefix(t.Name, verb)
	})
}
