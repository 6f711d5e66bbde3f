package database

import (
	"testing"

	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func TestAColumnGetsTheTypeThatHoldsEachOfItsValues(t *testing.T) {
	for _, c := range []struct {
		declared string
		values   []any
		want     string
	}{
		{"INTEGER", []any{int64(1), nil}, "BIGINT"},
		{"INTEGER", []any{int64(1), 1.5}, "DOUBLE"},
		{"INTEGER", []any{int64(1), "n/a"}, "VARCHAR"},
		{"NUMERIC(10,2)", []any{0.99, int64(12)}, "DECIMAL(10,2)"},
		{"NUMERIC(10,2)", []any{0.30000000000000004}, "DOUBLE"},
		{"TEXT", []any{"2030-01-31"}, "DATE"},
		{"DATE", []any{"2030-01-31", "2030-01-31T08:00:00"}, "DATETIME"},
		{"DATE", []any{"2030-02-31"}, "VARCHAR"},
		{"DATETIME", []any{"2030-01-31 08:00:00", "2030-01-31 08:00:00+01:00"}, "VARCHAR"},
	} {
		var seen survey
		for _, value := range c.values {
			expect.OK(t, seen.Scan(value))
		}
		column := source.Column{Native: c.declared}
		seen.settle(&column)
		if got := column.Type.String(); got != c.want {
			t.Errorf("%s of %v: got %s, want %s", c.declared, c.values, got, c.want)
		}
	}
}
