package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/otflash/flash/store"
)

// The files in state/ through which processes find each other.
const (
	socketName = "owner.sock"
	logName    = "owner.log"
	// serveLock is held by `flash serve` from before it takes over, so that no detached owner starts meanwhile.
	serveLock = "serve.lock"
)

// maxSocketPath is below the shortest limit among the supported systems.
const maxSocketPath = 100

func statePath(root, name string) string { return filepath.Join(root, store.StateDir, name) }

// viaShortPath calls use with a path to the socket that fits a socket address, however deep the workspace lies.
func viaShortPath[T any](root string, use func(path string) (T, error)) (result T, err error) {
	if path := statePath(root, socketName); len(path) <= maxSocketPath {
		return use(path)
	}
	dir, err := os.MkdirTemp("/tmp", "flash") // TMPDIR may be just as deep
	if err != nil {
		return result, fmt.Errorf("make a short path to the socket: %w", err)
	}
	defer os.RemoveAll(dir)
	link := filepath.Join(dir, store.StateDir)
	if err := os.Symlink(filepath.Join(root, store.StateDir), link); err != nil {
		return result, err
	}
	return use(filepath.Join(link, socketName))
}

func dialSocket(ctx context.Context, root string) (net.Conn, error) {
	return viaShortPath(root, func(path string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", path)
	})
}

// listenSocket replaces the socket that a killed owner left. The caller holds the owner lock.
func listenSocket(root string) (net.Listener, error) {
	if err := os.RemoveAll(statePath(root, socketName)); err != nil {
		return nil, err
	}
	return viaShortPath(root, func(path string) (net.Listener, error) {
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
		if err != nil {
			return nil, fmt.Errorf("listen on the workspace's socket: %w", err)
		}
		listener.SetUnlinkOnClose(false)
		return listener, nil
	})
}

// isServed reports whether a `flash serve` owns the workspace or is about to.
func isServed(root string) (bool, error) {
	lock := flock.New(statePath(root, serveLock))
	free, err := lock.TryRLock()
	return !free, errors.Join(err, lock.Unlock())
}
