package expect_test

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// A recorder notes a failure in place of reporting it.
type recorder struct {
	testing.TB
	failed bool
}

func (r *recorder) Errorf(string, ...any) { r.failed = true }

// Every other test leans on these checks, so each must be able to fail.
func TestTheChecksFailOnlyOnAFault(t *testing.T) {
	rows := func(ordered, truncated bool, got ...engine.Row) func(testing.TB) {
		wanted := expect.PublicCase{Rows: []engine.Row{{"a", 1.0}, {"b", 2.5}}, Ordered: ordered}
		return func(t testing.TB) { wanted.Check(t, engine.TableResult{Rows: got, Truncated: truncated}) }
	}
	a, b := engine.Row{"a", "1"}, engine.Row{"b", "2.50"}
	for _, c := range []struct {
		name  string
		check func(testing.TB)
		fails bool
	}{
		{"equal values", func(t testing.TB) { expect.Equal(t, []int{1}, []int{1}) }, false},
		{"unequal values", func(t testing.TB) { expect.Equal(t, []int{1}, []int{2}) }, true},
		{"every part", func(t testing.TB) { expect.Contains(t, "a b", "a", "b") }, false},
		{"a missing part", func(t testing.TB) { expect.Contains(t, "a b", "a", "c") }, true},
		{"words", func(t testing.TB) { expect.Worded(t, "There is no file data/a.csv.") }, false},
		{"a bare message id", func(t testing.TB) { expect.Worded(t, `{"id": "access/no_user"}`) }, true},
		{"rows in any order", rows(false, false, b, a), false},
		{"rows out of order", rows(true, false, b, a), true},
		{"a missing row", rows(false, false, a), true},
		{"a row cut off", rows(false, true, a), false},
		{"a repeated row", rows(false, false, a, b, b), true},
		{"a wrong number", rows(false, false, a, engine.Row{"b", "2.501"}), true},
	} {
		t.Run(c.name, func(t *testing.T) {
			seen := &recorder{TB: t}
			c.check(seen)
			if seen.failed != c.fails {
				t.Errorf("failed is %t, want %t", seen.failed, c.fails)
			}
		})
	}
}
