package sql

const commonType = "the common type"

var conditionalFunctions = []*Function{
	define("COALESCE(x, …)", commonType, "The first value that is not NULL.", takesMany(1, unify, asAny),
		renamed("coalesce")),
	define("IFNULL(x, y)", commonType, "x, or y if x is NULL.", takes(unify, asAny, asAny), renamed("coalesce")).
		alias("NVL"),
	define("NULLIF(x, y)", commonType, "x, or NULL if it equals y.", takes(unify, asAny, asAny),
		template("CASE WHEN {0} = {1} THEN NULL ELSE {0} END")),
	define("IF(condition, x, y)", commonType, "x if the condition holds, else y.",
		takes(func(args []*node) Type { return unify(args[1:]) }, asBoolean, asAny, asAny),
		template("CASE WHEN {0} THEN {1} ELSE {2} END")),
	define("GREATEST(x, …)", commonType, "The greatest value; NULL if any is NULL.", takesMany(1, comparedType, asAny),
		emitExtreme("greatest")),
	define("LEAST(x, …)", commonType, "The least value; NULL if any is NULL.", takesMany(1, comparedType, asAny),
		emitExtreme("least")),
	plain("ISNULL(x)", Boolean, "Whether x is NULL.", "{0} IS NULL", asAny).onDoris("({0} IS NULL)"),
	plain("NULL_OR_EMPTY(s)", Boolean, "Whether the text is NULL or empty.", "coalesce({0}, '') = ''", asText),
	plain("NOT_NULL_OR_EMPTY(s)", Boolean, "Whether the text has any character.", "coalesce({0}, '') <> ''", asText),
}

func comparedType(args []*node) Type {
	makeComparable(args)
	return args[0].typ
}

func emitExtreme(name string) emission {
	return func(c emitted) string {
		allPresent := c.placeholders(0, "%s IS NOT NULL", " AND ")
		return fill("CASE WHEN "+allPresent+" THEN "+name+"("+c.placeholders(0, "%s", ", ")+") END", c.args...)
	}
}
