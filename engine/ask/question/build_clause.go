package question

import (
	"slices"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store/catalog"
)

// A clause is conditions and mentioned things that are said together of one owner.
type clause struct {
	places []int
	owner  *thing
	// ownerAt is the place of the owner's item, or -1.
	ownerAt int
	// isDenied marks one that starts with "not", isPredicate one that starts with a verb,
	// and isFurther one that "and" or "but" adds to another.
	isDenied, isPredicate, isFurther bool
}

// clausesOf cuts some of what was said into clauses.
func (b *builder) clausesOf(places []int) (all []clause) {
	for _, at := range places {
		it, last := b.items[at], len(all)-1
		if last >= 0 && !b.startsClause(at, all[last]) {
			all[last].places = append(all[last].places, at)
			continue
		}
		next := clause{places: []int{at}, isDenied: it.lead.has(glueNegation), isPredicate: it.lead.has(gluePredicate)}
		next.ownerAt, next.owner = b.ownerOf(at)
		// In "have a large order", and in 没有超时的订单, the things after the condition are part of the clause.
		earlierAt, earlier := b.thingBefore(at)
		isOwnerSaid := next.ownerAt > at && slices.Contains(b.said, next.ownerAt)
		if isOwnerSaid && earlier != nil && it.lead.has(glueHave|glueAction) {
			next.ownerAt, next.owner = earlierAt, earlier
		}

		if next.isFurther = last >= 0 && it.lead.has(glueJoin|glueBut) && all[last].owner != nil; next.isFurther {
			next.ownerAt, next.owner = all[last].ownerAt, all[last].owner
			b.shareVerb(all[last], at)

		}
		if next.isDenied && !next.isFurther && last >= 0 {
			all[last].places, next.places = b.moveIntoDenial(all[last].places, at)
		}
		all = append(all, next)
	}
	return slices.DeleteFunc(all, func(c clause) bool { return len(c.places) == 0 })
}

// shareVerb gives the "bought" of "bought tea but not rice" to the second clause too.
func (b *builder) shareVerb(earlier clause, at int) {
	if b.items[at].lead.has(gluePredicate | glueExcept) {
		return
	}
	for _, said := range earlier.places {
		b.items[at].lead |= b.items[said].lead & (glueAction | glueHave)
	}
	if first := earlier.places[0]; first > 0 && b.items[first-1].isVerb {
		b.items[at].lead |= glueVerb
	}
}

func (b *builder) startsClause(at int, current clause) bool {
	it := b.items[at]
	repeats := func(earlier int) bool {
		other := b.items[earlier]
		return other.kind == kindThing && other.thing.same(it.thing) ||
			it.testsSameColumn(other) && it.condition.op == catalog.OpIn
	}
	switch {
	case it.lead.has(glueNegation | glueBut | glueStop):
		return true
	case it.lead.has(glueJoin):
		return it.lead.has(gluePredicate) || slices.ContainsFunc(current.places, repeats) || current.isDenied
	case at-1 != slices.Max(current.places) && current.isDenied:
		return true
	case current.isDenied:
		return it.lead.has(glueOwn) && it.isNoun() || it.lead.has(glueBe) && !it.lead.has(glueThat) && !it.isVerb
	}
	return it.lead.has(gluePredicate) && !current.isPredicate && !current.isFurther
}

// moveIntoDenial takes into a denial the period that stands before it, as Chinese has it,
// and the value of "countries where English is not spoken".
func (b *builder) moveIntoDenial(before []int, at int) (kept, denial []int) {
	denies := b.items[at].lead
	isMoved := func(earlier int) bool {
		it := b.items[earlier]
		if it.condition == nil || !denies.has(glueAction|glueHave|glueBe) && b.items[at].kind != kindThing {
			return false
		}
		isPeriodBefore := it.condition.isDefaultDate && (it.isChinese || earlier == 0)
		isSubject := earlier == at-1 && it.lead.has(glueThat) && it.lead.within(glueThat|glueWhich|glueIn)
		return isPeriodBefore && denies.has(glueAction|glueHave) || isSubject && denies.has(glueBe)
	}
	for _, earlier := range before {
		if isMoved(earlier) {
			denial = append(denial, earlier)
		} else {
			kept = append(kept, earlier)
		}
	}
	return kept, append([]int{at}, denial...)
}

// ownerOf finds the things that what stands at a place is said of. There may be none.
func (b *builder) ownerOf(at int) (int, *thing) {
	it := b.items[at]
	// Before its noun, as in "late orders" and 销售额超过一万的客户.
	for i := at + 1; i < len(b.items); i++ {
		next := b.items[i]
		isAdjacent := i == at+1 && next.isNear(glueVerb) && it.kind == kindCondition && it.condition.figure == nil
		isItsNoun := next.lead.has(glueOwn) && next.isChinese || isAdjacent && !it.lead.has(glueNot)
		if found := b.thingAt(i); found != nil && isItsNoun {
			return i, found
		}
		if next.kind != kindCondition && next.kind != kindRanking && !next.isChinese {
			break
		}
	}
	// In "more than one member under 30", the age is that of the members who are counted.
	c := b.at(at - 1).condition
	if c != nil && c.figure != nil && c.figure.counted != nil && !it.lead.has(glueJoin|glueBut|gluePredicate) {
		return at - 1, c.figure.counted
	}
	if earlierAt, earlier := b.thingBefore(at); earlier != nil {
		return earlierAt, earlier
	}
	for i := at + 1; i < len(b.items); i++ {
		if found := b.thingAt(i); found != nil {
			return i, found
		}
	}
	return -1, nil
}

func (b *builder) thingBefore(at int) (int, *thing) {
	for i := at - 1; i >= 0; i-- {
		if found := b.thingAt(i); found != nil {
			return i, found
		}
	}
	return -1, nil
}

// thingAt returns the things that an item names or counts, if something can be said of them.
func (b *builder) thingAt(i int) *thing {
	switch it := b.items[i]; {
	case it.kind == kindFigure && it.figure.per == nil:
		return it.figure.counted
	case it.kind == kindColumn && it.owner.isRows() && !it.isGroup && b.isOutput(it.owner):
		return it.owner
	case it.kind == kindColumn && !b.isOutput(valuesOf(it.column)):
		return nil
	default:
		return it.asThing()
	}
}

// tableAt is the table that a condition or a mentioned thing is of, or nil.
func (b *builder) tableAt(at int) *meaning.Table {
	if c := b.items[at].condition; c != nil {
		return c.table()
	}
	return b.items[at].table()
}

// isFar reports whether one of an owner's things can have several of what stands at a place, of which some may pass.
func (b *builder) isFar(at int, owner *thing) bool {
	it, table := b.items[at], b.tableAt(at)
	switch {
	case owner == nil || table == nil || owner.table == nil:
		return false
	case it.condition == nil:
		return !it.thing.same(owner) && b.isFiner(table, owner)
	case it.condition.column != nil && !owner.isRows() && owner.isNamedBy(it.condition.column):
		return false
	}
	return b.isFiner(table, owner)
}
