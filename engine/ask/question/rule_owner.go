package question

import (
	"slices"

	"github.com/otflash/flash/engine/meaning"
)

// qualifyColumns makes one item of "customer city", "kinds of product" and "delivery month".
func (d *draft) qualifyColumns() {
	for i := 0; i < len(d.items); i++ {
		it, next := d.items[i], d.at(i+1)
		isBeforeGrain := next.isGrain() && !next.thing.isFrequency
		switch {
		case it.is(cueKind):
			d.resolveKind(i)
		case it.is(cueRows) && d.at(i-1).isNoun() && it.isNear(0) && d.at(i-1).thing.isRows():
			d.drop(i) // "payment records" are payments
		case it.kind == kindColumn && isDate(it.column) && isBeforeGrain && next.isNear(glueVerb):
			d.join(i, i+1, withDate(next, it.column))
		case it.isThings() && !it.isPlural && isBeforeGrain && next.isNear(0):
			d.join(i, i+1, withDate(next, it.thing.table.Time))
		case it.isGrain() && next.kind == kindColumn && isDate(next.column) && next.isNear(glueOf):
			d.join(i, i+1, withDate(it, next.column))
		case it.isGrain() && next.isGrain() && next.isNear(glueOf) && !next.thing.isFrequency:
			d.fail(it) // a day of the week is neither a day nor a week
		case d.qualifiesNext(i):
			next.owner, next.isCompound = it.thing, true
			if it.isPlural {
				d.cost += costElsewhere
			}

			d.join(i, i+1, next)
		case it.isNoun() && !it.isPlural && next.isCategory() && next.lead == 0 && !it.lead.has(glueEach|glueBy):
			d.cost += costElsewhere
		case it.isCategory() && next.isCategory() && next.lead == 0 && next.column == next.column.Table.Title:
			d.cost += costSmallWord // "region name" is the region
		case d.isKindOfNext(i):
			it.owner = next.thing
			d.join(i, i+1, it)
		}
	}
}

func withDate(grain item, date *meaning.Column) item {
	dated := *grain.thing
	if date != nil {
		dated.table, dated.key = date.Table, date
	}
	grain.thing = &dated
	return grain
}

// qualifiesNext reports a thing that only says whose column the next item is.
func (d *draft) qualifiesNext(i int) bool {
	it, next, before := d.items[i], d.at(i+1), d.at(i-1)
	isAdjacent := next.isNear(0) && !next.lead.has(glueArticle)
	if !it.isThings() || !isAdjacent || next.isVerb || it.isAdjective || next.isAdjective {
		return false
	}
	if next.is(cueName, cueID) || next.isCategory() && !isFlag(next.column) && next.column.Table == it.thing.table {
		return true
	}
	isSubject := it.isPlural || it.lead.has(glueEach|gluePer|glueBy|glueWhich) || before.kind == kindNumber ||
		before.is(cueCount)
	return next.isMeasure() && !isSubject
}

// isKindOfNext reports "which category of product", where the categories are what is spoken of.
func (d *draft) isKindOfNext(i int) bool {
	it, next := d.items[i], d.at(i+1)
	isSubject := it.lead.has(glueWhich|glueEach|glueBy|gluePer) || d.at(i-1).is(cueCount, cueCommonest, cueRarest)
	return isSubject && it.isCategory() && next.isNoun() && next.lead == glueOf && next.thing.table == it.column.Table
}

// resolveKind reads "types of X" as the column X or, of things, as their column of types.
func (d *draft) resolveKind(i int) {
	next := d.at(i + 1)
	if next.isCategory() {
		d.remove(i)
		return
	}
	if next.isThings() {
		if column := d.columnEndingIn(next.thing.table, d.names.kinds); column != nil {
			d.join(i, i+1, item{sense: sense{kind: kindColumn, column: column}, owner: next.thing})
			return
		}
	}
	d.fail(d.items[i])
}

