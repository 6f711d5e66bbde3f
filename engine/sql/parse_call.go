package sql

import "strings"

func (p *parser) call() Expr {
	name := p.advance()
	p.expect("(")
	call := &Call{Pos: name.pos, Name: name.key}
	switch {
	case name.key == "CAST" || name.key == "TRY_CAST":
		cast := &Cast{Pos: name.pos, Expr: p.expr()}
		p.expect("AS")
		cast.Type = p.typeName()
		p.expect(")")
		return cast
	case name.key == "EXTRACT":
		call.Name = strings.ToUpper(p.name("a unit such as YEAR"))
		if !timeUnits[call.Name] {
			panic(refuse(name.pos, CodeSyntax, "Write it as EXTRACT(YEAR FROM d).", "EXTRACT takes YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE or SECOND."))
		}
		p.expect("FROM")
		call.Args = []Expr{p.expr()}
	case p.sees("*"):
		call.Args = []Expr{&Star{Pos: p.advance().pos}}
	case !p.sees(")"):
		p.arguments(call)
	}
	p.expect(")")
	if p.accept("OVER") {
		call.Over = p.window()
	}
	return call
}

func (p *parser) arguments(call *Call) {
	call.Distinct = p.acceptAny("ALL", "DISTINCT") == "DISTINCT"
	call.Args = list(p, p.expr)
	if strings.HasPrefix(call.Name, "SUBSTR") && p.accept("FROM") {
		if call.Args = append(call.Args, p.expr()); p.accept("FOR") {
			call.Args = append(call.Args, p.expr())
		}
	}
	call.OrderBy = p.orderBy()
}

func (p *parser) window() *Window {
	p.expect("(")
	window := &Window{}
	if p.accept("PARTITION") {
		p.expect("BY")
		window.PartitionBy = list(p, p.expr)
	}
	window.OrderBy = p.orderBy()
	if unit := p.acceptAny("ROWS", "RANGE"); unit != "" {
		window.Frame = p.frame(unit)
	}
	p.expect(")")
	return window
}

func (p *parser) frame(unit string) *Frame {
	pos, between := p.peek().pos, p.accept("BETWEEN")
	frame := &Frame{Unit: unit, Start: p.bound()}
	if between {
		p.expect("AND")
		frame.End = p.bound()
	}
	if frame.Start > frame.End || frame.Start == UnboundedFollowing || frame.End == UnboundedPreceding {
		panic(refuse(pos, CodeSyntax, "Put the earlier bound first.", "This frame ends before it starts."))
	}
	return frame
}

func (p *parser) bound() Bound {
	if p.accept("CURRENT", "ROW") {
		return CurrentRow
	}
	distance := UnboundedFollowing
	if !p.accept("UNBOUNDED") {
		distance = Bound(p.count())
	}
	switch p.acceptAny("PRECEDING", "FOLLOWING") {
	case "PRECEDING":
		return -distance
	case "FOLLOWING":
		return distance
	}
	panic(p.unexpected("PRECEDING or FOLLOWING"))
}

func (p *parser) typeName() Type {
	t := p.peek()
	kind, known := typeSpellings[t.key]
	if !known {
		panic(refuse(t.pos, CodeType, "Use BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, LARGEINT, DECIMAL(p,s), FLOAT, DOUBLE, VARCHAR, DATE or DATETIME.", "%q is not a type.", t.text))
	}
	p.advance()
	if t.key == "SIGNED" || t.key == "UNSIGNED" || t.key == "DOUBLE" {
		p.acceptAny("INT", "INTEGER", "PRECISION")
	}
	var sizes []int64
	if p.sees("(") {
		sizes = parenthesized(p, p.count)
	}
	typ, valid := sizedType(kind, sizes)
	if !valid {
		panic(refuse(t.pos, CodeType, "DECIMAL takes a precision from 1 to 38 and a scale no larger; DATETIME takes a scale up to 6.", "%s cannot have that size.", t.key))
	}
	return typ
}
