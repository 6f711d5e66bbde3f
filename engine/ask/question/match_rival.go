package question

import (
	"slices"
)

// keepMetricsNames leaves "revenue" to the metric of that name. A column taken for it would lose the metric's filter.
func (m *matcher) keepMetricsNames() {
	metrics := where(m.spans, func(s span) bool { return s.kind == kindMetric && s.cost <= margin })
	m.spans = slices.DeleteFunc(m.spans, func(s span) bool {
		return s.quality != "" && slices.ContainsFunc(metrics, s.isAt)
	})
}

// preferMoney makes "sales" the money of a table of that name, unless its rows are counted.
func (m *matcher) preferMoney() {
	for i, s := range m.spans {
		isMoney := func(other span) bool {
			return other.isAt(s) && (other.quality == qualityMoney || other.kind == kindMetric)
		}
		mayBeMany := m.words[s.to-1].isPlural || m.words[s.from].isHan()
		if s.kind == kindThing && mayBeMany && slices.ContainsFunc(m.spans, isMoney) {
			m.spans[i].cost, m.spans[i].moneyCost = s.cost+costSmallWord, costSmallWord
		}
	}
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

// dropPieces takes away what the words of "at least", "!=" or "March 5, 2025" would mean alone.
func (m *matcher) dropPieces() {
	// "The amount of" counts nothing where there is a column of that name.
	columns := where(m.spans, func(s span) bool { return s.kind == kindColumn && s.cost <= costColumn })
	m.spans = slices.DeleteFunc(m.spans, func(s span) bool {
		isInIt := func(column span) bool { return column.isWithin(s) }
		return s.kind == kindCue && s.cost == costUnusual && slices.ContainsFunc(columns, isInIt)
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
