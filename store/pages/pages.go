// Package pages checks the structure of a bbolt file before bbolt reads it. bbolt maps its file and trusts every
// offset, so a damaged one makes it crash or loop, and its own check does the same.
package pages

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"math"
	"os"
	"slices"
)

// The ways in which a file is damaged.
var (
	ErrEmpty     = errors.New("the file is empty")
	ErrTruncated = errors.New("the file is cut short")
	// ErrOneHeader says that the file is whole as one of its two headers has it. The other may have been the later.
	ErrOneHeader = errors.New("one of the file's two headers is damaged")
	ErrDamaged   = errors.New("a page is damaged")
)

// All is the budget that reads every page.
const All = math.MaxInt

// A header is what bbolt calls a meta page.
type header struct {
	_                                             [pageHeaderSize]byte
	Magic, Version, PageSize, Flags               uint32
	Root, Sequence, Freelist, Pages, Commit, Hash uint64
}

const (
	pageHeaderSize, elementSize, bucketHeaderSize = 16, 16, 16
	smallestPage, largestPage                     = 1 << 10, 1 << 16

	branchPage, leafPage, freelistPage = 0x01, 0x02, 0x10
	bucketElement                      = 0x01
)

var order = binary.NativeEndian

// Check reads a file that nothing is writing: its headers, its free list, and up to budget pages of each bucket.
func Check(path string, budget int) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		return ErrEmpty
	}
	latest, whole := readHeaders(file)
	if whole == 0 {
		return damaged(0)
	}
	if uint64(info.Size())/uint64(latest.PageSize) < latest.Pages {
		return ErrTruncated
	}
	w := &walk{file: file, pageSize: uint64(latest.PageSize), taken: make([]bool, latest.Pages), budget: budget}
	if err := w.freelist(latest.Freelist); err != nil {
		return err
	}
	if err := w.bucket(latest.Root, All); err != nil || whole == 2 {
		return err
	}
	return ErrOneHeader
}

// CheckTree reads every page below root, in a file of size bytes. A transaction must keep those pages as they are.
func CheckTree(file io.ReaderAt, pageSize int, size int64, root uint64) error {
	w := &walk{file: file, pageSize: uint64(pageSize), taken: make([]bool, size/int64(pageSize)), budget: All}
	return w.bucket(root, All)
}

// readHeaders returns the later of the headers that are whole, and their number. The second is one page into the file.
func readHeaders(file io.ReaderAt) (latest header, whole int) {
	latest, isWhole := readHeader(file, 0)
	if isWhole {
		whole++
	}
	for at := int64(smallestPage); at <= largestPage; at *= 2 {
		if second, isWhole := readHeader(file, at); isWhole && int64(second.PageSize) == at {
			if whole == 0 || second.Commit > latest.Commit {
				latest = second
			}
			return latest, whole + 1
		}
	}
	return latest, whole
}

func readHeader(file io.ReaderAt, at int64) (h header, isWhole bool) {
	data := make([]byte, binary.Size(h))
	if _, err := file.ReadAt(data, at); err != nil {
		return h, false
	}
	_, err := binary.Decode(data, order, &h)
	hash := fnv.New64a()
	hash.Write(data[pageHeaderSize : len(data)-binary.Size(h.Hash)])
	return h, err == nil && hash.Sum64() == h.Hash
}

func damaged(page uint64) error { return fmt.Errorf("%w: page %d", ErrDamaged, page) }

// A walk visits pages. Each is either free or in one place in one tree.
type walk struct {
	file     io.ReaderAt
	pageSize uint64
	taken    []bool
	budget   int
}

func (w *walk) take(id uint64) bool {
	const headers = 2
	if id < headers || id >= uint64(len(w.taken)) || w.taken[id] {
		return false
	}
	w.taken[id] = true
	return true
}

// A page includes the pages that it overflows into.
type page []byte

func (p page) kind() uint16  { return order.Uint16(p[8:]) }
func (p page) count() uint64 { return uint64(order.Uint16(p[10:])) }

