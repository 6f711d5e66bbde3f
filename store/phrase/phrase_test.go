package phrase

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

type sourceError struct{}

func (sourceError) Error() string    { return "for the log" }
func (sourceError) AsPhrase() Phrase { return Of("a/source") }

func TestFrom(t *testing.T) {
	for name, c := range map[string]struct {
		value any
		want  Phrase
	}{
		"a number":         {7, Phrase{Text: "7"}},
		"bytes":            {[]byte("abc"), Phrase{Text: "abc"}},
		"a phrase":         {Phrase{ID: "a/b"}, Phrase{ID: "a/b"}},
		"an error":         {errors.New("failed"), Phrase{Text: "failed"}},
		"a wrapped source": {fmt.Errorf("read: %w", sourceError{}), Phrase{ID: "a/source"}},
		"a long text":      {strings.Repeat("税", 5000), Phrase{Text: strings.Repeat("税", 4095) + "…"}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := From(c.value); !reflect.DeepEqual(got, c.want) {
				t.Errorf("got %v", got)
			}
		})
	}
}

func TestThePhraseThatIsStoredIsTheOneThatIsRead(t *testing.T) {
	const nested = `{"id":"a/b","args":["1",{"id":"a/comma","args":["x","y"],"list":true}]}`
	for stored, want := range map[string]Phrase{
		`"A sentence."`: From("A sentence."),
		nested:          Of("a/b", 1, List("a/comma", []string{"x", "y"})),
	} {
		if written, err := json.Marshal(want); err != nil || string(written) != stored {
			t.Errorf("wrote %s, %v; want %s", written, err, stored)
		}
		read := Of("a/earlier", "argument")
		if err := json.Unmarshal([]byte(stored), &read); err != nil || !reflect.DeepEqual(read, want) {
			t.Errorf("read %v, %v; want %v", read, err, want)
		}
	}
}

func TestPhrasesAreEqualOnlyIfTheySayTheSame(t *testing.T) {
	all := []Phrase{{}, From("x"), Of("a/b"), Of("a/c"), Of("a/b", "x"), Of("a/b", "y"), List("a/b", []string{"x"})}
	for i, a := range all {
		for j, b := range all {
			if a.Equal(b) != (i == j) {
				t.Errorf("%v equals %v: %t", a, b, a.Equal(b))
			}
		}
		if a.IsZero() != (i == 0) {
			t.Errorf("%v is zero: %t", a, a.IsZero())
		}
	}
}

func TestReplaceTextReachesEveryArgumentOfACopy(t *testing.T) {
	original := Of("tmp/a", "tmp/x", Of("tmp/b", "in tmp/y"))
	if got := original.ReplaceText("tmp/", "").String(); got != "tmp/a(x, tmp/b(in y))" {
		t.Errorf("got %s", got)
	}
	if got := original.String(); got != "tmp/a(tmp/x, tmp/b(in tmp/y))" {
		t.Errorf("the original became %s", got)
	}
}
