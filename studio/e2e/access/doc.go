// Package access tests signing in, OAuth and permissions through the real binary.
package access
