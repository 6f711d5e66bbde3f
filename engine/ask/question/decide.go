package question

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/ask/values"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// CodeNotUnderstood says that a question's words are all known, but make no query together.
var CodeNotUnderstood = engine.Invalid.Code("QUESTION_NOT_UNDERSTOOD")

const (
	// maxDrafts bounds the tries for one path, as each doubt multiplies them.
	maxDrafts = 24
	// MaxRivals is the most readings that are offered to choose from.
	MaxRivals = 4
	// reach is how much dearer than the cheapest words a reading's words may be. Beyond it, the likely meaning is one
	// that Flash cannot build, and another is no answer.
	reach = 3.2
)

// readPart reads a request for figures. earlier holds the items of the question before it, if there was one.
func (r *Reader) readPart(t text, spans []span, earlier []item) Part {
	part := Part{Text: string(t.typed)}
	paths := r.paths(t, spans)
	if part.Unread = unreadIn(t, paths[0]); part.Unread != nil {
		return part
	}
	var readings []Reading
	var first *misfit
	cheapest := slices.MinFunc(paths, func(a, b *path) int { return compareCosts(a.total, b.total) }).total

	for _, p := range paths {
		if p.total > cheapest+reach && !p.isChosen || r.ctx.Err() != nil || unreadIn(t, p) != nil {
			continue
		}
		found, isFollowUp, failure := r.readPath(t, p, earlier)
		if len(readings)+len(found) == 0 && failure != nil && failure.isFinal && p.total < cheapest+margin {
			first = failure
			break
		}
		readings = append(readings, found...)
		tellsMore := failure != nil && !failure.cause.IsZero() && p.total < cheapest+margin
		if first == nil || first.cause.IsZero() && tellsMore {
			first = failure
		}

		part.IsFollowUp = part.IsFollowUp || isFollowUp && len(found) > 0
	}
	var refusal error
	part.Readings, refusal = r.best(readings)
	if part.Readings == nil {
		part.Err = cmp.Or(refusal, notUnderstood(first, part.Text))
		part.isRefused = first != nil && !first.cause.IsZero()
	}
	part.Compares = slices.ContainsFunc(paths[0].spans(), func(s span) bool { return s.glue.has(glueCompare) })
	return part
}

// unreadIn lists the words of a path that have no sense. Those that touch are one.
func unreadIn(t text, p *path) (unread []string) {
	spans := p.spans()
	for i := 0; i < len(spans); i++ {
		from := spans[i].from
		if spans[i].kind != kindUnknown {
			continue
		}
		touchesNext := func() bool { return t.words[spans[i].from].end == t.words[spans[i+1].from].start }
		for i+1 < len(spans) && spans[i+1].kind == kindUnknown && touchesNext() {
			i++
		}
		unread = append(unread, t.between(from, spans[i].to))
	}
	return unread
}

func notUnderstood(at *misfit, whole string) error {
	switch {
	case at != nil && !at.cause.IsZero():
		return message.Error(CodeNotUnderstood, "question/because", at.cause)
	case at != nil && at.word != "":
		return message.Error(CodeNotUnderstood, "question/misfit", at.word)
	}
	return message.Error(CodeNotUnderstood, "question/misfit", strings.TrimSpace(whole))
}

// readPath drafts one path, once for each way to settle its doubts.
func (r *Reader) readPath(t text, p *path, earlier []item) (readings []Reading, isFollowUp bool, first *misfit) {
	spans := p.spans()
	var picks []pick
	for _, s := range spans {
		if s.kind != kindGlue {
			picks = append(picks, pick{word: t.between(s.from, s.to), id: s.id(), isValue: s.kind == kindValue})
		}
	}
	decisions := []int{}
	for tries := 0; decisions != nil && tries < maxDrafts; tries++ {
		d := &draft{
			Reader: r, items: itemsOf(t, spans), cost: p.total, picks: slices.Clone(picks), decisions: decisions,
		}
		for _, s := range spans {
			if s.glue.has(glueNegation) {
				d.denials++
			}
		}
		d.earlierYear, d.isAfterQuestion = yearIn(earlier), earlier != nil
		d.applyRules()
		if earlier != nil && d.misfit == nil {
			isFollowUp = d.layOver(earlier)
		}
		items := slices.Clone(d.items)
		items[len(items)-1].vias = slices.Clone(d.vias)

		b := d.build()
		if d.misfit == nil {
			readings = append(readings, b.reading(items))
		}
		first, decisions = cmp.Or(first, d.misfit), d.nextDecisions()
	}
	return readings, isFollowUp, first
}

