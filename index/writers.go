package index

import (
	"errors"
	"runtime/debug"
	"sync"

	"github.com/blevesearch/bleve/v2/index/scorch"
	bleve "github.com/blevesearch/bleve_index_api"
)

// Bleve writes and merges in goroutines of its own, where a file that was cut short would end the whole process.
// Its callbacks run in those goroutines. One turns such a fault into a panic, which Bleve recovers from by ending the
// goroutine, and the other tells the index of that.

// callbackName is the name of both callbacks in Bleve's registries.
const callbackName = "flash"

// openIndexes maps a folder to its open Index, since Bleve tells a callback only the folder.
var openIndexes sync.Map

func init() {
	scorch.RegistryEventCallbacks[callbackName] = func(event scorch.Event) (goOn bool) {
		if event.Kind == scorch.EventKindPurgerCheck || event.Kind == scorch.EventKindPreMergeCheck {
			debug.SetPanicOnFault(true)
		}
		return true
	}
	scorch.RegistryAsyncErrorCallbacks[callbackName] = func(err error, dir string) {
		if x, isOpen := openIndexes.Load(dir); isOpen && errors.Is(err, scorch.ErrAsyncPanic) {
			x.(*Index).noteLostWriter()
		}
	}
}

func (x *Index) noteLostWriter() {
	x.isDamaged.Store(true)
	x.loseWriter()
}

// write does not wait for a writer that has ended.
func (x *Index) write(batch *bleve.Batch) error {
	written := make(chan error, 1)
	go func() { written <- x.guarded(func() error { return x.bleve.Batch(batch) }) }()
	select {
	case err := <-written:
		return err
	case <-x.writerLost:
		return ErrDamaged
	}
}
