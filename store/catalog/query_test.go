package catalog_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store/catalog"
)

func TestEverySpellingOfAnOperator(t *testing.T) {
	for spelling, want := range map[catalog.Op]catalog.Op{
		"=": catalog.OpEqual, "==": catalog.OpEqual, "EQ": catalog.OpEqual, "<>": catalog.OpNotEqual,
		"gte": catalog.OpAtLeast, "Not In": catalog.OpNotIn, "is not null": catalog.OpNotNull, "like": "", "": "",
	} {
		operator, isKnown := spelling.Operator()
		expect.Equal(t, operator.Op, want)
		expect.Equal(t, isKnown, want != "")
	}
}

func TestTheWaysOfWritingAFilter(t *testing.T) {
	for written, want := range map[string]string{
		`[{"field": "a", "value": 0.10}]`:                                "a = [0.10]",
		`[{"column": "a", "operator": "gt", "value": 9007199254740993}]`: "a > [9007199254740993]",
		`[{"dimension": "a", "value": ["x", true]}]`:                     "a in [x true]",
		`{"a": ["x"]}`: "a in [x]",
	} {
		t.Run(written, func(t *testing.T) {
			filter := expect.Decode[catalog.Filters](t, written)[0]
			operator, values, _ := filter.Test()
			expect.Equal(t, fmt.Sprintf("%s %s %s", filter.Field, operator.Op, values), want)
		})
	}
	for _, bad := range []string{`[{"field": "a", "valu": 1}]`, `[{"field": "a", "value": {}}]`} {
		expect.Equal(t, json.Unmarshal([]byte(bad), new(catalog.Filters)) != nil, true)
	}
}

func TestTheWaysOfWritingAnOrder(t *testing.T) {
	for _, written := range []string{
		`"net sales DESC"`, `"-net sales"`, `{"field": "net sales", "direction": "DESC"}`,
		`{"metric": "net sales", "desc": true}`,
	} {
		expect.Equal(t, expect.Decode[catalog.Order](t, written), catalog.Order{Field: "net sales", Direction: "desc"})
	}
	expect.Equal(t, expect.Decode[catalog.Order](t, `"net sales"`), catalog.Order{Field: "net sales"})
}
