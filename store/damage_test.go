package store

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/otflash/flash/store/pages"
)

// filled returns a closed file with branch pages, overflowing pages and free ones, and the notes that it holds.
func filled(t *testing.T) (path string, want []string) {
	path = filepath.Join(t.TempDir(), "flash.db")
	db, err := Open(path)
	must(t, err)
	for round := range 3 {
		want = nil
		must(t, db.Update(func(tx *Tx) (err error) {
			for i := range 150 {
				want = append(want, fmt.Sprint(round, strings.Repeat("x", i%7*20+i/149*9000), i))
				err = errors.Join(err, notes.Put(tx, ID(i).Key(), want[i]))
			}
			return errors.Join(err, Users.Put(tx, "1", User{Name: fmt.Sprint("ann", round)}))
		}))
	}
	must(t, db.Close())
	return path, want
}

func isDamage(err error) bool {
	_, is := errors.AsType[*DamagedError](err)
	return is
}

func TestADamagedFileIsRefusedUntouchedOrReadsRight(t *testing.T) {
	t.Parallel()
	path, want := filled(t)
	whole, err := os.ReadFile(path)
	must(t, err)
	random, refusals, size := rand.New(rand.NewPCG(3, 4)), 0, os.Getpagesize()
	for try := range 1500 {
		damaged, page := bytes.Clone(whole), random.IntN(len(whole)/size)*size
		switch try % 10 {
		case 0:
			damaged = damaged[:random.IntN(len(damaged))]
		case 1:
			clear(damaged[page : page+size])
		case 2:
			copy(damaged[page:page+size], whole[random.IntN(len(whole)/size)*size:])
		case 3, 4, 5:
			damaged[random.IntN(len(damaged))] ^= 1 << random.IntN(8)
		default: // where a page says what it holds
			damaged[page+random.IntN(100)] ^= 1 << random.IntN(8)
		}
		if page < 2*size && try%10 == 2 {
			continue // one header over the other is a whole file of an earlier time
		}
		must(t, os.WriteFile(path, damaged, 0o600))
		db, err := Open(path)
		if err != nil {
			after, _ := os.ReadFile(path)
			if refusals++; !isDamage(err) || !bytes.Equal(after, damaged) {
				t.Fatalf("try %d: got %v; untouched: %t", try, err, bytes.Equal(after, damaged))
			}
			continue
		}
		must(t, db.View(func(tx *Tx) error {
			for i, note := range want {
				if got, _, err := notes.Get(tx, ID(i).Key()); got != note {
					return fmt.Errorf("try %d: note %d is %q: %w", try, i, got, err)
				}
			}
			users, err := Users.List(tx, "")
			equal(t, users, []User{{Name: "ann2"}})
			return err
		}))
		must(t, db.Close())
	}
	equal(t, refusals > 200, true)
}

func TestALargeBucketIsCheckedBeforeItIsFirstRead(t *testing.T) {
	t.Parallel()
	path, _ := filled(t)
	db, err := Open(path)
	must(t, err)
	must(t, db.Update(func(tx *Tx) error { return notes.Put(tx, "large", strings.Repeat("x", bytesCheckedAtOpen)) }))
	must(t, db.file.Load().Update(func(tx *bolt.Tx) error { return tx.Bucket(notes.name).Delete([]byte(ID(7).Key())) }))
	must(t, db.Close())
	db, err = Open(path)
	must(t, err)
	defer db.Close()
	_, _, err = notes.Load(db, ID(7).Key())
	equal(t, isDamage(err), true)
	equal(t, isDamage(db.Check()), true)
}

func TestDamageUnderAnOpenFileIsAnError(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(path string, whole []byte) error{
		"cut":     func(path string, _ []byte) error { return os.Truncate(path, 2*int64(os.Getpagesize())) },
		"emptied": func(path string, _ []byte) error { return os.Truncate(path, 0) },
		"zeroed":  func(path string, whole []byte) error { return os.WriteFile(path, make([]byte, len(whole)), 0o600) },
		"altered": func(path string, whole []byte) error {
			return os.WriteFile(path, bytes.ReplaceAll(whole, []byte("ann2"), []byte("bob2")), 0o600)
		},
	} {
		path, _ := filled(t)
		whole, _ := os.ReadFile(path)
		db, err := Open(path)
		must(t, errors.Join(err, damage(path, whole)))
		for range 2 {
			if _, _, err := Users.Load(db, "1"); !isDamage(err) {
				t.Errorf("%s: got %v", name, err)
			}
		}
		must(t, db.Close())
	}
}

func TestNothingIsWrittenToAFileThatWasDeleted(t *testing.T) {
	t.Parallel()
	path, _ := filled(t)
	db, err := Open(path)
	must(t, errors.Join(err, os.Remove(path)))
	defer db.Close()
	equal(t, errors.Is(db.Update(func(tx *Tx) error { return notes.Put(tx, "a", "") }), ErrMissing), true)
}

func TestADamagedHeaderIsMendedOnlyOnRequest(t *testing.T) {
	t.Parallel()
	for header := range 2 {
		path, _ := filled(t)
		content, _ := os.ReadFile(path)
		clear(content[header*os.Getpagesize():][:100])
		must(t, os.WriteFile(path, content, 0o600))
		_, err := Open(path)
		equal(t, errors.Is(err, pages.ErrOneHeader), true)
		must(t, MendHeader(path))
		db, err := Open(path)
		must(t, err)
		must(t, errors.Join(db.Check(), db.Close()))
	}
}

func TestCompactingGivesSpaceBackAndLosesNoWriteBesideIt(t *testing.T) {
	t.Parallel()
	path, want := filled(t)
	db, err := Open(path)
	must(t, err)
	must(t, db.Update(func(tx *Tx) error { return notes.Put(tx, "large", strings.Repeat("x", 4<<20)) }))
	must(t, db.Update(func(tx *Tx) error { return notes.Delete(tx, "large") }))
	var others sync.WaitGroup
	others.Go(func() {
		for i := range 20 {
			want = append(want, fmt.Sprint("later", i))
			equal(t, db.Update(func(tx *Tx) error { return notes.Put(tx, ID(1000+i).Key(), want[len(want)-1]) }), nil)
		}
	})
	others.Go(func() {
		for range 2000 {
			user, _, _ := Users.Load(db, "1")
			equal(t, user.Name, "ann2")
		}
	})
	for range 3 {
		must(t, db.Compact(t.TempDir()))
	}
	others.Wait()
	must(t, errors.Join(db.InPlace(), db.Close()))
	info, _ := os.Stat(path)
	equal(t, info.Size() < 1<<20, true)
	db, err = Open(path)
	must(t, err)
	defer db.Close()
	must(t, db.View(func(tx *Tx) error {
		got, err := notes.List(tx, "")
		equal(t, got, want)
		return err
	}))
}