// findOwners ties each column to the thing that it is said to be of, and finds what "name" and "id" then mean.
func (d *draft) findOwners() {
	for i, it := range d.items {
		if it.kind != kindColumn && !it.is(cueName, cueID) {
			continue
		}
		owner, isSaid := it.owner, true
		if owner == nil {
			owner, isSaid = d.ownerOfColumn(i)
		}
		switch {
		case it.kind == kindCue:
			d.resolveNameOf(i, owner)
		case owner == nil:
		case isSaid && owner.isEntity && it.column == it.column.Table.Title:
			d.cost += costSmallWord // the name of a song is not that of its row
		case owner.table == it.column.Table && isSaid:
			d.items[i].owner = owner
		case owner.table == it.column.Table:
		case isSaid && !it.isMeasure():
			d.cost += costElsewhere + costUnusual
		default:
			d.cost += costElsewhere
		}
	}
}

// ownerOfColumn finds the thing after "of" that a list of columns leads to, or the one before "'s".
// Failing that, it returns the nearest thing, and isSaid is false.
func (d *draft) ownerOfColumn(i int) (owner *thing, isSaid bool) {
	if it := d.items[i]; it.lead.has(glueOwn) && d.namedBy(i-1) != nil {
		return d.namedBy(i - 1), true
	}
	isSaidOfEarlier := d.items[i].lead.has(glueHave|glueTheir) || i > 0 && d.items[i].lead.has(glueThat)
	next := i + 1
	isListed := func(it item) bool { return it.lead.has(glueJoin) && !it.isNoun() && it.kind != kindEnd }
	for isListed(d.at(next)) || d.at(next).is(cueName, cueID) {
		if d.at(next).is(cueCount) || d.at(next).isAggregate() {
			next++
		}
		next++
	}
	if !isSaidOfEarlier && d.at(next).lead.has(glueOf|glueIn|glueEach) && !d.at(next).lead.has(gluePredicate) {
		for at := next; at == next || d.at(at).isNear(glueOf); at++ {
			// A value that stands before a thing only says which of them.
			if found := d.namedBy(at); found != nil && (d.items[at].isNoun() || !d.at(at+1).isNoun()) {
				return found, true
			}
			if d.at(at).kind == kindEnd {
				break
			}
		}
	}
	isThing := func(it item) bool { return it.isThings() }
	if before := d.at(i - 1); before.kind == kindValue && d.items[i].lead.has(glueThat) {
		return rowsOf(before.column.Table), false
	}
	// What "and" adds to the request is of the things that the question began with.
	isAdded := d.items[i].lead.has(glueJoin|glueStop) &&
		d.items[i].isNear(glueJoin|glueStop|glueAlso|glueTheir|glueBe|glueList)
	isTested := d.at(i+1).kind == kindNumber || d.at(i+1).isComparison()
	if at := d.find(0, isThing); at >= 0 && at < i && isAdded && !isTested {
		return d.items[at].thing, d.items[i].lead.has(glueTheir)
	}
	if at := d.findBefore(i, func(it item) bool { return isThing(it) || it.owner != nil }); at >= 0 {
		if d.items[at].owner != nil {
			return d.items[at].owner, false
		}
		return d.items[at].thing, false
	}
	if at := d.find(i, isThing); at >= 0 {
		return d.items[at].thing, false
	}
	return nil, false
}

// namedBy returns the things that an item is, or that it names one of.
func (d *draft) namedBy(i int) *thing {
	switch it := d.at(i); {
	case it.isThings():
		return it.thing
	case it.kind == kindValue && slices.Contains(d.titles(rowsOf(it.column.Table)), it.column):
		return rowsOf(it.column.Table)
	}
	return nil
}

func (d *draft) resolveNameOf(i int, owner *thing) {
	it := &d.items[i]
	switch next := d.at(i + 1); {
	case it.cue == cueName && d.at(i-1).isCategory() && it.isNear(0):
		*it = item{sense: d.items[i-1].sense, text: it.text, lead: glueAnd} // "region name" is the region
	case it.cue == cueName && next.isCategory() && next.isNear(glueOf):
		it.sense = next.sense
	case it.cue == cueName && d.at(i-1).kind == kindQuoted:
	case owner == nil:
		d.fail(*it)
	case it.cue == cueID && owner.identifier() != nil:
		it.sense, it.owner = sense{kind: kindColumn, column: owner.identifier()}, owner
	case it.cue == cueName && len(d.titles(owner)) == 1:
		it.sense, it.owner = sense{kind: kindColumn, column: d.titles(owner)[0]}, owner
	case it.cue == cueName && len(d.titles(owner)) > 1:
		it.sense, it.isAsked = sense{kind: kindThing, thing: owner}, true
	default:
		d.fail(*it)
	}
}