func (w *walk) read(id uint64) (page, error) {
	if !w.take(id) {
		return nil, damaged(id)
	}
	p := make(page, w.pageSize)
	if _, err := w.file.ReadAt(p, int64(id*w.pageSize)); err != nil || order.Uint64(p) != id {
		return nil, errors.Join(damaged(id), err)
	}
	overflow := uint64(order.Uint32(p[12:]))
	for next := range overflow {
		if !w.take(id + 1 + next) {
			return nil, damaged(id)
		}
	}
	p = append(p, make(page, overflow*w.pageSize)...)
	if _, err := w.file.ReadAt(p[w.pageSize:], int64((id+1)*w.pageSize)); err != nil {
		return nil, errors.Join(damaged(id), err)
	}
	return p, nil
}

func (w *walk) freelist(id uint64) error {
	const idSize = 8
	if id == math.MaxUint64 { // the file keeps none
		return nil
	}
	p, err := w.read(id)
	if err != nil {
		return err
	}
	count, ids := p.count(), p[pageHeaderSize:]
	if count == math.MaxUint16 { // the true count comes first
		count, ids = order.Uint64(ids), ids[idSize:]
	}
	if p.kind() != freelistPage || count > uint64(len(ids)/idSize) {
		return damaged(id)
	}
	for i := range count {
		if !w.take(order.Uint64(ids[i*idSize:])) {
			return damaged(id)
		}
	}
	return nil
}

// An element is a key with a child page, or with a value that may be a bucket.
type element struct {
	key, value []byte
	child      uint64
	isBucket   bool
}

// elements fails unless they lie within the page, one after another, with ascending keys.
func (p page) elements() (all []element, ok bool) {
	end := pageHeaderSize + p.count()*elementSize
	isInTree := p.kind() == leafPage || p.kind() == branchPage && p.count() > 0
	if !isInTree || end > uint64(len(p)) {
		return nil, false
	}
	all = make([]element, p.count())
	for i := range all {
		at := uint64(pageHeaderSize + i*elementSize)
		field := func(n uint64) uint64 { return uint64(order.Uint32(p[at+4*n:])) }
		start, keySize, valueSize := at+field(1), field(2), field(3)
		if p.kind() == branchPage {
			start, keySize, valueSize = at+field(0), field(1), 0
			all[i].child = order.Uint64(p[at+8:])
		} else {
			all[i].isBucket = field(0)&bucketElement != 0
		}
		if start != end || keySize == 0 || start+keySize+valueSize > uint64(len(p)) {
			return nil, false
		}
		end = start + keySize + valueSize
		all[i].key, all[i].value = p[start:start+keySize], p[start+keySize:end]
		if i > 0 && bytes.Compare(all[i-1].key, all[i].key) >= 0 {
			return nil, false
		}
	}
	return all, true
}

func (w *walk) bucket(root uint64, budget int) error { return w.tree(root, nil, nil, &budget) }

// tree checks a page and those below it. Its keys start with first and stay below limit, where those are given.
func (w *walk) tree(id uint64, first, limit []byte, budget *int) error {
	if *budget <= 0 {
		return nil
	}
	p, err := w.read(id)
	if err != nil {
		return err
	}
	*budget -= len(p) / int(w.pageSize)
	all, ok := p.elements()
	if !ok || !isWithin(all, first, limit) {
		return damaged(id)
	}
	for i := 0; i < len(all) && err == nil; i++ {
		switch {
		case all[i].isBucket:
			err = w.nested(id, all[i].value)
		case p.kind() == leafPage:
		case i+1 < len(all):
			err = w.tree(all[i].child, all[i].key, all[i+1].key, budget)
		default:
			err = w.tree(all[i].child, all[i].key, limit, budget)
		}
	}
	return err
}

func isWithin(all []element, first, limit []byte) bool {
	if first == nil {
		return true
	}
	startsRight := len(all) > 0 && bytes.Equal(all[0].key, first)
	return startsRight && (limit == nil || bytes.Compare(all[len(all)-1].key, limit) < 0)
}

// nested checks a bucket that page id names. A small one has no pages of its own, and follows its header.
func (w *walk) nested(id uint64, value []byte) error {
	if len(value) < bucketHeaderSize {
		return damaged(id)
	}
	if root := order.Uint64(value); root != 0 {
		return w.bucket(root, w.budget)
	}
	inline := page(value[bucketHeaderSize:])
	if len(inline) < pageHeaderSize || inline.kind() != leafPage {
		return damaged(id)
	}
	// bbolt gives pages of its own to any bucket that holds another.
	if all, ok := inline.elements(); !ok || slices.ContainsFunc(all, func(e element) bool { return e.isBucket }) {
		return damaged(id)
	}
	return nil
}
