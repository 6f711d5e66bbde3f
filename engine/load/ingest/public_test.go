package ingest_test

import (
	"fmt"
	"math/big"
	"testing"

	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// A publicFile is what the evaluation data says of one of its files.
type publicFile struct {
	Rows        int64
	Sum         string
	Encoding    string
	SumColumn   string `json:"sum_column"`
	SumIndex    int    `json:"sum_column_index"`
	SumValues   int    `json:"sum_values"`
	ColumnCount int    `json:"column_count"`
}

func TestPublicFiles(t *testing.T) {
	files := expect.Decode[map[string]publicFile](t, contentOf(expect.SharedData(t, "files/expect.json")))
	w := enginetest.Open(t)
	for name, want := range files {
		t.Run(name, func(t *testing.T) {
			req := ingest.ImportRequest{Paths: []string{expect.SharedData(t, "files/"+name)}, Name: "t", Replace: true}
			if want.Encoding == "cp1252" {
				req.Options.Encoding = want.Encoding
			}
			table := expect.Must(w.TryImport(req)).Tables[0]
			expect.Equal(t, table.Rows, want.Rows)
			expect.Equal(t, len(table.Columns), want.ColumnCount)
			expect.Equal(t, table.Columns[want.SumIndex].Name, want.SumColumn)

			query := fmt.Sprintf(`SELECT SUM("%s"), COUNT("%[1]s") FROM t`, want.SumColumn)
			row := expect.Must(w.TryQuery(w.Admin, query)).Rows[0]
			got, _ := new(big.Rat).SetString(row[0].(string))
			sum, _ := new(big.Rat).SetString(want.Sum)
			expect.Equal(t, got.String(), sum.String())
			expect.Equal(t, row[1].(string), fmt.Sprint(want.SumValues))
		})
	}
}
