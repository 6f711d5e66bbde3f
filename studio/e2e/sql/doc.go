// Package sql holds the tests that send SQL to the real binary.
package sql
