package sql_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest"
)

// The reference computes with exact fractions; nil is NULL, and a truth value is 0 or 1.
type (
	record = [3]*big.Rat
	term   struct {
		sql   string
		scale int
		eval  func(record) *big.Rat
	}
)

func truncated(value *big.Rat, scale int) *big.Rat {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	digits := new(big.Int).Mul(value.Num(), unit)
	return new(big.Rat).SetFrac(digits.Quo(digits, value.Denom()), unit)
}

func truth(holds bool) *big.Rat { return big.NewRat(map[bool]int64{true: 1}[holds], 1) }

func strict(format string, a, b term, scale int, apply func(x, y *big.Rat) *big.Rat) term {
	return term{fmt.Sprintf(format, a.sql, b.sql), scale, func(r record) *big.Rat {
		if x, y := a.eval(r), b.eval(r); x != nil && y != nil {
			return apply(x, y)
		}
		return nil
	}}
}

func randomNumber(random *rand.Rand, depth int) term {
	if depth == 0 {
		if column := random.IntN(3); column > 0 {
			return term{"gab"[column : column+1], column, func(r record) *big.Rat { return r[column] }}
		}
		value := big.NewRat(random.Int64N(41)-20, 10)
		return term{"(" + value.FloatString(1) + ")", 1, func(record) *big.Rat { return value }}
	}
	a, b := randomNumber(random, depth-1), randomNumber(random, random.IntN(depth))
	wider := max(a.scale, b.scale)
	switch random.IntN(7) {
	case 0:
		return strict("(%s + %s)", a, b, wider, func(x, y *big.Rat) *big.Rat { return new(big.Rat).Add(x, y) })
	case 1:
		return strict("(%s - %s)", a, b, wider, func(x, y *big.Rat) *big.Rat { return new(big.Rat).Sub(x, y) })
	case 2:
		return strict("(%s * %s)", a, b, a.scale+b.scale, func(x, y *big.Rat) *big.Rat {
			return new(big.Rat).Mul(x, y)
		})
	case 3:
		return strict("(%s / %s)", a, b, a.scale+4, func(x, y *big.Rat) *big.Rat {
			if y.Sign() == 0 {
				return nil
			}
			return truncated(new(big.Rat).Quo(x, y), a.scale+4)
		})
	case 4:
		return strict("GREATEST(%s, %s)", a, b, wider, func(x, y *big.Rat) *big.Rat {
			return slices.MaxFunc([]*big.Rat{x, y}, (*big.Rat).Cmp)
		})
	case 5:
		return strict("TRUNCATE(%[1]s, 1)", a, a, 1, func(x, _ *big.Rat) *big.Rat { return truncated(x, 1) })
	}
	test := randomTest(random, 0)
	return term{fmt.Sprintf("IF(%s, %s, %s)", test.sql, a.sql, b.sql), wider, func(r record) *big.Rat {
		if holds(test, r) {
			return a.eval(r)
		}
		return b.eval(r)
	}}
}

func holds(test term, r record) bool { return test.eval(r) != nil && test.eval(r).Sign() != 0 }

func randomTest(random *rand.Rand, depth int) term {
	if depth == 0 {
		return strict("%s <= %s", randomNumber(random, 0), randomNumber(random, 0), 0, func(x, y *big.Rat) *big.Rat {
			return truth(x.Cmp(y) <= 0)
		})
	}
	a, b := randomTest(random, depth-1), randomTest(random, depth-1)
	if random.IntN(3) == 0 {
		return strict("NOT (%[1]s)", a, a, 0, func(x, _ *big.Rat) *big.Rat { return truth(x.Sign() == 0) })
	}
	either := strict("(%s OR %s)", a, b, 0, func(_, _ *big.Rat) *big.Rat { return truth(false) })
	return term{either.sql, 0, func(r record) *big.Rat {
		if holds(a, r) || holds(b, r) {
			return truth(true)
		}
		return either.eval(r)
	}}
}

func cell(value *big.Rat, scale int) string {
	if value == nil {
		return "NULL"
	}
	return value.FloatString(scale)
}

// totals is the reference for SELECT g, COUNT(*), SUM(value), AVG(value) … WHERE test GROUP BY g ORDER BY g.
func totals(records []record, value, test term) string {
	var rows []string
	for _, group := range []string{"NULL", "2", "3", "4"} {
		var count, known int64
		sum := new(big.Rat)
		for _, r := range records {
			if cell(r[0], 0) != group || !holds(test, r) {
				continue
			}
			count++
			if value.eval(r) != nil {
				known++
				sum.Add(sum, value.eval(r))
			}
		}
		if scale := max(value.scale, 4); known > 0 {
			mean := truncated(new(big.Rat).Quo(sum, big.NewRat(known, 1)), scale)
			rows = append(rows, fmt.Sprintf("%s|%d|%s|%s", group, count, cell(sum, value.scale), cell(mean, scale)))
		} else if count > 0 {
			rows = append(rows, fmt.Sprintf("%s|%d|NULL|NULL", group, count))
		}
	}
	return strings.Join(rows, "; ")
}

func TestGeneratedQueriesAgreeWithAPlainReference(t *testing.T) {
	t.Parallel()
	random, csv := rand.New(rand.NewPCG(3, 7)), "id,g0,a0,b0\n"
	records := make([]record, 40)
	for i := range records {
		records[i] = record{
			big.NewRat(2+random.Int64N(3), 1),
			big.NewRat(random.Int64N(21)-10, 10),
			big.NewRat(random.Int64N(2001)-1000, 100),
		}
		if blank := random.IntN(8); blank < 3 {
			records[i][blank] = nil
		}
		g, a, b := cell(records[i][0], 0), cell(records[i][1], 1), cell(records[i][2], 2)
		csv += strings.ReplaceAll(fmt.Sprintf("%d,%s,%s,%s\n", i, g, a, b), "NULL", "")
	}
	w := enginetest.Open(t)
	w.Import("r.csv", csv)
	// Narrow types keep every result within 38 digits, where Doris drops none.
	const from = "(SELECT g0 g, CAST(a0 AS DECIMAL(2,1)) a, CAST(b0 AS DECIMAL(4,2)) b FROM r) t"
	for range 120 {
		value, test := randomNumber(random, 1+random.IntN(3)), randomTest(random, random.IntN(3))
		const shape = "SELECT g, COUNT(*), SUM(%s), AVG(%[1]s) FROM %s WHERE %s GROUP BY g ORDER BY g"
		query := fmt.Sprintf(shape, value.sql, from, test.sql)
		if got, want := w.Rows(w.Admin, query), totals(records, value, test); got != want {
			t.Errorf("%s\n got %s\nwant %s", query, got, want)
		}
	}
}
