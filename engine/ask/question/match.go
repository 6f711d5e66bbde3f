package question

import (
	"slices"
	"strings"
	"unicode"

	"github.com/otflash/flash/engine/meaning"
)

// A matcher finds every sense of every stretch of one text.
type matcher struct {
	*Reader
	text
	spans []span
	// stems holds those of the text's words, and squashed its words without gaps.
	stems    map[string]bool
	squashed string
}

func (m *matcher) add(from, to int, s sense) {
	m.spans = append(m.spans, span{from, to, s})
}

// match returns the spans of a text. Each word is in at least one.
func (r *Reader) match(t text) []span {
	m := &matcher{Reader: r, text: t, stems: map[string]bool{}}
	for _, w := range t.words {
		m.stems[w.stem] = true
		m.squashed += w.folded
	}
	for at := range t.words {
		m.matchNumbers(at)
		m.matchPeriods(at)
		m.matchCues(at)
	}
	m.matchNames()
	m.preferMoney()
	m.matchValues()

	m.matchAdjectives()
	m.matchGlue()
	m.dropPieces()

	m.preferWholeNames()
	m.matchMisspellings()

	m.matchQuotations()
	for at := range t.words {
		m.add(at, at+1, sense{kind: kindUnknown, cost: costUnknown})
	}
	return cheapestOfEach(m.spans)
}

// cheapestOfEach keeps each sense of a stretch once.
func cheapestOfEach(spans []span) []span {
	type place struct {
		from, to int
		id       string
		kind     kind
		cue      cue
		glue     glue
		follows  bool
	}
	slices.SortStableFunc(spans, func(a, b span) int { return compareCosts(a.cost, b.cost) })
	seen := map[place]bool{}
	return slices.DeleteFunc(spans, func(s span) bool {
		at := place{s.from, s.to, s.id(), s.kind, s.cue, s.glue, s.follows}
		isRepeat := seen[at]
		seen[at] = true
		return isRepeat
	})
}

func (m *matcher) matchCues(from int) {
	m.cues.at(m.words, from, func(to int, senses []sense) {
		for _, s := range senses {
			switch {
			case s.quality != "":
				m.addQuality(from, to, s)
			case s.cue == cueEvents:
				m.addEvents(from, to)
			case s.cue == cuePeople:
				m.addPeople(from, to, s)
			case s.cue == cueName || s.cue == cueID || s.cue == cueRows || s.cue == cueKind:
				s.cost = costColumn + costQuality // a column that has the word comes first
				m.add(from, to, s)
			case s.cue == cueEarliest && m.hasQuality(senses):
				s.cost = costSmallWord // the oldest member is not the first to have joined
				m.add(from, to, s)
			case s.cue != cueCite && s.cue != cueTopic:

				m.add(from, to, s)
			}
		}
	})
}

// hasQuality reports whether any table has a column for one of some senses.
func (m *matcher) hasQuality(senses []sense) bool {
	return slices.ContainsFunc(senses, func(s sense) bool {
		return s.quality != "" && slices.ContainsFunc(m.tables, func(t *meaning.Table) bool { return m.columnsOf(s.quality, t) != nil })
	})
}

// preferMoney makes "sales" the money of a table of that name, unless its rows are counted.
func (m *matcher) preferMoney() {
	for i, s := range m.spans {
		isMoney := func(other span) bool {
			return other.from == s.from && other.to == s.to && (other.quality == qualityMoney || other.kind == kindMetric)
		}
		if s.kind == kindThing && slices.ContainsFunc(m.spans, isMoney) && (m.words[s.to-1].isPlural || m.words[s.from].isHan()) {
			m.spans[i].cost, m.spans[i].moneyCost = s.cost+costSmallWord, costSmallWord
		}
	}
}

