package question_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/ask/question"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func readerOf(ctx context.Context, w *enginetest.Workspace) *question.Reader {
	view := w.View(w.Admin)
	vocabulary := expect.Must(w.Keywords.Vocabulary(w.T.Context(), w.Admin, view, view.Tables, keyword.Registry[0]))
	return question.NewReader(ctx, vocabulary, nil, enginetest.Start)
}

// queryOf is the hash of the one reading that a text has, or "".
func queryOf(reader *question.Reader, text string) string {
	q := expect.Must(reader.Read(text))
	if len(q.Parts) != 1 || len(q.Parts[0].Readings) != 1 {
		return ""
	}
	return expect.Must(engine.CanonicalSHA256(q.Parts[0].Readings[0].Query))
}

func questionsIn(t testing.TB, pattern string) (all []string) {
	for _, path := range expect.Must(filepath.Glob(pattern)) {
		for _, c := range expect.ReadCases(t, path) {
			for line := range strings.SplitSeq(c.Input, "\n") {
				if !strings.Contains(line, " > ") {
					all = append(all, line)
				}
			}
		}
	}
	return all
}

// checkAdditions puts words into questions at random places, with gap around them.
func checkAdditions(t *testing.T, w *enginetest.Workspace, pattern, gap string, additions ...string) {
	reader, random := readerOf(t.Context(), w), rand.New(rand.NewPCG(17, 1))
	questions, stillRead := questionsIn(t, pattern), 0
	const tries = 1500
	for range tries {
		plain := questions[random.IntN(len(questions))]
		words, added := strings.Split(strings.TrimRight(plain, "?.？"), gap), additions[random.IntN(len(additions))]
		at := random.IntN(len(words) + 1)
		changed := strings.Join(words[:at], gap) + gap + added + gap + strings.Join(words[at:], gap)
		before, after := queryOf(reader, plain), queryOf(reader, changed)
		// A second "not" beside the first, or a value that is there already, is no addition.
		isRepeat := strings.Contains(plain, strings.TrimPrefix(added, "in ")) ||
			isNegation(added) && isNegation(plain)
		if after != "" && after == before && !isRepeat {
			t.Errorf("%q is read as %q is", changed, plain)
		}
		if after != "" {
			stillRead++
		}
	}
	if stillRead < tries/10 {
		t.Errorf("only %d of the changed questions were read, so little is proved", stillRead)
	}
}

func isNegation(text string) bool {
	for _, word := range []string{"not", "n't", "no ", "never", "except", "without", "excluding", "没", "不", "除", "未"} {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

func TestAddingANegationAValueOrAPeriodIsNeverIgnored(t *testing.T) {
	t.Parallel()
	checkAdditions(t, toolHire(t), "testdata/answers/*.txt", " ",
		"not", "never", "except", "without", "in Quay", "Bath", "Winch", "open", "in 2023", "last week",
		"since May 2024")
	checkAdditions(t, bakery(t), "testdata/chinese.txt", "", "没有", "不", "除了", "江北店", "麻薯", "2023年", "上周")
}

// A panic in the rules would lose a good reading together with the bad one that caused it.
func TestAnyOrderOfKnownWordsIsReadOrRefused(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		w            *enginetest.Workspace
		pattern, gap string
	}{{toolHire(t), "testdata/answers/*.txt", " "}, {bakery(t), "testdata/chinese.txt", ""}} {
		reader, random, questions := readerOf(t.Context(), c.w), rand.New(rand.NewPCG(17, 2)), questionsIn(t, c.pattern)
		jumble := func() string {
			var pieces []string
			for range 1 + random.IntN(4) {
				words := strings.Split(questions[random.IntN(len(questions))], c.gap)
				from := random.IntN(len(words))
				pieces = append(pieces, words[from:from+1+random.IntN(len(words)-from)]...)
			}
			return strings.Join(pieces, c.gap)
		}
		for i := range jumbles {
			texts := []string{questions[i%len(questions)], jumble()}[i%2:]
			if failure := panicOf(func() { expect.Must(reader.Read(texts...)) }); failure != "" {
				t.Errorf("%q: %s", texts, failure)
			}
		}
	}
}

func panicOf(run func()) (failure string) {
	defer func() {
		if cause := recover(); cause != nil {
			failure = fmt.Sprint(cause, string(debug.Stack()))
		}
	}()
	run()
	return ""
}

const jumbles = 1000

func TestReadingStopsWithItsCall(t *testing.T) {
	t.Parallel()
	w := bakery(t)
	ctx, cancel := context.WithCancel(t.Context())
	view := w.View(w.Admin)
	vocabulary := expect.Must(w.Keywords.Vocabulary(ctx, w.Admin, view, view.Tables, keyword.Registry[0]))
	reader := readerOf(ctx, w)
	cancel()
	expect.Equal(t, errors.Is(expect.Failure(reader.Read("销售金额")), context.Canceled), true)
	expect.Equal(t, errors.Is(expect.Failure(vocabulary.Read("销售金额", nil)), context.Canceled), true)
}
