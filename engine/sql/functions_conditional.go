package sql

var conditionalFunctions = []*Function{
	{Name: "COALESCE", Signature: "COALESCE(x, …)", Help: "The first value that is not NULL.", bind: takesMany(1, unify, asAny), duckdb: renamed("coalesce")},
	{Name: "IFNULL", Aliases: []string{"NVL"}, Signature: "IFNULL(x, y)", Help: "x, or y if x is NULL.", bind: takes(unify, asAny, asAny), duckdb: renamed("coalesce")},
	{Name: "NULLIF", Signature: "NULLIF(x, y)", Help: "x, or NULL if it equals y.", bind: takes(unify, asAny, asAny), duckdb: renamed("nullif")},
	{
		Name: "IF", Signature: "IF(condition, x, y)", Help: "x if the condition holds, else y.",
		bind:   takes(func(args []*node) Type { return unify(args[1:]) }, asBoolean, asAny, asAny),
		duckdb: template("CASE WHEN {0} THEN {1} ELSE {2} END"),
	},
}
