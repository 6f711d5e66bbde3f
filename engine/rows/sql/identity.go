package sql

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
)

// The functions that read who the user is. They are not in the function table: only rules may call them,
// and BindUser replaces them before a rule is resolved.
const (
	currentUser = "CURRENT_USER"
	hasAttr     = "HAS_ATTR"
	// hasValue is the operation that HAS_ATTR becomes: its value, and then the attribute's. No syntax spells it.
	hasValue = "HAS VALUE"
)

// BindUser puts a user's name and attributes in the place of CURRENT_USER() and HAS_ATTR. The result is for
// Resolve; it has no text. To check an expression, bind it to the zero Identity.
func BindUser(expr Expr, who access.Identity) (Expr, error) {
	return TryRewrite(expr, func(part Expr) (Expr, error) {
		call, isCall := part.(*Call)
		if !isCall || call.Name != currentUser && call.Name != hasAttr {
			return nil, nil
		}
		isPlain := !call.Distinct && call.OrderBy == nil && call.Over == nil
		if isPlain && call.Name == currentUser && len(call.Args) == 0 {
			return textLiteral(call.Pos, who.Name), nil
		}
		name, isWellFormed := attributeIn(call)
		if !isPlain || !isWellFormed {
			return nil, message.Error(CodeType, "sql/user_function_form")
		}
		value, err := BindUser(call.Args[1], who)
		bound := &Operation{Pos: call.Pos, Op: hasValue, Args: []Expr{value}}
		for _, held := range who.Attributes[name] {
			bound.Args = append(bound.Args, textLiteral(call.Pos, held))
		}
		return bound, err
	})
}

// attributeIn returns the attribute that a well-formed call of HAS_ATTR names.
func attributeIn(call *Call) (name string, isWellFormed bool) {
	if call.Name != hasAttr || len(call.Args) != 2 {
		return "", false
	}
	literal, isLiteral := call.Args[0].(*Literal)
	if !isLiteral || literal.Kind != StringLiteral || strings.TrimSpace(literal.Text) == "" {
		return "", false
	}
	return strings.ToLower(literal.Text), true
}

// CheckAttributesOnlyAdd refuses a condition that could become true because its user loses an attribute.
// So HAS_ATTR may stand only under AND, OR, IS TRUE and = TRUE.
func CheckAttributesOnlyAdd(condition Expr) error {
	parts := []Expr{condition}
	switch e := condition.(type) {
	case *Call:
		if e.Name == hasAttr {
			parts = e.Args
		}
	case *Operation:
		if e.Op == "IS TRUE" || e.Op == "=" && isTrue(e.Args[1]) {
			return CheckAttributesOnlyAdd(e.Args[0])
		}
		if e.Op == "AND" || e.Op == "OR" {
			errs := engine.Map(e.Args, CheckAttributesOnlyAdd)
			return errs[max(0, slices.IndexFunc(errs, func(err error) bool { return err != nil }))]
		}
	}
	if slices.ContainsFunc(parts, func(part Expr) bool { return len(identityRead(part).Attributes) > 0 }) {
		return message.Error(CodeUnsupported, "sql/attribute_negated")
	}
	return nil
}

func isTrue(expr Expr) bool {
	literal, isLiteral := expr.(*Literal)
	return isLiteral && literal.Kind == BoolLiteral && strings.EqualFold(literal.Text, "TRUE")
}

// identityRead finds what an expression reads of its user.
func identityRead(expr Expr) (read access.IdentityUse) {
	Rewrite(expr, func(part Expr) Expr {
		if call, isCall := part.(*Call); isCall {
			read.Name = read.Name || call.Name == currentUser
			if name, isWellFormed := attributeIn(call); isWellFormed {
				read.Attributes = append(read.Attributes, name)
			}
		}
		return nil
	})
	return read
}

// hasValue resolves what HAS_ATTR became. It is never NULL.
func (r *resolver) hasValue(e *Operation, sc *scope) *node {
	value := r.value(e.Args[0], sc)
	among := []*node{value}
	for _, arg := range e.Args[1:] {
		if held := valueAs(value.typ, e.Pos, arg.(*Literal).Text); held != nil {
			among = append(among, held)
		}
	}
	if len(among) == 1 {
		return literal(&Literal{Pos: e.Pos, Kind: BoolLiteral, Text: "FALSE"})
	}
	apply := func(op string, args ...*node) *node { return r.bind(&node{pos: e.Pos, fn: operators[op], args: args}) }
	return apply("AND", apply("NOT", apply("IS NULL", value)), apply("IN", among...))
}

// valueAs reads an attribute's text as a value of a type. It returns nil for a text that is no such value,
// so that one odd value neither breaks a rule nor changes how the others are compared.
func valueAs(typ Type, pos Pos, written string) *node {
	switch {
	case typ.Kind == Varchar:
		return text(pos, written)
	case typ.IsTemporal():
		return moment(pos, written)
	case typ.Kind == Boolean && engine.IndexFold([]string{"TRUE", "FALSE"}, written) >= 0:
		return literal(&Literal{Pos: pos, Kind: BoolLiteral, Text: written})
	case !typ.IsNumeric() || !numberPattern.MatchString(written) || strings.ContainsAny(written, "eE"):
		return nil
	}
	whole, fraction, _ := strings.Cut(written, ".")
	fraction = strings.TrimRight(fraction, "0")
	isTooFine := !typ.isFloating() && len(fraction) > typ.Scale
	if isTooFine || len(whole)+len(fraction) > MaxPrecision || len(whole)+typ.Scale > MaxPrecision {
		return nil
	}
	if strings.Trim(whole, "+-") == "" {
		whole += "0"
	}
	return number(pos, whole+"."+fraction)
}
