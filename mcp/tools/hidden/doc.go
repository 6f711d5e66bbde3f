// Package hidden holds one property: changing data that a user may not see never changes a response to them.
// A family of tools joins it with a file that calls join, as tables_test.go does.
package hidden
