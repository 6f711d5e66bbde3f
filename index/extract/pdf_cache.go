package extract

import (
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// The PDF engine is compiled once and kept as machine code. A damaged copy would fail every PDF, or misread one, so
// each has a checksum beside it. Nothing here needs to succeed: at worst the engine is compiled again.

const sumSuffix = ".sum"

// cachedCode lists the finished files in the cache. They have no extension.
func cachedCode(dir string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(dir), "*/*")
	for _, name := range names {
		if !strings.Contains(filepath.Base(name), ".") {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

func sumOfCode(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	size, _ := io.Copy(sum, file)
	return fmt.Sprintf("%d %x", size, sum.Sum32())
}

func dropDamagedCode(dir string) {
	for _, path := range cachedCode(dir) {
		if wanted, err := os.ReadFile(path + sumSuffix); err != nil || string(wanted) != sumOfCode(path) {
			_ = os.Remove(path)
		}
	}
}

func saveCodeSums(dir string) {
	for _, path := range cachedCode(dir) {
		_ = renameio.WriteFile(path+sumSuffix, []byte(sumOfCode(path)), 0o600)
	}
}
