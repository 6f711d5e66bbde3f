// Package knowledge tests documents, search and evidence through the real binary.
package knowledge
