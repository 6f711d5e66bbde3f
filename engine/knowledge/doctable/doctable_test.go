package doctable_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/knowledge/doctable"
	"github.com/otflash/flash/engine/knowledge/graph"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/trust/receipt"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store/catalog"
)

const fees = `# Freight

| Lane | Fee | Since | Note |
|-|-|-|-|
| North Sea | $1,000.25 | 2024-03-01 | 3 |
| north road | $0.10 | 2023-12-31 | n/a |
| South Sea | - | 2024-01-15 | 10 |
| North Sea | $9.00 | | |
| Total | $1,009.35 | | |
`

// An offered table is the only one of a workspace's only document.
type offered struct {
	doctable.Offer
	w *enginetest.Workspace
}

func offer(t *testing.T, markdown string) offered {
	w := enginetest.Open(t)
	w.Import("freight.md", markdown)
	gathered := expect.Must(w.Graph.Gather(t.Context(), w.Admin, enginetest.Only,
		graph.GatherRequest{Question: "freight"}))
	expect.Equal(t, len(gathered.Tables), 1)
	return offered{gathered.Tables[0], w}
}

// compute adds steps, given as the members of a JSON object, to the offered computation.
func (o offered) compute(steps string) (engine.TableResult, error) {
	c := *o.Computation
	if err := json.Unmarshal([]byte("{"+steps+"}"), &c); err != nil {
		return engine.TableResult{}, err
	}
	return o.w.DocumentTables.Compute(context.Background(), o.w.Admin, enginetest.Only, c)
}

func codes(warnings []engine.Warning) []engine.Code {
	return engine.Map(warnings, func(w engine.Warning) engine.Code { return w.Code })
}

func TestAnOfferTypesTheColumnsAndLeavesOutTheTotal(t *testing.T) {
	o := offer(t, fees)
	types := engine.Map(o.Columns, func(c doctable.Column) string { return c.SQLDataType + c.Unit })
	expect.Equal(t, types, []string{"VARCHAR", "DECIMAL(38,2)$", "DATE", "VARCHAR"})
	expect.Equal(t, o.RowCount, 4)
	expect.Equal(t, codes(o.Warnings), []engine.Code{"SUMMARY_ROW_EXCLUDED"})
}

func TestWhatWasAssumedIsToldAndMixedUnitsStayText(t *testing.T) {
	o := offer(t, "# Freight\n\n|a|b|c|d|\n|-|-|-|-|\n|East total|1,000|12%|1 kg|\n|West|2|0.5%|2 t|\n")
	expect.Equal(t, codes(o.Warnings), []engine.Code{"POSSIBLE_SUMMARY_ROW", "NUMBER_FORMAT_ASSUMED"})
	expect.Equal(t, expect.Grid(expect.Must(o.compute(""))), "East total|1000|0.120|1 kg; West|2|0.005|2 t")
}

func TestAnIrregularTableOffersNoComputation(t *testing.T) {
	o := offer(t, "# Freight\n\n|a|b|\n|-|-|\n|1|2|3|\n")
	expect.Equal(t, o.Computation, nil)
	expect.Contains(t, message.Agent.Say(o.Unavailable), "surplus cells")
}

func TestEveryOperator(t *testing.T) {
	// Each case gives the fees of the rows that pass.
	cases := map[string]struct{ column, operands, want string }{
		"eq":           {"Fee", `"value": 9`, "9.00"},
		"ne":           {"Fee", `"value": "$9"`, "1000.25; 0.10"},
		"lt":           {"Fee", `"value": 9`, "0.10"},
		"lte":          {"Fee", `"value": 9`, "0.10; 9.00"},
		"gt":           {"Fee", `"value": 0.1`, "1000.25; 9.00"},
		"gte":          {"Since", `"value": "2024-01-15"`, "1000.25; NULL"},
		"in":           {"Lane", `"values": ["north road", "South Sea"]`, "0.10; NULL"},
		"not_in":       {"Fee", `"values": [9, 0.1]`, "1000.25"},
		"excludes":     {"Fee", `"values": [9, 0.1]`, "1000.25; NULL"},
		"between":      {"Fee", `"values": [0.1, 9]`, "0.10; 9.00"},
		"contains":     {"Lane", `"value": "H S"`, "1000.25; NULL; 9.00"},
		"not_contains": {"Note", `"value": "N/"`, "1000.25; NULL"},
		"starts_with":  {"Since", `"value": "2024"`, "1000.25; NULL"},
		"ends_with":    {"Lane", `"value": "D"`, "0.10"},
		"is_null":      {"Since", `"value": ""`, "9.00"},
		"not_null":     {"Fee", `"values": []`, "1000.25; 0.10; 9.00"},
	}
	o := offer(t, fees)
	for _, operator := range catalog.Operators {
		t.Run(operator.InLetters(), func(t *testing.T) {
			c := cases[operator.InLetters()]
			for _, spelling := range []string{operator.InLetters(), string(operator.Op)} {
				filter := fmt.Sprintf(`{"column": %q, "op": %q, %s}`, c.column, spelling, c.operands)
				result := expect.Must(o.compute(`"groupBy": ["Fee"], "filters": [` + filter + `]`))
				expect.Equal(t, expect.Grid(result), c.want)
			}
		})
	}
	expect.Refused(t, engine.CodeInvalidArgument,
		expect.Failure(o.compute(`"filters": [{"column": "Fee", "op": "like"}]`)))
}

