package sql

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

func FuzzParse(f *testing.F) {
	for _, query := range expressionCases(f) {
		f.Add(query)
	}
	f.Add("WITH w (a) AS (SELECT x FROM n) SELECT SUM(a), (SELECT MAX(y) FROM n WHERE x = a)" +
		" FROM w LEFT JOIN (n, n m) ON a = n.x WHERE m.s = 'a' GROUP BY CUBE (a)")
	f.Add("(SELECT 1 UNION SELECT 2) INTERSECT SELECT x FROM n WHERE x > ALL (SELECT 1)" +
		" AND NOT EXISTS (SELECT * FROM n) ORDER BY 1 LIMIT 1, 2")
	f.Add("SELECT 1" + strings.Repeat(" + 1", 120))

	view := &access.View{Tables: []access.Table{{Name: "n", Columns: []access.Column{
		{Column: store.Column{Name: "x", Stored: "c1", Type: "BIGINT"}},
		{Column: store.Column{Name: "y", Stored: "c2", Type: "DECIMAL(18,2)"}},
		{Column: store.Column{Name: "s", Stored: "c3", Type: "VARCHAR"}},
	}}}}
	f.Fuzz(func(t *testing.T, text string) {
		query, err := Parse(text)
		if err != nil {
			checkRefusal(t, err)
			return
		}
		canonical := query.String()
		if again, err := ParseCanonical(canonical); err != nil || again.String() != canonical {
			t.Fatalf("%s does not parse back to itself: %v", canonical, err)
		}
		stmt, err := Resolve(query, view, time.Unix(0, 0))
		if fresh, _ := Parse(text); !reflect.DeepEqual(query, fresh) {
			t.Fatal("Resolve changed the tree")
		}
		if err == nil {
			_, err = stmt.DuckDB("/", NoLimit)
			stmt.Review(nil, func(probe *Statement) ([]engine.Row, error) {
				_, err := probe.DuckDB("/", NoLimit)
				return nil, err
			})
		}
		if err != nil {
			checkRefusal(t, err)
		}
	})
}

func checkRefusal(t *testing.T, err error) {
	if refusal, ok := errors.AsType[*engine.Error](err); !ok || refusal.Remediation == "" {
		t.Fatalf("%v is not a refusal with a remedy", err)
	}
}
