package question

import (
	"slices"
	"strings"
)

// route parts a text into requests for figures and for passages, and reads the first.
func (r *Reader) route(t text, earlier []item) (q Question) {
	if len(t.words) == 0 {
		return q
	}
	whole := r.match(t)
	hasDocuments := len(r.model.View.KnowledgeBases) > 0
	asked, cited := t, text{}
	if hasDocuments || r.cueAt(t, whole, 0, cueCite) > 0 {
		asked, cited, q.Unread = r.partCitation(t, whole)
		q.Documents = string(cited.typed)
	}
	if len(asked.words) > 0 && len(r.tables) > 0 {
		q.Parts = r.readSentences(asked, earlier)
	}
	// "And the month before?" has no subject to look up.
	hasDocuments = hasDocuments && (r.namesData(t) || len(q.Parts) == 0 || q.Parts[0].Unread != nil)
	isOfNoTable := len(q.Parts) == 0 || hasDocuments && len(q.Parts[0].Readings) == 0 && !r.namesData(t)
	if len(cited.words) == 0 && isOfNoTable {
		return Question{Documents: string(t.typed)}
	}
	if len(cited.words) == 0 && hasDocuments && r.mayBeForDocuments(t, whole, q.Parts) {
		q.Documents, q.IsEither = string(t.typed), true
	}
	for i := range q.Parts {
		if q.Parts[i].Unread = append(q.Parts[i].Unread, q.Unread...); q.Parts[i].Unread != nil {
			q.Parts[i].Readings, q.Parts[i].Err = nil, nil
		}
	}
	q.Unread = nil
	for _, part := range q.Parts {
		q.Unread = append(q.Unread, part.Unread...)
	}
	return q
}

// slice returns the words from one place up to another as a text of their own.
func (r *Reader) slice(t text, from, to int) text {
	if from >= to {
		return text{}
	}
	return r.read(t.between(from, to))
}

// cueAt returns the first place from one on where a cue stands that is no part of a name, or -1.
func (r *Reader) cueAt(t text, spans []span, from int, wanted cue) int {
	for at := from; at < len(t.words); at++ {
		to, senses := r.cues.longest(t.words, at)
		isNamed := func(s span) bool { return s.table() != nil && s.from <= at && to <= s.to && s.cost < costUnusual }
		isCue := slices.ContainsFunc(senses, func(s sense) bool { return s.cue == wanted })
		if isCue && !slices.ContainsFunc(spans, isNamed) {
			return at
		}
	}
	return -1
}

// partCitation cuts off the clause that asks for passages, as in "sales by region, and cite the refund policy".
// doubtful lists its words that may be meant for the figures all the same.
func (r *Reader) partCitation(t text, spans []span) (asked, cited text, doubtful []string) {
	cueAt, topicAt := r.cueAt(t, spans, 0, cueCite), r.cueAt(t, spans, 0, cueTopic)
	at := cueAt
	if cueAt < 0 || topicAt >= 0 && topicAt < cueAt {
		at = topicAt
	}
	if at < 0 || at == topicAt && r.endsInFiller(t, at) && r.asksForFigures(t) {
		return t, text{}, nil
	}
	isBreak := func(i int, of glue) bool {
		_, found := r.glue.longest(t.words, i)
		return found.has(of) && !found.has(glueCompare)
	}
	start, end := at, at
	for start > 0 && !isBreak(start-1, glueJoin|glueStop) && at != cueAt {
		start--
	}
	for end < len(t.words) && !isBreak(end, glueStop) {
		end++
	}
	rest := r.slice(t, 0, start).typed
	if end+1 < len(t.words) {
		rest = slices.Concat(rest, []rune(" "), r.slice(t, end+1, len(t.words)).typed)
	}
	asked = r.read(string(rest))
	afterCue := start
	if at == cueAt {
		afterCue, _ = r.cues.longest(t.words, at)
	}
	cited = r.slice(t, afterCue, end)
	if !r.namesData(asked) {
		// "Check sales by region" and "how do sales compare by region" ask for figures alone.
		figures := r.slice(t, afterCue, len(t.words))
		if len(figures.words) > 0 && topicAt <= 0 && r.asksForFigures(figures) {
			return figures, text{}, nil
		}
		return text{}, r.slice(t, afterCue, len(t.words)), nil
	}
	for _, s := range spans {
		isValueBefore := s.kind == kindValue && s.cost < costUnusual && s.to <= topicAt && at != cueAt
		isPicking := s.glue.has(glueNegation) || s.kind == kindPeriod || isValueBefore
		word := t.between(s.from, s.to)
		if isPicking && s.from >= start && s.to <= end && !slices.Contains(doubtful, word) {
			doubtful = append(doubtful, word)
		}
	}
	if len(cited.words) == 0 {
		cited = asked // "…, and cite"
	}
	return asked, cited, doubtful
}

