// Package index cuts documents into passages and ranks them. It holds no text, and can always be built again.
package index

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/document"
	"github.com/blevesearch/bleve/v2/index/scorch"
	bleve "github.com/blevesearch/bleve_index_api"

	"github.com/otflash/flash/store/watch"
)

// format changes whenever the terms of a text do. An index in another format is built again.
const format = 1

// titleWeight is how often a word of a title counts, beside its place in the text.
const titleWeight = 2

// The fields of an entry, and the key of the summary.
const (
	termsField = "terms"
	traceField = "trace"
	summaryKey = "summary"
)

// An Entry is a passage to be found.
type Entry struct {
	ID string
	// Group is the unit of permission. A search reads the terms and statistics of its own groups alone.
	Group string
	Title string
	Text  string
}

// A partition is the entries of one group in one language. Its name starts each of their terms.
type partition string

func partitionOf(group string, l *language) partition { return partition(group + "/" + l.code + "/") }

type totals struct{ Entries, Terms int }

// A summary is committed with each change.
type summary struct {
	Format int
	Stamp  string
	Totals map[partition]totals
}

// An Index is an open Bleve index. Searches may run at once, but not beside Apply or Close.
type Index struct {
	dir      string
	bleve    bleve.Index
	queue    *bleve.AnalysisQueue
	summary  summary
	postings atomic.Pointer[postingsCache]

	verdicts  *watch.Verdicts
	isDamaged atomic.Bool
	// writerLost is closed, by loseWriter, when one of Bleve's goroutines has met damage.
	writerLost chan struct{}
	loseWriter func()
}

// Open opens the index in dir, or creates it.
func Open(dir string) (*Index, error) {
	verdicts := new(watch.Verdicts)
	if err := checkClosed(dir, verdicts); err != nil {
		return nil, err
	}
	if err := os.RemoveAll(filepath.Join(dir, rootSumName)); err != nil {
		return nil, err
	}
	x := &Index{dir: dir, verdicts: verdicts, queue: bleve.NewAnalysisQueue(runtime.GOMAXPROCS(0))}
	x.summary = summary{Format: format, Totals: map[partition]totals{}}
	x.writerLost = make(chan struct{})
	x.loseWriter = sync.OnceFunc(func() { close(x.writerLost) })
	config := map[string]any{
		"path": dir, "bolt_timeout": "5s", "eventCallbackName": callbackName, "asyncErrorCallbackName": callbackName,
	}
	openIndexes.Store(dir, x)
	err := x.guarded(func() (err error) {
		x.bleve, err = scorch.NewScorch(scorch.Name, config, x.queue)
		if err != nil {
			return err
		}
		return x.bleve.Open()
	})
	if err != nil {
		x.queue.Close()
		openIndexes.CompareAndDelete(dir, x)
		return nil, fmt.Errorf("open the passage index: %w", err)
	}
	if err := x.read(x.loadSummary); err != nil {
		x.isDamaged.Store(true)
		return nil, errors.Join(err, x.Close())
	}
	return x, nil
}

// loadSummary also holds it against the entries that there are.
func (x *Index) loadSummary(reader bleve.IndexReader) error {
	data, err := reader.GetInternal([]byte(summaryKey))
	if data == nil {
		return err
	}
	if err := json.Unmarshal(data, &x.summary); err != nil {
		return err
	}
	wanted := 0
	for _, total := range x.summary.Totals {
		wanted += total.Entries
	}
	if found, err := reader.DocCount(); err != nil || found != uint64(wanted) {
		return errors.Join(ErrDamaged, err)
	}
	return nil
}

// Holds reports whether the last change had the stamp, and the index is still whole on disk.
func (x *Index) Holds(stamp string) bool {
	return x.summary.Format == format && x.summary.Stamp == stamp && x.Check(false) == nil
}

// Close releases the files.
func (x *Index) Close() error {
	defer x.queue.Close()
	defer openIndexes.CompareAndDelete(x.dir, x)
	if err := x.closeBleve(); err != nil || x.isDamaged.Load() {
		return err
	}
	saveRootSum(x.dir)
	return nil
}

