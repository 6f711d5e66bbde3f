package index

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/blevesearch/bleve/v2/index/scorch"
	bleve "github.com/blevesearch/bleve_index_api"

	"github.com/otflash/flash/store/pages"
	"github.com/otflash/flash/store/watch"
)

// Bleve maps its files and trusts them: damage makes it crash, or find less than there is. So they are checked before
// it opens them, and again whenever one has changed.

const (
	// rootName is the bbolt file that lists the segments.
	rootName = "root.bolt"
	// rootSumName holds its checksum, from when the index is closed until it is opened again.
	rootSumName = "root.sum"
	sumSize     = 4
)

// ErrDamaged reports an index that has to be built again.
var ErrDamaged = errors.New("the passage index is damaged")

// Check reads the files of an index that is not open. A folder without any is a new index.
func Check(dir string) error { return checkClosed(dir, new(watch.Verdicts)) }

func checkClosed(dir string, verdicts *watch.Verdicts) error {
	segments, _ := fs.Glob(os.DirFS(dir), "*.zap") // the pattern is valid
	err := checkClosedRoot(dir)
	if errors.Is(err, fs.ErrNotExist) && len(segments) == 0 {
		return nil
	}
	for i := 0; i < len(segments) && err == nil; i++ {
		path := filepath.Join(dir, segments[i])
		err = verdicts.Check(path, func() error { return checkSegment(path) })
	}
	if err != nil {
		return errors.Join(ErrDamaged, err)
	}
	return nil
}

func checkClosedRoot(dir string) error {
	if err := pages.Check(filepath.Join(dir, rootName), pages.All); err != nil {
		return err
	}
	wanted, err := os.ReadFile(filepath.Join(dir, rootSumName))
	if errors.Is(err, fs.ErrNotExist) { // its process was killed
		return nil
	}
	found, failure := rootSum(dir)
	if err == nil && !bytes.Equal(found, wanted) {
		err = fmt.Errorf("the checksum of %s differs", rootName)
	}
	return errors.Join(err, failure)
}

func rootSum(dir string) ([]byte, error) {
	content, err := os.ReadFile(filepath.Join(dir, rootName))
	return binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(content)), err
}

// saveRootSum may fail unnoticed: the next process then does without, or builds the index again.
func saveRootSum(dir string) {
	if sum, err := rootSum(dir); err == nil {
		_ = os.WriteFile(filepath.Join(dir, rootSumName), sum, 0o600)
	}
}

// checkSegment uses the checksum that Bleve ends each segment with, and never reads.
func checkSegment(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	found := crc32.NewIEEE()
	_, err = io.CopyN(found, file, info.Size()-sumSize)
	wanted, failure := io.ReadAll(file)
	if err == nil && (info.Size() <= sumSize || !bytes.Equal(found.Sum(nil), wanted)) {
		err = fmt.Errorf("the checksum of %s differs", filepath.Base(path))
	}
	return errors.Join(err, failure)
}

// Check reads those files of an open index that have changed since they were last read, or with reread all.
func (x *Index) Check(reread bool) error {
	check := func(path string, examine func(string) error) error {
		if reread {
			x.verdicts.Forget(path)
		}
		return x.verdicts.Check(path, func() error { return examine(path) })
	}
	if x.isDamaged.Load() {
		return ErrDamaged
	}
	err := x.read(func(reader bleve.IndexReader) error {
		err := check(filepath.Join(x.dir, rootName), checkOpenRoot)
		for _, held := range reader.(*scorch.IndexSnapshot).Segments() {
			if onDisk, isOnDisk := held.Segment().(interface{ Path() string }); isOnDisk && err == nil {
				err = check(onDisk.Path(), checkSegment)
				// Bleve deletes the segments that it has merged, and those stay whole for whoever has them open.
				if errors.Is(err, fs.ErrNotExist) && !x.isPresentSnapshot(reader) {
					err = nil
				}
			}
		}
		return err
	})
	if err != nil {
		x.isDamaged.Store(true)
		return errors.Join(ErrDamaged, err)
	}
	return nil
}

func (x *Index) isPresentSnapshot(snapshot bleve.IndexReader) (isPresent bool) {
	_ = x.read(func(present bleve.IndexReader) error {
		isPresent = present == snapshot
		return nil
	})
	return isPresent
}

// checkOpenRoot looks again before it finds fault, since Bleve may be writing the file.
func checkOpenRoot(path string) (err error) {
	const tries, pause = 3, 10 * time.Millisecond
	for range tries {
		if err = pages.Check(path, pages.All); err == nil || errors.Is(err, fs.ErrNotExist) {
			break
		}
		time.Sleep(pause)
	}
	return err
}

// closeBleve gives up on an index whose writer met damage, and so never gave back the lock that closing waits for.
func (x *Index) closeBleve() error {
	patience := time.Minute
	if x.isDamaged.Load() {
		patience = time.Second
	}
	closed := make(chan error, 1)
	go func() { closed <- x.guarded(x.bleve.Close) }()
	select {
	case err := <-closed:
		return err
	case <-time.After(patience):
		return ErrDamaged
	}
}

// guarded turns Bleve's crash on a damaged file into ErrDamaged.
func (x *Index) guarded(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			x.isDamaged.Store(true)
			err = fmt.Errorf("%w: %v", ErrDamaged, cause)
		}
	}()
	return work()
}
