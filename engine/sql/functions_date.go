package sql

import "strings"

var dateFunctions = []*Function{
	{Name: "CURRENT_DATE", Aliases: []string{"CURDATE"}, Signature: "CURRENT_DATE()", Help: "Today in the workspace's time zone.", bind: readsClock(Date)},
	{
		Name: "NOW", Aliases: []string{"CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP"}, Signature: "NOW()",
		Help: "The time in the workspace's time zone, the same throughout a query.", bind: readsClock(DateTime),
	},
	{Name: "DATE", Aliases: []string{"TO_DATE"}, Signature: "DATE(d)", Help: "The date without its time of day.", bind: takes(returns(Date), asMoment), duckdb: template("{0}")},
	{
		Name: "TIMESTAMP", Signature: "TIMESTAMP(d)", Help: "The value as a DATETIME.",
		bind: takes(func(args []*node) Type { return Type{Kind: DateTime, Scale: args[0].typ.Scale} }, asMoment), duckdb: template("{0}"),
	},
	datePart("YEAR", SmallInt, "The year."),
	datePart("QUARTER", TinyInt, "The quarter, from 1 to 4."),
	datePart("MONTH", TinyInt, "The month, from 1 to 12."),
	datePart("DAY", TinyInt, "The day of the month."),
	datePart("HOUR", TinyInt, "The hour, from 0 to 23."),
	datePart("MINUTE", TinyInt, "The minute."),
	datePart("SECOND", TinyInt, "The second."),
	{
		Name: "DATEDIFF", Signature: "DATEDIFF(a, b)", Help: "The days from b to a, whatever the times of day.",
		bind: takes(returns(Int), asMoment, asMoment), duckdb: template("CAST({0} AS DATE) - CAST({1} AS DATE)"),
	},
}

// readsClock binds the clock as a constant, so that it is part of the cache key and a replay can set it.
func readsClock(kind Kind) binder {
	return func(b binding) *node {
		b.needArgs(0, 0)
		return timeConstant(b.pos, b.now, Type{Kind: kind})
	}
}

func datePart(name string, kind Kind, help string) *Function {
	return &Function{Name: name, Signature: name + "(d)", Help: help, bind: takes(returns(kind), asMoment), duckdb: renamed(strings.ToLower(name))}
}
