// Package files tests importing, running and removing tables through the real binary. The rules by which files are read
// are tested in engine/load.
package files
