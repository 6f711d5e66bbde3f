package business

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// Which records a user has to do with is a condition on their fields, for each object and state.
// It is worked out role by role and then added up, so a further role never takes a record away,
// and never lends one role's commands to another's records.

// The conditions that need no evaluation.
const (
	always Expression = "TRUE"
	never  Expression = "FALSE"
)

func anyOf(conditions ...Expression) Expression { return joined(conditions, " OR ", never, always) }

func allOf(conditions ...Expression) Expression { return joined(conditions, " AND ", always, never) }

func joined(conditions []Expression, operator string, neutral, decisive Expression) Expression {
	parts := filter(slices.Compact(slices.Sorted(slices.Values(conditions))), func(c Expression) bool {
		return c != neutral
	})
	switch {
	case slices.Contains(parts, decisive):
		return decisive
	case len(parts) == 0:
		return neutral
	case len(parts) == 1:
		return parts[0]
	}
	enclosed := engine.Map(parts, func(c Expression) string { return "(" + string(c) + ")" })
	return Expression(strings.Join(enclosed, operator))
}

func (q Query) condition() Expression {
	if q.Where == "" {
		return always
	}
	return q.Where
}

// reachOf is the condition on the records that a role's commands work on. Those are what its queries list.
// In a state that none of them covers, a record must meet the conditions of them all.
func (def Definition) reachOf(role, object, state string) Expression {
	queries := filter(def.Queries, func(q Query) bool { return q.Object == object && slices.Contains(q.Roles, role) })
	if covering := filter(queries, func(q Query) bool { return q.covers(state) }); len(covering) > 0 {
		return anyOf(engine.Map(covering, Query.condition)...)
	}
	return allOf(engine.Map(queries, Query.condition)...)
}

// reach is the condition on the records that the user reaches through any of some roles.
func (d systemView) reach(roles []string, object, state string) Expression {
	held := filter(d.roles, func(role string) bool { return slices.Contains(roles, role) })
	return anyOf(engine.Map(held, func(role string) Expression { return d.Definition.reachOf(role, object, state) })...)
}

// readable is the condition on the records that one of the user's queries lists, or that a plan which they may
// make or approve would show.
func (d systemView) readable(object, state string) Expression {
	if d.user.Role == store.RoleAdmin {
		return always
	}
	var roles []string
	for _, q := range d.Definition.Queries {
		if q.Object == object && q.covers(state) {
			roles = append(roles, q.Roles...)
		}
	}
	for _, c := range d.Definition.Commands {
		if c.Object == object && slices.Contains(c.From, state) {
			roles = slices.Concat(roles, c.Roles, c.approvers())
		}
	}
	return d.reach(roles, object, state)
}

// reaches reports whether the user reaches a record through any of some roles.
func (d systemView) reaches(roles []string, record Record) (bool, error) {
	return d.meets(record, d.reach(roles, record.Object, record.State))
}

// commandsOn lists the commands that the user may run on a record.
func (d systemView) commandsOn(record Record) ([]string, error) {
	types := []string{}
	for _, command := range d.commandsFrom(record.Object, record.State) {
		reached, err := d.reaches(command.Roles, record)
		if err != nil {
			return nil, err
		}
		if reached {
			types = append(types, command.Type)
		}
	}
	return types, nil
}