func TestStartsWithAndEndsWithLookOnlyAtTheirEnd(t *testing.T) {
	o := offer(t, fees)
	for op, part := range map[string]string{"starts_with": "sea", "ends_with": "north"} {
		filter := fmt.Sprintf(`"filters": [{"column": "Lane", "op": %q, "value": %q}]`, op, part)
		expect.Equal(t, expect.Must(o.compute(filter)).RowCount, 0)
	}
}

func TestComputations(t *testing.T) {
	o := offer(t, fees)
	expect.Cases(t, "testdata/*.txt", func(t *testing.T, c expect.Case) string {
		result, err := o.compute(c.Input)
		if err != nil {
			return "refused: " + expect.Refused(t, doctable.CodeInvalid, err).Message
		}
		isOfTotal := func(w engine.Warning) bool { return w.Code == "SUMMARY_ROW_EXCLUDED" }
		others := slices.DeleteFunc(result.Warnings, isOfTotal)
		lines := engine.Map(others, func(w engine.Warning) string { return w.Message })
		if result.Truncated {
			lines = append(lines, "truncated")
		}
		return expect.Grid(result) + "\n" + strings.Join(lines, "\n")
	})
}

func TestATableOfManyPassagesIsComputedWhole(t *testing.T) {
	rows := strings.Repeat("| a | 0.10 |\n| b | 1,000.25 |\n", 1000)
	o := offer(t, "# Freight\n\n| Lane | Fee |\n|-|-|\n"+rows+"| Total | 1,000,350.00 |\n")
	result := expect.Must(o.compute(`"aggregates": [{"op": "sum", "column": "fee"}, {"op": "avg", "column": "Fee"}]`))
	expect.Equal(t, expect.Grid(result), "1000350.00|500.175000")

	saved := expect.Must(jsonv2.Marshal(result, message.Agent.JSON()))
	expect.Must(receipt.Verify(saved, o.w.Signer.Keys()))
}

func TestAComputationHasAtMostFiftySteps(t *testing.T) {
	o := offer(t, fees)
	sorts := func(n int) string {
		return `"orderBy": [{"column": "Fee"}` + strings.Repeat(`, {"column": "Fee"}`, n-1) + "]"
	}
	expect.Must(o.compute(sorts(50)))
	expect.Refused(t, doctable.CodeInvalid, expect.Failure(o.compute(sorts(51))))
}

func TestAComputationIsBoundToItsTableGrantAndVersion(t *testing.T) {
	o := offer(t, fees)
	stale := knowledge.CodeEvidenceStale
	expect.Refused(t, stale, expect.Failure(o.compute(`"tableIndex": 1`)))
	other := o.w.Connect(access.LocalClient{User: access.AdminName, Name: "other", Endpoint: engine.EndpointOntology})
	_, err := o.w.DocumentTables.Compute(t.Context(), other, enginetest.Only, *o.Computation)
	expect.Refused(t, stale, err)
	o.w.Import("freight.md", fees+"\nMore.\n")
	expect.Refused(t, stale, expect.Failure(o.compute("")))
}

func TestRowsAndGroupsKeepTheDocumentsOrder(t *testing.T) {
	o := offer(t, "# Freight\n\n|k|n|\n|-|-|\n|z|1|\n|b|1|\n|z|1|\n|a|0|\n")
	expect.Equal(t, expect.Grid(expect.Must(o.compute(""))), "z|1; b|1; z|1; a|0")
	expect.Equal(t, expect.Grid(expect.Must(o.compute(`"groupBy": ["k", "K"]`))), "z|z; b|b; a|a")
	expect.Equal(t, expect.Grid(expect.Must(o.compute(`"orderBy": [{"column": "n"}]`))), "a|0; z|1; b|1; z|1")
}

