package sql

import "slices"

// verified reports whether no join can have repeated the rows behind a value.
// Key uniqueness is not known here, so any SUM, AVG or COUNT over a join is unverified.
func verified(value *node, sel *selection) bool {
	return (&repeatCheck{seen: map[*selection]bool{}}).sound(value, sel)
}

type repeatCheck struct{ seen map[*selection]bool }

func (c *repeatCheck) sound(value *node, sel *selection) bool {
	return value.find(func(n *node) bool {
		switch {
		case n.fn != nil && n.fn.countsRows && !n.distinct:
			return c.joins(sel.from)
		case n.subquery != nil && n.subqueryOp == "":
			return !c.allSound(n.subquery)
		case n.field != nil:
			return slices.ContainsFunc(n.field.source.bodies(), func(body *selection) bool { return !c.allSound(body) })
		}
		return false
	}) == nil
}

func (c *repeatCheck) allSound(sel *selection) bool {
	if known, seen := c.seen[sel]; seen {
		return known
	}
	c.seen[sel] = !slices.ContainsFunc(sel.outputs, func(o output) bool { return !c.sound(o.value, sel) })
	return c.seen[sel]
}

func (c *repeatCheck) joins(src *source) bool {
	for pending, seen := []*source{src}, map[*source]bool{nil: true}; len(pending) > 0; pending = pending[1:] {
		if src = pending[0]; seen[src] {
			continue
		}
		if seen[src] = true; src.join != nil {
			return true
		}
		for _, body := range src.bodies() {
			if !body.grouped {
				pending = append(pending, body.from)
			}
		}
	}
	return false
}

// bodies lists the selections that feed a source which is neither a table nor a join.
func (s *source) bodies() []*selection {
	switch {
	case s.cte != nil:
		return []*selection{s.cte.body}
	case s.derived != nil:
		return []*selection{s.derived}
	case s.union != nil:
		return s.union.arms
	}
	return nil
}
