// Package e2e holds the tests and benchmarks that drive the real binary.
package e2e