func TestAnAverageIsRounded(t *testing.T) {
	o := offer(t, "# Freight\n\n|a|b|c|\n|-|-|-|\n|2|-2|9007199254740993.01|\n|0|0|1|\n|0|0|1|\n")
	result := expect.Must(o.compute(`"aggregates": [
		{"op": "avg", "column": "a"}, {"op": "avg", "column": "b"}, {"op": "avg", "column": "c", "as": "mean"}]`))
	expect.Equal(t, expect.Grid(result), "0.6667|-0.6667|3002399751580331.670000")
	expect.Equal(t, result.Columns[0], engine.ColumnContract{
		Name: "avg(a)", SQLDataType: "DECIMAL(38,4)", SemanticsVerified: true,
	})
	none := `"filters": [{"column": "a", "op": "gt", "value": 2.005}], "aggregates": [{"op": "avg", "column": "a"}]`
	expect.Equal(t, expect.Grid(expect.Must(o.compute(none))), "NULL")
}

func TestNamesAndCellsAreOnlyText(t *testing.T) {
	o := offer(t, "# Freight\n\n|table_0.x|x|row_number|a\"'b|$time|\n|-|-|-|-|-|\n|1|2|3|it's'); --|5|\n")
	result := expect.Must(o.compute(""))
	expect.Equal(t, expect.Grid(result), "1|2|3|it's'); --|5")
	expect.Equal(t, result.Columns[3].Name, `a"'b`)
}

func TestWideAndEmptyTables(t *testing.T) {
	table := func(columns int, cell string) string {
		return "# Freight\n\n" + strings.Repeat("|a", columns) + "|\n" + strings.Repeat("|-", columns) + "|\n" +
			strings.Repeat(cell, columns) + "\n"
	}
	expect.Equal(t, len(expect.Must(offer(t, table(500, "|1")).compute("")).Rows[0]), 500)
	expect.Contains(t, message.Agent.Say(offer(t, table(501, "|1")).Unavailable), "501 columns")
	expect.Equal(t, expect.Grid(expect.Must(offer(t, table(2, "")).compute(`"aggregates": [{"op": "count"}]`))), "0")
}

func TestAFootnoteIsNoDigit(t *testing.T) {
	const sum = `"aggregates": [{"op": "sum", "column": "Fee"}]`
	noted := expect.Must(offer(t, "# Freight\n\n|Item|Fee|\n|-|-|\n|Crate|120[^1]|\n|Pallet|80|\n").compute(sum))
	expect.Equal(t, expect.Grid(noted), "200")
	expect.Equal(t, codes(noted.Warnings), []engine.Code{"FIGURE_HAS_NOTE"})
	raised := offer(t, "# Freight\n\n|Item|Fee|\n|-|-|\n|Crate|120^1|\n|Pallet|80|\n")
	expect.Refused(t, doctable.CodeInvalid, expect.Failure(raised.compute(sum)))
}

func TestRowsThatASumWouldMissOrCountTwiceAreNamed(t *testing.T) {
	o := offer(t, "# Freight\n\n|Lane|Fee|\n|-|-|\n|Sea|35.75|\n|North|20.25|\n|South|15.50|\n|Air|9|\n")
	expect.Equal(t, codes(o.Warnings), []engine.Code{"POSSIBLE_SUMMARY_ROW"})
	expect.Contains(t, o.Warnings[0].Message, "Sea | 35.75")
	o = offer(t, "# Freight\n\n|North|20|\n|-|-|\n|South|15|\n")
	expect.Equal(t, codes(o.Warnings), []engine.Code{"FIRST_ROW_IS_HEADER"})
}

func TestAPlanIsSignedForItsDocumentAndNotReplayed(t *testing.T) {
	o := offer(t, fees)
	result := expect.Must(o.compute(""))
	expect.Equal(t, result.Receipt.Backend, "document")
	expect.Equal(t, result.Receipt.Tables, []engine.ReceiptTable{{ID: o.DocumentID, Version: 1}})
	refusal := expect.Refused(t, query.CodeReplayUnavailable, o.w.Query.Replay(t.Context(), result))
	expect.Contains(t, refusal.Message, "table in a document")
}
