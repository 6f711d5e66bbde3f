package whole

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// openFiles is the only way to an unnamed file that needs no privilege.
const openFiles = "/proc/self/fd/"

func createUnnamed(dir string, mode os.FileMode) (*os.File, error) {
	if _, err := os.Stat(openFiles); err != nil {
		return nil, err
	}
	return os.OpenFile(dir, os.O_RDWR|unix.O_TMPFILE, mode)
}

func giveName(file *os.File, path string) error {
	from := openFiles + strconv.Itoa(int(file.Fd()))
	if err := unix.Linkat(unix.AT_FDCWD, from, unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW); err != nil {
		return &os.PathError{Op: "link", Path: path, Err: err}
	}
	return nil
}
