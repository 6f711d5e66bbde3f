package sql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/phrase"
)

// A clause is where an expression stands, which decides what it may hold and how its names bind.
type clause string

const (
	selectClause    clause = "SELECT"
	onClause        clause = "ON"
	whereClause     clause = "WHERE"
	groupClause     clause = "GROUP BY"
	havingClause    clause = "HAVING"
	qualifyClause   clause = "QUALIFY"
	orderClause     clause = "ORDER BY"
	rowFilterClause clause = "ROW FILTER"
)

// AsPhrase names the clause in a message: by its keyword, if it has one.
func (c clause) AsPhrase() phrase.Phrase {
	if c == rowFilterClause {
		return phrase.Of("sql/a_row_filter")
	}
	return phrase.From(string(c))
}

func (c clause) allowsWindows() bool {
	return c == selectClause || c == qualifyClause || c == orderClause
}

func (c clause) allowsAggregates() bool { return c.allowsWindows() || c == havingClause }

func (c clause) seesAliases() bool {
	return c == groupClause || c != selectClause && c.allowsAggregates()
}

// A scope holds the names that an expression can use.
type scope struct {
	parent  *scope
	sel     *selection
	sources []*source
	// items lets an error recognize an alias that is used too early. An output has those before it.
	items       []SelectItem
	clause      clause
	inAggregate bool
}

func (s *scope) in(c clause) *scope {
	inner := *s
	inner.clause = c
	return &inner
}

// selectAll makes the selection pass on every field of src.
func (s *scope) selectAll(src *source) {
	s.sel.from, s.sources = src, []*source{src}
	s.sel.passOn(src, 0)
}

// visibleCTEs lists the innermost first.
func (s *scope) visibleCTEs() []*cte {
	var ctes []*cte
	for ; s != nil && s.sel != nil; s = s.parent {
		ctes = append(ctes, s.sel.ctes...)
	}
	return ctes
}

// lookup binds a name to a column or to an output of the same SELECT, with Doris's precedence.
func (s *scope) lookup(name *Name) *node {
	if name.Table == "" && s.clause.seesAliases() && !s.prefersColumn(name) {
		if value := s.output(name); value != nil {
			return s.admit(value, name.Pos)
		}
	}
	for at := s; at != nil; at = at.parent {
		fields, tableFound := at.fields(name)
		if slices.Contains(fields, withheldField) {
			panic(readsHidden())
		}
		if len(fields) > 1 {
			choices := engine.Map(fields, func(f *field) string { return qualified(f.source.name, f.name) })
			panic(refuse(name.Pos, CodeAmbiguous, "sql/ambiguous_column", name.Column, message.Either(choices)))
		}
		if len(fields) == 1 {
			fields[0].used = true
			value := &node{pos: name.Pos, typ: fields[0].typ, field: fields[0]}
			for inner := s; inner != at; inner = inner.parent {
				inner.sel.outerFields = append(inner.sel.outerFields, value)
			}
			return value
		}
		if tableFound {
			break
		}
	}
	panic(s.unknown(name))
}

// prefersColumn reports whether a name that could be a column or an output's alias means the column here.
func (s *scope) prefersColumn(name *Name) bool {
	fields, _ := s.fields(name)
	if len(fields) != 1 {
		return false
	}
	switch {
	case s.inAggregate || s.clause == groupClause || s.clause == qualifyClause && !s.sel.grouped:
		return true
	case s.clause == orderClause:
		return false
	}
	return slices.ContainsFunc(s.sel.keys, func(key *node) bool { return key.field == fields[0] })
}

// fields finds a name among this scope's own sources, and reports whether its qualifier named one of them.
func (s *scope) fields(name *Name) (found []*field, tableFound bool) {
	for _, src := range s.sources {
		if name.Table != "" && !strings.EqualFold(name.Table, src.name) {
			continue
		}
		tableFound = name.Table != ""
		for _, f := range src.fields {
			if strings.EqualFold(f.name, name.Column) {
				found = append(found, f)
			}
		}
		if slices.ContainsFunc(src.withheld, func(w withheld) bool { return strings.EqualFold(w.name, name.Column) }) {
			found = append(found, withheldField)
		}
	}
	return found, tableFound
}

func (s *scope) output(name *Name) (found *node) {
	for _, out := range s.sel.outputs {
		if !strings.EqualFold(out.name, name.Column) {
			continue
		}
		if found != nil && !found.equal(out.value) {
			panic(refuse(name.Pos, CodeAmbiguous, "sql/repeated_output_name", name.Column))
		}
		found = out.value
	}
	return found
}

func (s *scope) hasName(text string) bool {
	fields, _ := s.fields(&Name{Column: text})
	isAlias := func(o output) bool { return o.aliased && strings.EqualFold(o.name, text) }
	return len(fields) > 0 || slices.ContainsFunc(s.sel.outputs, isAlias)
}

// admit refuses an aggregate or a window function where the clause cannot hold one.
func (s *scope) admit(value *node, pos Pos) *node {
	if s.clause == rowFilterClause {
		if found := cmp.Or(value.find((*node).isWindow), value.find((*node).isAggregate)); found != nil {
			panic(refuse(pos, CodeGrouping, "sql/not_of_one_row", found.fn.Name))
		}
	}
	if found := value.find((*node).isWindow); found != nil && !s.clause.allowsWindows() {
		panic(refuse(pos, CodeGrouping, "sql/misplaced_window", found.fn.Name, s.clause))
	}
	if found := value.find((*node).isAggregate); found != nil && !s.clause.allowsAggregates() {
		panic(refuse(pos, CodeGrouping, "sql/misplaced_aggregate", found.fn.Name, s.clause))
	}
	return value
}

// unknown refuses a name that binds to nothing. It suggests only what the scopes hold, and so nothing that is hidden.
func (s *scope) unknown(name *Name) refusal {
	hasThatAlias := func(item SelectItem) bool { return strings.EqualFold(item.Alias, name.Column) }
	isAlias := name.Table == "" && slices.ContainsFunc(s.items, hasThatAlias)
	if isAlias && (s.clause == whereClause || s.clause == selectClause) {
		return refuse(name.Pos, CodeUnknownColumn, "sql/alias_too_early", name.Column, s.clause)
	}
	if name.MayBeText && name.Table == "" {
		asText := "'" + strings.NewReplacer("'", "''", `\`, `\\`).Replace(name.Column) + "'"
		return refuse(name.Pos, CodeUnknownColumn, "sql/text_in_double_quotes", name.Column, asText)
	}
	var tables, columns []string
	for at := s; at != nil; at = at.parent {
		for _, src := range at.sources {
			tables = append(tables, src.name)
			if name.Table == "" || strings.EqualFold(name.Table, src.name) {
				columns = append(columns, engine.Map(src.fields, func(f *field) string { return f.name })...)
			}
		}
	}
	if name.Table != "" && len(columns) == 0 {
		return refuse(name.Pos, CodeUnknownTable, "sql/no_source", name.Table, message.Suggest(name.Table, tables))
	}
	if name.Table == "" && s.clause.seesAliases() {
		for _, out := range s.sel.outputs {
			if out.aliased {
				columns = append(columns, out.name)
			}
		}
	}
	written := qualified(name.Table, name.Column)
	return refuse(name.Pos, CodeUnknownColumn, "sql/no_column", written, message.Suggest(name.Column, columns))
}
