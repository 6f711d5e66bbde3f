package daemon

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync"
)

// Version returns the release that this binary was built from, or "devel".
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// buildID tells this binary from any other, and is the same for its copies. The linker
// puts a hash of the whole program near the start of the file, so only that much is read.
var buildID = sync.OnceValue(func() string {
	digest := sha256.New()
	if path, err := os.Executable(); err == nil {
		if file, err := os.Open(path); err == nil {
			defer file.Close()
			_, _ = io.CopyN(digest, file, 64<<10) // an unreadable binary is known by its version alone
		}
	}
	return fmt.Sprintf("%s+%.6x", Version(), digest.Sum(nil))
})
