// Package doris runs the real binary on a stand-in for a Doris cluster. The rules are tested in engine/rows/doris.
package doris
