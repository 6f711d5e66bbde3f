package doctable

import (
	"cmp"
	"fmt"

	"github.com/otflash/flash/store/catalog"
)

// averageDigits is how many more decimals an average has than its column.
const averageDigits = 4

// An Aggregate is an output column. count without a column counts rows.
type Aggregate struct {
	Op     AggregateOp `json:"op" required:"true" enum:"count,count_distinct,sum,avg,min,max"`
	Column string      `json:"column,omitempty"`
	As     string      `json:"as,omitempty"`
}

// An AggregateOp is the function of an Aggregate.
type AggregateOp string

// The aggregate functions.
const (
	Count         AggregateOp = "count"
	CountDistinct AggregateOp = "count_distinct"
	Sum           AggregateOp = "sum"
	Average       AggregateOp = "avg"
	Min           AggregateOp = "min"
	Max           AggregateOp = "max"
)

// measures translates an aggregate. The last measure has the name that is given, and is the output column.
func (g *grid) measures(a Aggregate, name string) (Column, []catalog.Measure, error) {
	output := Column{Name: cmp.Or(a.As, string(a.Op)), numeric: true}
	measure := catalog.Measure{Name: name, Aggregate: string(a.Op)}
	if a.Op == Count && a.Column == "" {
		return output, []catalog.Measure{measure}, nil
	}
	column, err := columnNamed(g.columns, a.Column)
	if err != nil {
		return output, nil, err
	}
	output.Name, measure.Field = cmp.Or(a.As, string(a.Op)+"("+column.Name+")"), column.Name
	switch {
	case a.Op == Count:
	case a.Op == CountDistinct:
		measure.Aggregate = "distinct"
	case !column.isOrdered() || !column.numeric && (a.Op == Sum || a.Op == Average):
		return output, nil, column.refuse(string(a.Op))
	case a.Op == Average:
		// SQL's AVG cuts its digits off. A plan's is rounded, from a quotient that has one digit more.
		return output, []catalog.Measure{
			{Name: name + "_sum", Aggregate: string(Sum), Field: column.Name, Hidden: true},
			{Name: name + "_count", Aggregate: string(Count), Field: column.Name, Hidden: true},
			{Name: name, Formula: fmt.Sprintf("CAST(CAST(%s_sum AS DECIMAL(38,%d)) / %[1]s_count AS DECIMAL(38,%[3]d))",
				name, column.scale+1, column.scale+averageDigits)},
		}, nil
	}
	return output, []catalog.Measure{measure}, nil
}
