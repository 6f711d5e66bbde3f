package ingest_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// A month is a file in some spelling, with the rows that it means as the query of the test gives them.
type month struct {
	file
	rows     []string
	hasExtra bool
}

// newMonth makes a file that needs its flags, since each of its dates and numbers has two readings.
func newMonth(h habits, number int) (m month) {
	m.name, m.hasExtra = fmt.Sprint(number, ".csv"), h.IntN(4) == 0
	m.options = options{DateOrder: pick(h, "dmy", "mdy"), Decimal: pick(h, ".", ","), Encoding: pick(h, "", "cp1252")}
	lines := [][]string{{"who", "day", "v", "extra"}}
	isWhole := h.IntN(3) == 0
	for range h.IntN(4) + 1 {
		day, inMonth, whole, thousandths := h.IntN(12)+1, h.IntN(12)+1, h.IntN(9)+1, h.IntN(1000)
		date := map[string]string{"dmy": "%02[1]d/%02[2]d/2031", "mdy": "%02[2]d/%02[1]d/2031"}[m.options.DateOrder]
		amount := fmt.Sprintf("%d%s%03d", whole, m.options.Decimal, thousandths)
		if isWhole {
			amount, thousandths = fmt.Sprint(whole), 0
		}
		who := map[string]string{"": "Müller", "cp1252": "M\xfcller"}[m.options.Encoding]
		lines = append(lines, []string{who, fmt.Sprintf(date, day, inMonth), amount, fmt.Sprint(number)})
		m.rows = append(m.rows, fmt.Sprintf("Müller|2031-%02d-%02d|%d", inMonth, day, whole*1000+thousandths))
	}
	if h.IntN(3) == 0 {
		lines, m.options.FooterRows = append(lines, []string{fmt.Sprint("End ", number), "", "99", ""}), new(1)
	}
	delimiter := pick(h, ";", "\t", "|")
	for _, line := range lines {
		if !m.hasExtra {
			line = line[:3]
		}
		m.content += strings.Join(line, delimiter) + "\n"
	}
	return m
}

func TestATableIsAlwaysItsFilesReadOneByOne(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		h, w := habits{rand.New(rand.NewPCG(seed, 18))}, enginetest.Open(t)
		var held []month
		var history [][]month
		for step := range 36 {
			switch choice := h.IntN(10); {
			case choice == 0 && len(held) > 0:
				force(w)
			case choice <= 1 && len(history) > 1:
				expect.Must(undo(w))
				held, history = history[len(history)-1], history[:len(history)-1]
			case choice <= 3 && len(held) > 1:
				at := h.IntN(len(held))
				expect.Must(removeFile(w, held[at].name))
				history, held = append(history, held), slices.Delete(slices.Clone(held), at, at+1)
			default:
				next := newMonth(h, step)
				grow(w, next.file)
				history, held = append(history, held), append(slices.Clone(held), next)
			}
			var want []string
			extras := 0
			for _, m := range held {
				want = append(want, m.rows...)
				if m.hasExtra {
					extras += len(m.rows)
				}
			}
			expect.Equal(t, w.Rows(w.Admin, "SELECT who, day, CAST(v * 1000 AS BIGINT) FROM t"), strings.Join(want, "; "))
			if extras > 0 {
				expect.Equal(t, w.Rows(w.Admin, "SELECT COUNT(extra) FROM t"), fmt.Sprint(extras))
			} else {
				expect.Equal(t, len(current(w).Columns), 3)
			}
		}
	}
}
