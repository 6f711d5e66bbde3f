package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/otflash/flash/store/watch"
)

// A fileSum is a file as it was written. CRC-32C is checked many times faster than SHA-256, and finds damage as well.
type fileSum struct {
	Bytes  int64  `json:"bytes"`
	CRC32C uint32 `json:"crc32c"`
}

// fileSums is keyed by the path, within the workspace, of each file in TablesDir that something refers to.
var fileSums = NewBucket[fileSum]("file_sums")

// A DamagedFileError reports a stored file that is gone, or is not as it was written.
type DamagedFileError struct {
	File   string
	IsLost bool
}

func (e *DamagedFileError) Error() string { return e.File + " is lost or damaged" }

// Files knows whether the files in TablesDir are as they were written: parts, rollups, and what builds and undos
// reuse. Paths are relative to the workspace. It is safe for concurrent use.
type Files struct {
	db   *DB
	root string
	// verdicts spare reading a file again until it changes.
	verdicts watch.Verdicts

	mu sync.Mutex
	// unsaved are the files of versions that are not yet published.
	unsaved map[string]fileSum
}

// NewFiles returns the Files of the workspace at root.
func NewFiles(db *DB, root string) *Files {
	return &Files{db: db, root: root, unsaved: map[string]fileSum{}}
}

func (f *Files) sum(file string, also ...io.Writer) (sum fileSum, err error) {
	content, err := os.Open(filepath.Join(f.root, file))
	if err != nil {
		return sum, err
	}
	defer content.Close()
	crc := crc32.New(castagnoli)
	sum.Bytes, err = io.Copy(io.MultiWriter(append(also, crc)...), content)
	sum.CRC32C = crc.Sum32()
	return sum, err
}

// Add notes the checksum of a file that has just been written. Save stores it.
func (f *Files) Add(file string) error {
	sum, err := f.sum(file)
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.unsaved[file] = sum
	return nil
}

// Save stores the checksums of the added files, in the transaction that first refers to them.
func (f *Files) Save(tx *Tx) (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for file, sum := range f.unsaved {
		err = errors.Join(err, fileSums.Put(tx, file, sum))
	}
	return err
}

// Check returns a *DamagedFileError unless the files are whole. It reads each one once, and again if it has changed.
func (f *Files) Check(files ...string) error {
	for _, file := range files {
		err := f.verdicts.Check(filepath.Join(f.root, file), func() error { return f.Reread(file) })
		if errors.Is(err, fs.ErrNotExist) {
			return f.lost(file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// lost tells a file that has gone from a workspace that has.
func (f *Files) lost(file string) error {
	if err := f.db.InPlace(); err != nil {
		return err
	}
	return &DamagedFileError{File: file, IsLost: true}
}

// Reread is Check for one file that is read whether or not it seems to have changed, as a disk's own faults need.
func (f *Files) Reread(file string) error {
	f.mu.Lock()
	wanted, isKnown := f.unsaved[file]
	f.mu.Unlock()
	var err error
	if !isKnown {
		wanted, isKnown, err = fileSums.Load(f.db, file)
	}
	if err != nil {
		return err
	}
	found, err := f.sum(file)
	if err == nil && isKnown && found == wanted {
		return nil
	}
	f.verdicts.Forget(filepath.Join(f.root, file))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f.lost(file)
	case err != nil && !watch.IsOfDisk(err):
		return err
	}
	return &DamagedFileError{File: file}
}

// Forget deletes the checksum of a file that is gone for good.
func (f *Files) Forget(tx *Tx, file string) error { return fileSums.Delete(tx, file) }

// List returns every file that has a checksum.
func (f *Files) List() (files []string, err error) {
	err = f.db.View(func(tx *Tx) error {
		return fileSums.Each(tx, "", func(file string, _ fileSum) error {
			files = append(files, file)
			return nil
		})
	})
	return files, err
}

// Keep forgets every file but those in use, which are given with their SHA-256 where one is known. It gives a
// checksum to each of them that an earlier release wrote. No version may be on its way to being published.
func (f *Files) Keep(inUse map[string]string) error {
	f.mu.Lock()
	clear(f.unsaved)
	f.mu.Unlock()
	known, err := f.List()
	if err != nil {
		return fmt.Errorf("read the checksums of the tables' files: %w", err)
	}
	unknown, adopted := maps.Clone(inUse), map[string]fileSum{}
	var used, unused []string
	for _, file := range known {
		if _, isUsed := inUse[file]; isUsed {
			used = append(used, file)
		} else {
			unused = append(unused, file)
		}
		delete(unknown, file)
	}
	if err := f.markNewest(used); err != nil {
		return err
	}
	for file, wanted := range unknown {
		if sum, isWhole := f.adopt(file, wanted); isWhole {
			adopted[file] = sum
		}
	}
	if len(unused)+len(adopted) == 0 {
		return nil
	}
	return f.db.Update(func(tx *Tx) (err error) {
		for _, file := range unused {
			f.verdicts.Forget(filepath.Join(f.root, file))
			err = errors.Join(err, fileSums.Delete(tx, file))
		}
		for file, sum := range adopted {
			err = errors.Join(err, fileSums.Put(tx, file, sum))
		}
		return err
	})
}

// adopt takes a file without a checksum as it is, unless its SHA-256 or the end of a Parquet file shows damage.
func (f *Files) adopt(file, wantedSHA256 string) (sum fileSum, isWhole bool) {
	const parquetEnd = "PAR1"
	digest, end := sha256.New(), &lastBytes{count: len(parquetEnd)}
	sum, err := f.sum(file, digest, end)
	isCut := strings.HasSuffix(file, ".parquet") && string(end.kept) != parquetEnd
	return sum, err == nil && !isCut && (wantedSHA256 == "" || wantedSHA256 == hexSum(digest))
}

func hexSum(digest hash.Hash) string { return hex.EncodeToString(digest.Sum(nil)) }

// lastBytes keeps the end of what is written to it.
type lastBytes struct {
	count int
	kept  []byte
}

func (l *lastBytes) Write(data []byte) (int, error) {
	l.kept = append(l.kept, data[max(0, len(data)-l.count):]...)
	l.kept = l.kept[max(0, len(l.kept)-l.count):]
	return len(data), nil
}
