package engine

import "github.com/otflash/flash/store/phrase"

// Progress tells how far a long job has come. Total is zero while it is unknown.
type Progress struct {
	Step  phrase.Phrase `json:"step"`
	Done  int64         `json:"done"`
	Total int64         `json:"total"`
}

// A Reporter receives a job's progress, possibly from several goroutines.
type Reporter func(Progress)

// Silent is the Reporter of a job that nobody watches.
func Silent(Progress) {}
