package duckdb

import (
	"path/filepath"
	"sync"
	"time"

	"github.com/otflash/flash/engine"
)

// spareTime is how long a Workbench waits for the next job, and so how long it keeps its memory.
const spareTime = 2 * time.Second

// A Spare keeps a Workbench between jobs that follow each other closely. Opening one takes as long as a small import.
type Spare struct {
	mu     sync.Mutex
	bench  *Workbench
	under  string
	expiry *time.Timer
}

// Take returns a Workbench that spills into a folder of its own under dir. Every call must have the same options.
// giveBack takes the place of its Close.
func (s *Spare) Take(options Options, dir string) (bench *Workbench, giveBack func(), err error) {
	bench, under := s.swap(nil, "")
	if bench == nil || under != dir {
		closeIfAny(bench)
		options.TempDir = filepath.Join(dir, engine.NewID("flash-spill"))
		bench, err = OpenWorkbench(options)
	}
	return bench, func() {
		earlier, _ := s.swap(bench, dir)
		closeIfAny(earlier)
	}, err
}

// Close closes the Workbench that waits, if there is one.
func (s *Spare) Close() {
	bench, _ := s.swap(nil, "")
	closeIfAny(bench)
}

func (s *Spare) swap(next *Workbench, dir string) (bench *Workbench, under string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.expiry != nil {
		s.expiry.Stop()
	}
	bench, under = s.bench, s.under
	s.bench, s.under, s.expiry = next, dir, nil
	if next != nil {
		s.expiry = time.AfterFunc(spareTime, s.Close)
	}
	return bench, under
}

func closeIfAny(bench *Workbench) {
	if bench != nil {
		_ = bench.Close() // it holds nothing that could be lost
	}
}
