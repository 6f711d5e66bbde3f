package extract

import (
	"context"
	"io"
	"runtime"
	"syscall"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// A pdfEngine runs PDFium as WebAssembly, with a new instance for each file.
type pdfEngine struct {
	pool pdfium.Pool
	// memoryLimit is the most bytes that the next instance may have, and exhausted says that it asked for more.
	memoryLimit int
	exhausted   bool
}

func startPDFEngine(cacheDir string) (*pdfEngine, error) {
	dropDamagedCode(cacheDir)
	defer saveCodeSums(cacheDir)
	cache, err := wazero.NewCompilationCacheWithDir(cacheDir)
	if err != nil {
		return nil, err
	}
	e := &pdfEngine{}
	ctx := experimental.WithMemoryAllocator(context.Background(), e)
	features := api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling
	e.pool, err = webassembly.Init(webassembly.Config{
		Context:       experimental.WithCompilationWorkers(ctx, min(runtime.NumCPU(), 4)),
		MaxIdle:       1,
		MaxTotal:      1,
		FSConfig:      wazero.NewFSConfig(), // empty, which keeps the engine from every file of the machine
		Stdout:        io.Discard,
		Stderr:        io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().WithCoreFeatures(features).WithCompilationCache(cache),
	})
	return e, err
}

// Allocate maps an instance's memory at its full size. Pages cost nothing until they are used, and growing
// copies nothing, where a slice on the heap would for a moment take twice the room.
func (e *pdfEngine) Allocate(_, _ uint64) experimental.LinearMemory {
	// If this fails the instance gets no memory, and is exhausted.
	mapped, _ := syscall.Mmap(-1, 0, e.memoryLimit,
		syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	e.exhausted = false
	return &pdfMemory{e, mapped}
}

type pdfMemory struct {
	engine *pdfEngine
	mapped []byte
}

func (m *pdfMemory) Reallocate(size uint64) []byte {
	if size > uint64(len(m.mapped)) {
		m.engine.exhausted = true
		return nil
	}
	return m.mapped[:size]
}

func (m *pdfMemory) Free() { _ = syscall.Munmap(m.mapped) } // it fails only for what was never mapped
