package files

import (
	"fmt"
	"math/big"
	"testing"

	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func TestPublicFiles(t *testing.T) {
	t.Parallel()
	im := newImporter(t)
	for name, want := range expect.Decode[map[string]struct {
		Rows        int64
		Sum         string
		Encoding    string
		SumColumn   string `json:"sum_column"`
		SumIndex    int    `json:"sum_column_index"`
		SumValues   int    `json:"sum_values"`
		ColumnCount int    `json:"column_count"`
	}](t, im.ReadFile(expect.SharedData(t, "files/expect.json"))) {
		args := []string{"import", "--json", expect.SharedData(t, "files/"+name)}
		if want.Encoding == "cp1252" {
			args = append(args, "--encoding", want.Encoding)
		}
		table := expect.Decode[ingest.Report](t, im.Run(args...)).Tables[0]
		row := im.agent.Query(fmt.Sprintf(`SELECT SUM("%s"), COUNT("%[1]s") FROM "%s"`, want.SumColumn, table.Name)).Rows[0]
		got, _ := new(big.Rat).SetString(row[0].(string))
		sum, _ := new(big.Rat).SetString(want.Sum)
		expect.Equal(t, []any{name, table.Rows, len(table.Columns), table.Columns[want.SumIndex].Name, got.String(), row[1]},
			[]any{name, want.Rows, want.ColumnCount, want.SumColumn, sum.String(), fmt.Sprint(want.SumValues)})
	}
}
