package cli

import (
	"bytes"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func printed(act func(*app)) (stdout, stderr string) {
	var out, errs bytes.Buffer
	act(&app{stdout: &out, stderr: &errs})
	return out.String(), errs.String()
}

func TestRowsLineUpOnScreenAndStayText(t *testing.T) {
	result := engine.TableResult{
		Columns: []engine.ColumnContract{{Name: "city", SQLDataType: "VARCHAR"}, {Name: "n", SQLDataType: "BIGINT"}},
		Rows:    []engine.Row{{"北京", "5"}, {"a\nb\x1b", "100"}, {nil, "7"}},
	}
	result.Truncated, result.RowCount = true, 3
	stdout, stderr := printed(func(a *app) { a.printRows(result) })
	expect.Equal(t, "\n"+stdout, `
city        n
--------  ---
北京        5
a\nb\x1b  100
NULL        7
`)
	expect.Contains(t, stderr, "only the first 3 rows", "--output")
}

func TestAnErrorIsWordedForTheTerminal(t *testing.T) {
	refusal := message.Error(engine.CodeCatalogInvalid, "common/catalog_invalid", "a problem")
	const command = "`flash validate`"
	expect.Equal(t, strings.Contains(message.Public(refusal).Remediation, command), false)
	_, stderr := printed(func(a *app) { a.sayError("flash", refusal) })
	expect.Contains(t, stderr, "flash: a problem [CATALOG_INVALID]", command)
	stdout, _ := printed(func(a *app) { expect.OK(t, a.printJSON(refusal)) })
	expect.Contains(t, stdout, `"errorCode": "CATALOG_INVALID"`, command)
}