func (b *builder) reading(items []item) Reading {
	terms := engine.Map(b.picks, func(p pick) keyword.Term { return keyword.Term{Word: p.word, Meaning: p.id} })
	return Reading{
		Reading: keyword.Reading{Query: b.Query, Terms: terms, Absent: b.absent, Cautions: b.cautions},
		cost:    b.cost, picks: b.picks, items: items,
	}
}

func (r *Reader) isChosen(word, id string) bool {
	for _, choice := range slices.Backward(r.choices) {
		if values.Fold(choice.Word) == values.Fold(word) {
			return choice.ID == id
		}
	}
	return false
}

// best returns the cheapest reading that the planner takes, with its rivals. If it takes none, it says why.
func (r *Reader) best(readings []Reading) (rivals []Reading, refusal error) {
	for _, choice := range r.choices {
		misses := func(reading Reading) bool { return !reading.has(choice) }
		isPossible := slices.ContainsFunc(readings, func(other Reading) bool { return other.has(choice) })
		if isPossible && r.isChosen(choice.Word, choice.ID) {
			readings = slices.DeleteFunc(readings, misses)
		}
	}
	slices.SortStableFunc(readings, func(a, b Reading) int { return compareCosts(a.cost, b.cost) })
	seen := map[string]bool{}
	for _, reading := range readings {
		if len(rivals) == MaxRivals || len(rivals) > 0 && reading.cost-rivals[0].cost > valueMargin {
			break
		}
		if len(rivals) > 0 && !reading.rivals(rivals[0]) || seen[reading.id()] {
			continue
		}
		seen[reading.id()] = true
		if _, err := typed.Compile(r.model, reading.Query, r.now); err != nil {
			refusal = cmp.Or(refusal, err)
			continue
		}
		rivals = append(rivals, reading)
	}
	return withChoices(r.withoutPublished(rivals)), refusal
}

// rivals reports a reading that is nearly as cheap as the best.
func (reading Reading) rivals(best Reading) bool {
	const rounding = 1e-6
	differsInValues := !slices.ContainsFunc(reading.picks, func(p pick) bool {
		return !p.isValue && !slices.Contains(best.picks, p)
	})
	if differsInValues {
		return reading.cost-best.cost < valueMargin-rounding
	}
	return reading.cost-best.cost < margin-rounding
}

// withoutPublished keeps a published model from turning an answer into a doubt: its measures
// win clearly, or not at all.
func (r *Reader) withoutPublished(rivals []Reading) []Reading {
	isPublished := func(reading Reading) bool {
		return slices.ContainsFunc(reading.Query.Measures, func(m catalog.Measure) bool {
			metric, err := r.model.Metric(m.Metric)
			return err == nil && metric.Publication != nil
		})
	}
	if len(rivals) < 2 || !slices.ContainsFunc(rivals, func(reading Reading) bool { return !isPublished(reading) }) {
		return rivals
	}
	return slices.DeleteFunc(rivals, isPublished)
}

// id names a reading by its query.
func (reading Reading) id() string {
	hash, _ := engine.CanonicalSHA256(reading.Query) // a query always marshals
	return "reading:" + hash[:12]
}

func (reading Reading) has(choice keyword.Choice) bool {
	isIt := func(p pick) bool { return p.id == choice.ID && values.Fold(p.word) == values.Fold(choice.Word) }
	return slices.ContainsFunc(reading.picks, isIt) || choice.ID == reading.id()
}

// withChoices says for each rival what picks it: its sense of the first word on which they
// differ, if it alone has that.
func withChoices(rivals []Reading) []Reading {
	if len(rivals) < 2 {
		return rivals
	}
	isShared := func(p pick) bool {
		return !slices.ContainsFunc(rivals, func(other Reading) bool { return !slices.Contains(other.picks, p) })
	}
	word := ""
	for _, reading := range rivals {
		if at := slices.IndexFunc(reading.picks, func(p pick) bool { return !isShared(p) }); at >= 0 {
			word = cmp.Or(word, reading.picks[at].word)
		}
	}
	for i, reading := range rivals {
		id := reading.id()
		for _, p := range reading.picks {
			others := where(rivals, func(other Reading) bool { return slices.Contains(other.picks, p) })
			if p.word == word && len(others) == 1 {
				id = p.id
			}
		}
		kind, path, _ := strings.Cut(id, ":")
		rivals[i].Word, rivals[i].Choice = cmp.Or(word, "?"), keyword.Candidate{ID: id, Kind: kind}
		if kind == "column" || kind == "value" {
			rivals[i].Choice.Table, rivals[i].Choice.Column, _ = strings.Cut(path, ".")
		}
	}
	return rivals
}