// matchGlue adds the small words.
func (m *matcher) matchGlue() {
	named := slices.Clone(m.spans)
	for from := range m.words {
		m.glue.at(m.words, from, func(to int, found glue) {
			isPeriod := func(s span) bool {
				return s.kind == kindPeriod && (s.from == to || s.from == to+1 && m.glue[m.words[to].folded+" "].has(glueThe))
			}
			if !m.startsRequest(from) && to == from+1 {
				found &^= glueList
				if m.glue[m.words[from].folded+" "] == glueList {
					return
				}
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
	isPlaced := at+1 < len(m.words) && m.glue[m.words[at+1].folded+" "].has(glueIn|glueBy) && m.glue[m.words[at-1].folded+" "].has(glueBe)
	return isPlain || isPlaced || (m.glue[m.words[at-1].folded+" "] | contracted).has(glueDoer)
}

// preferLongWords prices the Chinese characters that are small words alone, where they are part of a longer word.
func (m *matcher) preferLongWords() {
	for i, s := range m.spans {
		if s.to != s.from+1 || !m.words[s.from].isHan() || s.table() != nil {
			continue
		}
		extra := 0.0
		for _, other := range m.spans {
			switch {
			case other.from > s.from || other.to < s.to || other.to-other.from == 1:
			case other.kind == kindGlue:
				extra = max(extra, margin)
			case s.kind == kindGlue && s.glue.has(glueAction|glueIn|glueCloses) && other.cost < costUnusual:
				extra = costSmallWord
			}
		}
		m.spans[i].cost += extra
	}
}

// preferWholeNames prices the words within a name or a value that is said in full.
func (m *matcher) preferWholeNames() {
	wholes := slices.DeleteFunc(slices.Clone(m.spans), func(s span) bool {
		return s.table() == nil || s.to-s.from < 2 || s.cost > costColumn || s.kind == kindValue && s.cost > 0
	})
	for i, s := range m.spans {
		isAround := func(whole span) bool {
			return whole.from <= s.from && s.to <= whole.to && s.to-s.from < whole.to-whole.from
		}
		if slices.ContainsFunc(wholes, isAround) {
			m.spans[i].cost += costPiece
		}
	}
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
	mayMatter := small.glue.within(glueAction | glueNew | glueSingle | glueList | glueTogether | glueDistinct)
	for _, other := range named {
		picksRows := other.kind == kindValue || other.kind == kindFilter || isFlag(other.column)
		switch {
		case other.from != small.from || other.to != small.to:
		case other.kind == kindCue || other.kind == kindNumber:
			cost = max(cost, margin)
		case !mayMatter || other.table() == nil || other.cost >= costOddValue || small.glue.has(glueList) && small.from == 0:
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
			return isAgent && own.base != w.base && verb[:min(len(verb), 3)] == w.stem[:3] && (stemOf(verb) == w.stem || stemOf(verb+"e") == w.stem)
		})
	})
}

// isVerbOfRows reports a Chinese verb that starts the name of a table or of its default date, as 报 does 报名日期.
func (m *matcher) isVerbOfRows(at int) bool {
	if !m.words[at].isHan() || at+1 == len(m.words) || !m.glue[m.words[at+1].folded+" "].has(glueAspect) {
		return false
	}
	return slices.ContainsFunc(m.tables, func(t *meaning.Table) bool {
		return t.Time != nil && strings.HasPrefix(t.Time.Name, m.words[at].folded) || strings.HasPrefix(t.Name, m.words[at].folded)
	})
}

// dropPieces takes away the senses of the words within "at least", "!=" or "March 5, 2025", which mean something else alone.
func (m *matcher) dropPieces() {
	// "The amount of" counts nothing where there is a column of that name.
	columns := slices.DeleteFunc(slices.Clone(m.spans), func(s span) bool { return s.kind != kindColumn || s.cost > costColumn })
	m.spans = slices.DeleteFunc(m.spans, func(s span) bool {
		return s.kind == kindCue && s.cost == costUnusual && slices.ContainsFunc(columns, func(c span) bool { return c.isWithin(s) })
	})

	for _, whole := range slices.Clone(m.spans) {
		isNamed := func(s span) bool {
			return s.table() != nil && s.cost < costOddValue && s.from < whole.to && whole.from < s.to
		}
		var pieces []kind
		switch {
		case whole.to-whole.from == 1:
		case whole.kind == kindCue && !whole.follows && whole.cost == 0 && !slices.ContainsFunc(m.spans, isNamed):
			pieces = []kind{kindCue}
		case whole.kind == kindGlue && whole.glue.has(glueNegation):
			pieces = []kind{kindGlue}
		case whole.kind == kindGlue && whole.glue.has(glueWhich):
			pieces = []kind{kindCue}

		case whole.kind == kindPeriod && !whole.period.lacksYear():
			pieces = []kind{kindPeriod, kindNumber, kindCue}
		}
		if pieces == nil {
			continue
		}
		m.spans = slices.DeleteFunc(m.spans, func(s span) bool {
			isWithin := whole.from <= s.from && s.to <= whole.to && s.to-s.from < whole.to-whole.from
			return isWithin && slices.Contains(pieces, s.kind) && (s.cue == "" || s.cue != whole.cue)
		})
	}
}

// matchAdjectives reads "longer" or "shortest" beside any figure as "more" or "lowest".
func (m *matcher) matchAdjectives() {
	for from := range m.words {
		m.cues.at(m.words, from, func(to int, senses []sense) {
			isBeside := func(s span) bool {
				return s.kind == kindColumn && isMeasure(s.column) && s.quality == "" && (s.from == to || s.to == from-1 || s.to == from)
			}
			for _, s := range senses {
				if s.quality != "" && slices.Contains([]cue{cueAbove, cueBelow, cueHighest, cueLowest}, s.cue) && s.quality != qualityBirth && slices.ContainsFunc(m.spans, isBeside) {
					m.add(from, to, sense{kind: kindCue, cue: s.cue, cost: margin})
				}
			}
		})
	}
}

// closers gives the mark that ends a quotation, by the one that starts it.
var closers = map[string]string{`"`: `"`, "'": "'", "“": "”", "「": "」", "《": "》", "‘": "'", "`": "'"}

// matchQuotations lets quoted text be a value, a name or just that text, and nothing else.
func (m *matcher) matchQuotations() {
	for from := 0; from < len(m.words); from++ {
		first, last, to := m.quotationAt(from)
		if to == 0 {
			continue
		}
		var kept []span
		for _, s := range m.spans {
			isWhole := s.from == first && s.to == last && s.table() != nil && s.quality == ""
			switch {
			case isWhole:
				s.from, s.to, s.cost = from, to, min(s.cost, costColumn)
				kept = append(kept, s)
			case s.to <= from || s.from >= to:
				kept = append(kept, s)
			}
		}
		m.spans = kept
		m.add(from, to, sense{kind: kindQuoted, values: []string{m.between(first, last)}, cost: costUnusual})
		from = to - 1
	}
}

// quotationAt finds the words within the quotation that starts at a place, and its end, which is 0 if there is none.
func (m *matcher) quotationAt(from int) (first, last, to int) {
	opener := m.words[from].folded
	touchesWord := func(at int) bool {
		return at >= 0 && at < len(m.folded) && m.folded[at] < unicode.MaxLatin1 && unicode.IsLetter(m.folded[at])
	}
	if closers[opener] == "" || touchesWord(m.words[from].start-1) {
		return 0, 0, 0
	}
	first = from + 1
	for first < len(m.words) && m.words[first].folded == opener {
		first++
	}
	for last = first + 1; last < len(m.words); last++ {
		if m.words[last].folded == closers[opener] && !touchesWord(m.words[last].end) {
			return first, last, min(last+first-from, len(m.words))
		}
	}
	return 0, 0, 0
}

// minMisspelt is the fewest letters of a word whose slip is mended.
const minMisspelt = 6

// matchMisspellings reads a word that means nothing as the one that it would be with two letters swapped,
// or with a letter single or double. Other slips make other words, so they are left unread.
func (m *matcher) matchMisspellings() {
	for at, w := range m.words {
		isCovered := slices.ContainsFunc(m.spans, func(s span) bool { return s.from <= at && at < s.to })
		if isCovered || len(w.folded) < minMisspelt || strings.ContainsFunc(w.folded, isNoLatinLetter) {
			continue
		}
		for _, known := range m.spellings() {
			if !isSlipOf(w.folded, known) {
				continue
			}
			for _, s := range m.match(m.read(known)) {
				if s.kind != kindUnknown {
					s.cost += costMisspelt
					m.add(at, at+1, s.sense)
				}
			}
		}
	}
}

func isNoLatinLetter(r rune) bool { return r < 'a' || r > 'z' }

func isSlipOf(typed, known string) bool {
	if typed == known || typed[0] != known[0] {
		return false
	}
	if string(slices.Compact([]byte(typed))) == string(slices.Compact([]byte(known))) {
		return true
	}
	for i := 1; i+1 < len(typed) && len(typed) == len(known); i++ {
		if typed[:i]+typed[i+1:i+2]+typed[i:i+1]+typed[i+2:] == known {
			return true
		}
	}
	return false
}
