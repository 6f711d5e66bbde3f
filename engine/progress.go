package engine

import "github.com/otflash/flash/store/phrase"

// Progress tells how far a long job has come. Total is zero while it is unknown.
type Progress struct {
	Step  phrase.Phrase `json:"step"`
	Done  int64         `json:"done"`
	Total int64         `json:"total"`
	// IsNotice marks a step that is a sentence, which a person should read before the job goes on.
	IsNotice bool `json:"notice,omitzero"`
}

// A Reporter receives a job's progress, possibly from several goroutines.
type Reporter func(Progress)

// Silent is the Reporter of a job that nobody watches.
func Silent(Progress) {}