func (x *Index) read(use func(bleve.IndexReader) error) error {
	return x.guarded(func() error {
		reader, err := x.bleve.Reader()
		if err != nil {
			return fmt.Errorf("read the passage index: %w", err)
		}
		defer reader.Close()
		return use(reader)
	})
}

// Apply removes entries by id and adds others, as one change with a stamp. An added id must be new.
func (x *Index) Apply(remove []string, add []Entry, stamp string) error {
	batch := bleve.NewBatch()
	next := summary{Format: format, Stamp: stamp, Totals: maps.Clone(x.summary.Totals)}
	count := func(t trace, sign int) {
		before := next.Totals[t.partition]
		next.Totals[t.partition] = totals{Entries: before.Entries + sign, Terms: before.Terms + sign*t.terms}
	}
	err := x.read(func(reader bleve.IndexReader) error {
		for _, id := range remove {
			t, err := readTrace(reader, id)
			if err != nil {
				return err
			}
			count(t, -1)
			batch.Delete(id)
		}
		return nil
	})
	if err != nil {
		return err
	}
	known := stems{}
	for _, entry := range add {
		tokens, t := analyze(entry, known)
		count(t, 1)
		doc := document.NewDocument(entry.ID)
		doc.AddField(document.NewTextFieldCustom(termsField, nil, nil, bleve.IndexField, tokens))
		doc.AddField(document.NewTextFieldCustom(traceField, nil, t.encode(), bleve.StoreField, nil))
		batch.Update(doc)
	}
	data, err := json.Marshal(next)
	if err != nil {
		return fmt.Errorf("encode the index's statistics: %w", err)
	}
	batch.SetInternal([]byte(summaryKey), data)
	if err := x.write(batch); err != nil {
		return fmt.Errorf("write to the passage index: %w", err)
	}
	x.summary = next
	return nil
}

// terms is a Bleve analyzer whose work is already done.
type terms []string

func (t terms) Analyze([]byte) analysis.TokenStream {
	tokens := make([]analysis.Token, len(t))
	stream := make(analysis.TokenStream, len(t))
	for i, term := range t {
		tokens[i].Term, stream[i] = []byte(term), &tokens[i]
	}
	return stream
}

func analyze(entry Entry, known stems) (terms, trace) {
	words := splitWords(entry.Text)
	l := likeliest(languages(), words)
	t := trace{partition: partitionOf(entry.Group, l)}
	var all terms
	for _, word := range words {
		stem := known.of(l, word)
		all = append(all, string(t.partition)+stem)
		t.order = append(t.order, hashOf(stem))
	}
	for _, word := range splitWords(entry.Title) {
		for range titleWeight {
			all = append(all, string(t.partition)+known.of(l, word))
		}
	}
	t.terms = len(all)
	return all, t
}

// A trace is stored with an entry: what it adds to the totals, and the order of its words, for phrases.
type trace struct {
	partition partition
	terms     int
	order     []uint32
}

func hashOf(stem string) uint32 { return crc32.ChecksumIEEE([]byte(stem)) }

func (t trace) encode() []byte {
	data := binary.LittleEndian.AppendUint32([]byte(t.partition+"\x00"), uint32(t.terms))
	for _, hash := range t.order {
		data = binary.LittleEndian.AppendUint32(data, hash)
	}
	return data
}

func readTrace(reader bleve.IndexReader, id string) (t trace, err error) {
	doc, err := reader.Document(id)
	if err != nil || doc == nil {
		return t, errors.Join(err, fmt.Errorf("the index lacks entry %s", id))
	}
	doc.VisitFields(func(field bleve.Field) {
		if field.Name() != traceField {
			return
		}
		name, _, _ := strings.Cut(string(field.Value()), "\x00")
		numbers := field.Value()[len(name)+1:]
		t = trace{
			partition: partition(name),
			terms:     int(binary.LittleEndian.Uint32(numbers)),
			order:     make([]uint32, len(numbers)/4-1),
		}
		for i := range t.order {
			t.order[i] = binary.LittleEndian.Uint32(numbers[4*i+4:])
		}
	})
	return t, nil
}
