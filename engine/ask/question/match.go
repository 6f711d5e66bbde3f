package question

import (
	"slices"
	"unicode"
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
	m.keepMetricsNames()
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
