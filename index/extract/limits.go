package extract

import "time"

// The limits on one document.
const (
	MaxFileBytes = 100 << 20
	MaxTextBytes = 20 << 20
	// maxTags bounds the XML of an Office file. A thousand pages have about a million.
	maxTags = 3_000_000
)

var (
	// ErrTooLarge refuses a file past the limits.
	ErrTooLarge = refuse("extract/too_large", MaxFileBytes>>20, MaxTextBytes>>20)
	// ErrTooComplex refuses a file that takes far more memory than one of its size should.
	ErrTooComplex = refuse("extract/too_complex")
)

// What a file may take grows with its size, so that a small one is refused quickly and a large one is still read.

func timeFor(size int) time.Duration {
	const bytesPerSecond = 10 << 10
	return min(30*time.Second+time.Duration(size/bytesPerSecond)*time.Second, 30*time.Minute)
}

// heapFor is the worker's own memory. A PDF takes most of its share in the engine.
func heapFor(name string, size int) int {
	if extensionOf(name) == ".pdf" {
		return min(160<<20+50*size, 1<<30)
	}
	return min(280<<20+200*size, 3<<30)
}

func pdfMemoryFor(size int) int { return min(96<<20+100*size, 2<<30) }
