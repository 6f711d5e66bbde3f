package sql

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
)

// A Function is one row of the function table. A name that is not in the table reaches no engine.
type Function struct {
	Name      string
	Aliases   []string
	Group     string
	Signature string
	Help      string

	kind functionKind
	// ordered aggregates take ORDER BY among their arguments.
	ordered bool
	// countsRows marks aggregates whose result changes when a row is repeated.
	countsRows    bool
	takesInterval bool

	bind   binder
	duckdb emission
}

type functionKind uint8

const (
	scalar functionKind = iota
	aggregate
	windowOnly
)

// A binding is a call on its way to being typed.
type binding struct {
	*node
	now   time.Time
	scope *scope
}

// A binder converts a call's arguments and returns the typed call, or what replaces it.
type binder func(binding) *node

// A typer computes a result type from converted arguments.
type typer func(args []*node) Type

func returns(kind Kind) typer { return func([]*node) Type { return Type{Kind: kind} } }

func likeFirst(args []*node) Type { return args[0].typ }

// takes binds a function with a fixed list of parameters.
func takes(result typer, params ...param) binder { return takesFrom(len(params), result, params...) }

// takesFrom binds a function whose parameters after the first few are optional.
func takesFrom(required int, result typer, params ...param) binder {
	return func(b binding) *node {
		b.needArgs(required, len(params))
		for i, arg := range b.args {
			b.args[i] = params[i](arg)
		}
		b.typ = result(b.args)
		return b.node
	}
}

// takesMany binds a function of at least so many arguments of one kind.
func takesMany(required int, result typer, each param) binder {
	return func(b binding) *node {
		return takesFrom(required, result, slices.Repeat([]param{each}, max(required, len(b.args)))...)(b)
	}
}

func (b binding) needArgs(least, most int) {
	if len(b.args) < least || len(b.args) > most {
		panic(refuse(b.pos, CodeType, "Write it as "+b.fn.Signature+".", "%s does not take %d arguments.", b.fn.Name, len(b.args)))
	}
}

var (
	functionTable   []*Function
	functionsByName = map[string]*Function{}
)

func init() {
	add := func(group string, kind functionKind, functions []*Function) {
		for _, fn := range functions {
			fn.Group, fn.kind = group, kind
			functionTable = append(functionTable, fn)
			for _, name := range append([]string{fn.Name}, fn.Aliases...) {
				functionsByName[name] = fn
			}
		}
	}
	add("Aggregate", aggregate, aggregateFunctions)
	add("Aggregate", scalar, groupingFunctions)
	add("Window", windowOnly, windowFunctions)
	add("Conditional", scalar, conditionalFunctions)
	add("Date", scalar, dateFunctions)
	add("Math", scalar, mathFunctions)
	add("String", scalar, stringFunctions)
}

// Functions returns the function table. It must not be changed.
func Functions() []*Function { return functionTable }

func lookupFunction(call *Call) *Function {
	name := strings.ToUpper(call.Name)
	if fn := functionsByName[name]; fn != nil {
		return fn
	}
	suggestion := ""
	if near := engine.Nearest(name, slices.Sorted(maps.Keys(functionsByName))); len(near) > 0 {
		suggestion = " Did you mean " + strings.Join(near, " or ") + "?"
	}
	panic(refuse(call.Pos, CodeUnknownFunction, "Use a function listed in queryContract, which dfc_table detail returns.", "There is no function %s.%s", name, suggestion))
}
