package sql

import (
	"maps"
	"slices"

	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// A star stands for all the visible columns, and those may not go together under any one rule. So that joining a
// second group does not break what worked, such a statement is resolved again:
//
//  1. Take the table whose columns were apart. Let its stars stand for the columns of one rule, the widest first.
//  2. Keep the first rule under which the statement resolves. Do the same for a further table that is refused.
//  3. Warn. If no rule will do, the first refusal stands.
//
// A column that a star leaves out is withheld from what reads that star, so that its name cannot bind to another.

// maxStarAttempts bounds how often one statement is resolved again.
const maxStarAttempts = 32

// starRules holds, for some tables, the permit whose columns their stars stand for.
type starRules map[*access.Table]store.Permit

func (r *resolver) statement(query *Query) (*Statement, error) {
	fresh, attemptsLeft := *r, maxStarAttempts
	var attempt func(starRules) (*Statement, error)
	attempt = func(rules starRules) (*Statement, error) {
		again := fresh
		again.starRules = rules
		stmt, err := again.statementOnce(query)
		if err == nil {
			stmt.warnOfStars(rules)
			return stmt, nil
		}
		if stmt == nil || !slices.Contains(again.starred, stmt.apart) {
			return nil, err
		}
		if _, isChosen := rules[stmt.apart]; isChosen {
			return nil, err
		}
		for _, permit := range widestFirst(stmt.apart) {
			if attemptsLeft--; attemptsLeft < 0 {
				break
			}
			more := starRules{stmt.apart: permit}
			maps.Copy(more, rules)
			if found, failure := attempt(more); failure == nil {
				return found, nil
			}
		}
		return nil, err
	}
	return attempt(nil)
}

func widestFirst(table *access.Table) []store.Permit {
	return slices.SortedStableFunc(slices.Values(table.Permits), func(a, b store.Permit) int {
		return len(table.ColumnsOf(b)) - len(table.ColumnsOf(a))
	})
}

func (s *Statement) warnOfStars(rules starRules) {
	for _, table := range s.Tables {
		if permit, isChosen := rules[table]; isChosen {
			s.Narrowed = append(s.Narrowed, message.Warning(
				WarnRowsDependOnColumns, "team/star_under_one_rule", table.Name, listed(table.ColumnsOf(permit))))
		}
	}
}

// underStar returns a source as a star sees it.
func (r *resolver) underStar(src *source) *source {
	if src.scan == nil {
		return src
	}
	r.starred = append(r.starred, src.scan.table)
	permit, isChosen := r.starRules[src.scan.table]
	if !isChosen {
		return src
	}
	narrowed := &source{}
	for i := 0; i <= len(src.fields); i++ {
		for _, hidden := range src.withheld {
			if hidden.after == i {
				narrowed.withheld = append(narrowed.withheld, withheld{name: hidden.name, after: len(narrowed.fields)})
			}
		}
		switch {
		case i == len(src.fields):
		case permit.Gives(src.fields[i].name):
			narrowed.fields = append(narrowed.fields, src.fields[i])
		default:
			left := withheld{name: src.fields[i].name, after: len(narrowed.fields), isVisible: true}
			narrowed.withheld = append(narrowed.withheld, left)
		}
	}
	return narrowed
}
