// Package sql sends SQL to the real binary, as an agent and from a terminal. The rules are tested in engine/rows.
package sql
