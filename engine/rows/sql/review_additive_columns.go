package sql

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// This file says whether a stored column adds up: by its declaration, or else by what was guessed of it.

func (c *additiveCheck) judgeColumn(column tableColumn) misfit {
	declaredAs := func(kind figure, declaration string) misfit {
		return misfit{figure: kind, what: phrase.Of("review/declared_as", column.path(), declaration)}
	}
	switch {
	case column.Column == nil, column.Aggregate == "sum":
		return misfit{}
	case c.stmt.isDeclaredKey(column):
		return misfit{figure: identifier, what: phrase.Of("review/declared_key", column.path())}
	case catalog.IsNone(column.Aggregate):
		found := declaredAs(level, "aggregate: none")
		found.kinds = c.moments
		return found
	case column.Aggregate != "":
		return declaredAs(rate, "aggregate: "+column.Aggregate)
	case column.Role == catalog.RoleDimension, column.Role == catalog.RoleTime:
		return declaredAs(rate, "role: "+string(column.Role))
	}
	found := c.judgeGuess(column)
	found.guessed = column.path()
	return found
}

func (c *additiveCheck) judgeGuess(column tableColumn) misfit {
	guess, name := column.table.Guess.Columns[strings.ToLower(column.Name)], column.Name
	switch {
	case column.Role != "" && column.Role != guess.Role:
		return misfit{} // the rest of the guess went with its role
	case guess.Role == catalog.RoleKey:
		return misfit{figure: identifier, what: phrase.Of("review/guessed_label")}
	case guess.Role == catalog.RoleDimension:
		return misfit{figure: position, what: phrase.Of("review/guessed_label")}
	case guess.Aggregate == "avg":
		return misfit{figure: rate, what: phrase.Of("review/guessed_mean"), isWeak: !isMeanName(name)}
	case !catalog.IsNone(guess.Aggregate):
		return misfit{}
	case isPlaceName(name):
		return misfit{figure: position, what: phrase.Of("review/guessed_label")}
	case !isRunningName(name) && !isBalanceName(name):
		// Such as a discount that may be an amount or a percentage, or a limit.
		return misfit{figure: rate, isWeak: true}
	case !isRunningName(name) && holdsEachThingOnce(column.table):
		return misfit{}
	}
	return misfit{figure: level, what: phrase.Of("review/guessed_level"), kinds: c.moments}
}

// holdsEachThingOnce is true of a table of accounts, and false of one of their transactions or monthly statements.
func holdsEachThingOnce(table *access.Table) bool {
	guess := table.Guess
	isDated := guess.TimeVia != "" || guess.Time != "" || len(datingColumns(table)) > 0
	return !isDated || len(guess.Key) == 1 && guess.Title != ""
}

func (s *Statement) isDeclaredKey(column tableColumn) bool {
	if column.Role != "" {
		return column.Role == catalog.RoleKey
	}
	standsForAThing := column.Entity != "" && !catalog.IsNone(column.Entity)
	return standsForAThing || engine.IndexFold(sourceOf(s.view, column.table).Key, column.Name) >= 0
}

// isTheKey reports whether a stored field is its table's whole key, declared or guessed.
func (s *Statement) isTheKey(stored *field) bool {
	table := stored.source.scan.table
	key := []string(sourceOf(s.view, table).Key)
	if len(key) == 0 {
		key = table.Guess.Key
	}
	return slices.EqualFunc(key, []string{stored.name}, strings.EqualFold)
}