// endsInFiller reports a text that has only small words from a place on, as 销售额怎么样 does.
func (r *Reader) endsInFiller(t text, from int) bool {
	for from < len(t.words) {
		to, _ := r.glue.longest(t.words, from)
		if to == from {
			return false
		}
		from = to
	}
	return true
}

func (r *Reader) namesData(t text) bool {
	isName := func(s span) bool { return s.table() != nil && s.cost < costOddValue }
	return len(t.words) > 0 && slices.ContainsFunc(r.match(t), isName)
}

func (r *Reader) asksForFigures(t text) bool {
	part := r.readPart(t, r.match(t), nil)
	return len(part.Readings) > 0 && part.Readings[0].isOfFigures()
}

// isOfFigures reports a reading whose words name a figure, unlike one that only mentions things.
func (reading Reading) isOfFigures() bool {
	return slices.ContainsFunc(reading.items, func(it item) bool {
		return it.isAmountLike() || it.isGroup || it.kind == kindRanking
	})
}

// mayBeForDocuments reports a question that the tables cannot answer, and that either has no word that computes
// or says at least as much of other things as of theirs.
func (r *Reader) mayBeForDocuments(t text, spans []span, parts []Part) bool {
	if slices.ContainsFunc(parts, func(p Part) bool { return len(p.Readings) > 0 }) {
		return false
	}
	lead, computes := 0, false
	for _, s := range r.paths(t, spans)[0].spans() {
		isVerb := s.cue == cueAverage && r.endsInFiller(t, s.to) // "what does it mean"
		computes = computes || s.cue != "" && !isVerb || s.kind == kindPeriod || s.glue.has(glueGroup)
		switch {
		case s.kind == kindUnknown && t.words[s.from].isHan():
			lead++ // a word is about two characters
		case s.kind == kindUnknown:
			lead += 2
		case s.table() != nil || s.kind == kindPeriod || s.glue.has(glueBy|glueEach):
			lead -= 2
		}
	}
	return lead >= 0 || !computes
}

// refersBack reports a sentence with a word such as "their".
func (r *Reader) refersBack(t text) bool {
	return slices.ContainsFunc(t.words, func(w word) bool { return r.glue[w.folded+" "].has(glueTheir | glueAlso) })
}

// readSentences reads each sentence that asks for a figure of its own as a part. "Only 2025." qualifies its neighbour.
func (r *Reader) readSentences(t text, earlier []item) []Part {
	var parts []Part
	start := 0
	for at, w := range t.words {
		isLast := at == len(t.words)-1
		endsSentence := r.glue[w.folded+" "].has(glueStop) && !isLast &&
			(w.folded != "." || t.words[at+1].start > w.end)
		if !endsSentence && (!isLast || start == 0) {
			continue
		}
		sentence := r.slice(t, start, at+1)
		part := r.readPart(sentence, r.match(sentence), nil)
		if len(part.Readings) == 0 || !part.Readings[0].isOfFigures() || start > 0 && r.refersBack(sentence) {
			parts = nil
			break
		}
		parts, start = append(parts, part), at+1
	}
	if len(parts) > 1 {
		return parts
	}
	t = r.read(strings.TrimSpace(string(t.typed)))
	return []Part{r.orAsSearch(r.readPart(t, r.match(t), earlier))}
}
