package sql

var stringFunctions = []*Function{
	{Name: "CONCAT", Signature: "CONCAT(s, …)", Help: "Joins texts; NULL if any is NULL.", bind: takesMany(1, returns(Varchar), asText), duckdb: infix("||")},
	{Name: "LOWER", Aliases: []string{"LCASE"}, Signature: "LOWER(s)", Help: "The text in lower case.", bind: takes(returns(Varchar), asText), duckdb: renamed("lower")},
	{Name: "UPPER", Aliases: []string{"UCASE"}, Signature: "UPPER(s)", Help: "The text in upper case.", bind: takes(returns(Varchar), asText), duckdb: renamed("upper")},
	{Name: "LENGTH", Signature: "LENGTH(s)", Help: "The length in bytes of UTF-8.", bind: takes(returns(Int), asText), duckdb: renamed("strlen")},
	{Name: "CHAR_LENGTH", Signature: "CHAR_LENGTH(s)", Help: "The length in characters.", bind: takes(returns(Int), asText), duckdb: renamed("length")},
	{Name: "REPLACE", Signature: "REPLACE(s, old, new)", Help: "Replaces every occurrence.", bind: takes(returns(Varchar), asText, asText, asText), duckdb: renamed("replace")},
}
