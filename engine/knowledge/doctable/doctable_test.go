package doctable_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/knowledge/doctable"
	"github.com/otflash/flash/engine/knowledge/graph"
	"github.com/otflash/flash/engine/message"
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
	return o.w.DocumentTables.Compute(o.w.Admin, enginetest.Only, c)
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
	expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(o.compute(`"filters": [{"column": "Fee", "op": "like"}]`)))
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
		// The first warning is that of the total.
		lines := engine.Map(result.Warnings[1:], func(w engine.Warning) string { return w.Message })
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
	expect.Refused(t, stale, expect.Failure(o.w.DocumentTables.Compute(other, enginetest.Only, *o.Computation)))
	o.w.Import("freight.md", fees+"\nMore.\n")
	expect.Refused(t, stale, expect.Failure(o.compute("")))
}
