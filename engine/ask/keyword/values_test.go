package keyword_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// Values are read in three ways: from a sample that is the whole table, for many columns at once, and alone.
func TestEveryValueIsKnownHoweverItsColumnIsRead(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	var table strings.Builder
	table.WriteString("company,colour,remark,sales\n")
	for i := range 3000 {
		colour, remark := "red", ""
		if i == 2999 {
			colour, remark = "mauve", "late"
		}
		fmt.Fprintf(&table, "firm %d,%s,%s,%d\n", i, colour, remark, i)
	}
	w.Import("t.csv", table.String())
	v := vocabulary(w, w.Admin, "en-US")
	for _, value := range []string{"firm 2999", "mauve", "late"} {
		expect.Equal(t, rows(t, w, v, "sales "+value), "2999")
	}
	expect.Equal(t, rows(t, w, v, "how many companies"), "3000")
}
