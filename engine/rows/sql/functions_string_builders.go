package sql

import "fmt"

// DuckTextTooLong is the text whose failed conversion stops DuckDB from building a text past MaxTextBytes.
// Its error function would do too, but being volatile would keep the expression out of joins.
const DuckTextTooLong = "flash: text too long"

// stringBuilders are the functions whose result can be far longer than the query and the data.
var stringBuilders = []*Function{
	define("CONCAT(s, …)", "VARCHAR", "Joins texts; NULL if any is NULL.", takesMany(1, returns(Varchar), asText),
		emitConcat),
	define("CONCAT_WS(separator, s, …)", "VARCHAR", "Joins the texts that are not NULL.",
		takesMany(2, returns(Varchar), asText), emitSeparated),
	define("REPLACE(s, old, new)", "VARCHAR", "Replaces every occurrence.",
		takes(returns(Varchar), asText, asText, asText), emitReplace),
	plain("REPEAT(s, n)", Varchar, "The text n times.",
		"repeat("+atMost("strlen({0}) * CAST({1} AS DOUBLE)", "{0}")+", CASE WHEN {0} = '' THEN {1} * 0 ELSE {1} END)",
		asText, asBigInt),
	plain("SPACE(n)", Varchar, "n spaces.", "repeat("+atMost("{0}", "' '")+", {0})", asBigInt),
	padding("LPAD", "left"),
	padding("RPAD", "right"),
	plain("INSERT(s, start, length, new)", Varchar, "Replaces so many characters from start.",
		atMost("strlen({0}) + strlen({3})", "CASE WHEN {1} < 1 OR {1} > length({0}) THEN {0} || left({3}, {2} * 0)"+
			" ELSE left({0}, {1} - 1) || {3} || CASE WHEN {2} < 0 THEN '' ELSE substring({0}, {1} + {2}) END END"),
		asText, asBigInt, asBigInt, asText).alias("OVERLAY").onDoris("OVERLAY({args})"),
	define("HEX(x)", "VARCHAR", "A whole number, or the bytes of a text, in hexadecimal.",
		takes(returns(Varchar), asIntegerOrText), emitHex),
	plain("TO_BASE64(s)", Varchar, "The text in Base64.", atMost("strlen({0}) * 4 // 3", "to_base64(encode({0}))"),
		asText),
}

// atMost gives the text, or fails if size passes the limit. DuckDB computes constants even in a branch
// that is not taken, so a call that multiplies a text takes this as its argument.
func atMost(size, text string) string {
	const fail = "CAST(CAST('" + DuckTextTooLong + "' AS INT) AS VARCHAR)"
	return fmt.Sprintf("CASE WHEN %s > %d THEN %s ELSE %s END", size, MaxTextBytes, fail, text)
}

func emitSeparated(c emitted) string {
	size := c.placeholders(1, "coalesce(strlen(%s), 0)", " + strlen({0}) + ")
	return fill(atMost(size, "concat_ws("+c.placeholders(0, "%s", ", ")+")"), c.args...)
}

func emitHex(c emitted) string {
	if c.node.args[0].typ.Kind == Varchar {
		return fill(atMost("strlen({0}) * 2", "hex({0})"), c.args...)
	}
	return "hex(" + c.args[0] + ")"
}

func asIntegerOrText(n *node) *node {
	if n.typ.IsNumeric() {
		return asBigInt(n)
	}
	return asText(n)
}

func emitConcat(c emitted) string {
	varying := 0
	for _, arg := range c.node.args {
		if !arg.isConstant() {
			varying++
		}
	}
	if varying < 2 {
		return infix("||")(c)
	}
	return fill(atMost(c.placeholders(0, "strlen(%s)", " + "), c.placeholders(0, "%s", " || ")), c.args...)
}

func emitReplace(c emitted) string {
	old, replacement := c.node.args[1], c.node.args[2]
	cannotGrow := old.isText() && replacement.isText() && len(replacement.text) <= len(old.text)
	if cannotGrow {
		return renamed("replace")(c)
	}
	const occurrences = "(strlen({0}) - strlen(replace({0}, {1}, ''))) // greatest(strlen({1}), 1)"
	const size = "strlen({0}) + " + occurrences + " * (strlen({2}) - strlen({1}))"
	return fill("replace("+atMost(size, "{0}")+", {1}, {2})", c.args...)
}

func padding(name, side string) *Function {
	padded := "CASE WHEN {1} < 0 OR {1} IS NULL THEN NULL WHEN {2} = '' AND {1} > length({0}) THEN ''" +
		" ELSE " + name + "(" + atMost("{1}", "{0}") + ", CAST(least({1}, 1000000) AS INT), {2}) END"
	help := "Pads on the " + side + ", or cuts, to so many characters."
	return plain(name+"(s, length, pad)", Varchar, help, padded, asText, asBigInt, asText)
}

// rewriting makes a replacement by pattern. Only its worst case is known beforehand, so that may be 16 times the limit.
func rewriting(name, help, options string) *Function {
	return plain(name+"(s, pattern, new)", Varchar, help,
		"regexp_replace("+atMost("(strlen({0}) + 1) * strlen({2}) // 16", "{0}")+", {1}, {2}"+options+")", asText,
		asText, asText)
}
