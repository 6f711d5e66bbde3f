// Package approval tests, through the real binary, what agents propose and people approve.
package approval
