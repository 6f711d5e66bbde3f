package sql

import (
	"cmp"
	"strings"
)

// call parses a call. Each keyword form becomes the plain call that means the same.
func (p *parser) call() Expr {
	name := p.advance()
	p.expect("(")
	call := callOf(name.pos, name.key)
	switch {
	case name.key == "CAST" || name.key == "TRY_CAST" || name.key == "CONVERT":
		return p.conversion(name.pos)
	case name.key == "EXTRACT":
		p.extractArguments(call)
	case name.key == "TRIM":
		p.trimArguments(call)
	case name.key == "POSITION":
		p.positionArguments(call)
	case p.sees("*"):
		call.Args = []Expr{&Star{Pos: p.advance().pos}}
	case !p.sees(")"):
		p.arguments(call)
	}
	p.expect(")")
	if advice, foreign := foreignFunctions[call.Name]; foreign && p.sees("WITHIN") {
		panic(foreignFunction(call.Pos, call.Name, advice))
	}
	if p.accept("FILTER", "(", "WHERE") {
		p.filter(call)
	}
	p.ignoreNulls(call)
	if p.accept("OVER") {
		call.Over = p.window()
	}
	return call
}

func (p *parser) conversion(pos Pos) Expr {
	cast := &Cast{Pos: pos, Expr: p.expr(), Type: Type{Kind: Varchar}}
	switch p.acceptAny("AS", ",", "USING") {
	case "":
		panic(p.unexpected(oneOf("AS")))
	case "USING":
		if p.acceptAny("UTF8", "UTF8MB4") == "" {
			panic(refuse(pos, CodeUnsupported, "sql/other_charset"))
		}
	default:
		cast.Type = p.typeName()
	}
	p.expect(")")
	return cast
}

var (
	extractedParts = map[string]string{"DAYOFWEEK": "DAYOFWEEK", "DAYOFYEAR": "DAYOFYEAR", "DOY": "DAYOFYEAR"}
	// extractedFormats are the compound parts, which Doris gives as text.
	extractedFormats = map[string]string{
		"YEAR_MONTH": "%Y-%m", "DAY_HOUR": "%e %H", "DAY_MINUTE": "%e %H:%i", "DAY_SECOND": "%e %T",
		"HOUR_MINUTE": "%H:%i", "HOUR_SECOND": "%T", "MINUTE_SECOND": "%i:%s",
	}
)

func (p *parser) extractArguments(call *Call) {
	part := strings.ToUpper(p.advance().text)
	p.expect("FROM")
	call.Name = cmp.Or(unitOf(part), extractedParts[part])
	call.Args = []Expr{p.expr()}
	if format, compound := extractedFormats[part]; compound {
		call.Name = "DATE_FORMAT"
		call.Args = append(call.Args, textLiteral(call.Pos, format))
	}
	if call.Name == "" {
		panic(refuse(call.Pos, CodeSyntax, "sql/extract_unit", unitNames))
	}
}

var trimmedSides = map[string]string{"BOTH": "TRIM", "LEADING": "LTRIM", "TRAILING": "RTRIM"}

func (p *parser) trimArguments(call *Call) {
	if next := p.ahead(1).key; trimmedSides[p.peek().key] != "" && next != ")" && next != "," {
		call.Name = trimmedSides[p.advance().key]
	}
	if !p.sees("FROM") {
		call.Args = list(p, p.expr)
	}
	if p.accept("FROM") {
		call.Args = append([]Expr{p.expr()}, call.Args...)
	}
}

func (p *parser) positionArguments(call *Call) {
	p.depth.enter(call.Pos)
	defer p.depth.leave()
	call.Name, call.Args = "LOCATE", []Expr{p.sum()}
	if p.acceptAny("IN", ",") == "" {
		panic(p.unexpected(oneOf("IN")))
	}
	call.Args = append(call.Args, list(p, p.expr)...)
}

// unitFirst are the functions whose first argument is a bare unit, here or in another dialect.
var unitFirst = wordSet("TIMESTAMPDIFF TIMESTAMPADD DATEDIFF")

func (p *parser) arguments(call *Call) {
	call.Distinct = p.acceptAny("ALL", "DISTINCT") == "DISTINCT"
	first := p.peek()
	call.Args = list(p, p.expr)
	if _, bare := call.Args[0].(*Name); bare && unitFirst[call.Name] && len(call.Args) == 3 {
		call.Args[0] = textLiteral(first.pos, strings.ToUpper(first.text))
	}
	if strings.HasPrefix(call.Name, "SUBSTR") && p.accept("FROM") {
		call.Args = append(call.Args, p.expr())
		if p.accept("FOR") {
			call.Args = append(call.Args, p.expr())
		}
	}
	call.OrderBy = p.orderBy()
	if call.Name == "GROUP_CONCAT" && p.accept("SEPARATOR") {
		if len(call.Args) > 1 {
			call.Args = []Expr{callOf(call.Pos, "CONCAT", call.Args...)}
		}
		call.Args = append(call.Args, p.expr())
		if call.OrderBy == nil {
			call.OrderBy = p.orderBy()
		}
	}
	p.ignoreNulls(call)
}

// ignoreNulls reads IGNORE NULLS as the flag that Doris takes.
func (p *parser) ignoreNulls(call *Call) {
	if (call.Name == "FIRST_VALUE" || call.Name == "LAST_VALUE") && p.accept("IGNORE", "NULLS") {
		call.Args = append(call.Args, &Literal{Pos: call.Pos, Kind: BoolLiteral, Text: "TRUE"})
	}
}

// filter reads FILTER (WHERE …) as a CASE around the argument whose NULLs the aggregate skips.
func (p *parser) filter(call *Call) {
	condition := p.expr()
	p.expect(")")
	if fn := functionsByName[call.Name]; fn == nil || fn.kind != aggregate || len(call.Args) == 0 {
		panic(refuse(call.Pos, CodeSyntax, "sql/takes_no_filter", call.Name))
	}
	if isCountStar(call) {
		call.Args[0] = &Literal{Pos: call.Pos, Kind: NumberLiteral, Text: "1"}
	}
	if _, isStar := call.Args[0].(*Star); isStar {
		panic(refuse(call.Pos, CodeSyntax, "sql/takes_no_filter", call.Name+"(*)"))
	}
	skipped := &call.Args[0]
	if strings.HasSuffix(call.Name, "_BY") {
		skipped = &call.Args[len(call.Args)-1]
	}
	*skipped = operation(call.Pos, "CASE", condition, *skipped)
}

func (p *parser) window() *Window {
	if isName(p.peek()) {
		panic(refuse(p.peek().pos, CodeUnsupported, "sql/named_window"))
	}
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
		panic(refuse(pos, CodeSyntax, "sql/frame_backwards"))
	}
	return frame
}

func (p *parser) bound() Bound {
	if p.accept("CURRENT", "ROW") {
		return CurrentRow
	}
	if p.sees("INTERVAL") {
		panic(refuse(p.peek().pos, CodeUnsupported, "sql/frame_of_interval"))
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
	panic(p.unexpected(oneOf("PRECEDING", "FOLLOWING")))
}

func (p *parser) typeName() Type {
	t := p.peek()
	kind, known := typeSpellings[t.key]
	if t.key == "INTERVAL" {
		panic(refuse(t.pos, CodeType, "sql/cast_to_interval"))
	}
	if !known {
		panic(refuse(t.pos, CodeType, "sql/no_type", t.text))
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
		panic(refuse(t.pos, CodeType, "sql/type_size", t.key))
	}
	return typ
}
