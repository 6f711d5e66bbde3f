package flashtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/otflash/flash/engine"
)

// Grid writes rows compactly, as "a|b; c|NULL".
func Grid(result engine.TableResult) string {
	return strings.Join(engine.Map(result.Rows, func(row engine.Row) string {
		return strings.Join(engine.Map(row, func(cell any) string {
			if cell == nil {
				return "NULL"
			}
			return fmt.Sprint(cell)
		}), "|")
	}), "; ")
}

// Equal reports a difference between two values.
func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// Contains reports each part that text lacks.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}
