// Package bench holds the benchmarks behind docs/performance.md. They drive the real binary.
package bench
