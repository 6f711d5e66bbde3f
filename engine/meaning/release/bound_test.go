package release

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

func TestNoQueryGoesAroundAHiddenLink(t *testing.T) {
	view, triangle := &access.View{}, store.Model{
		Measures: []store.Measure{{Element: store.Element{Name: "n"}, Object: "order", Aggregate: "count"}},
	}
	for i, name := range []string{"order", "customer", "city"} {
		table := access.Table{ID: store.ID(i + 1), Name: name}
		object := store.ModelObject{Element: store.Element{Name: name}, Source: SourceRef(table.ID)}
		for _, column := range []string{"customer", "city"} {
			table.Columns = append(table.Columns, access.Column{Column: store.Column{Name: column, Type: "VARCHAR"}})
			object.Properties = append(object.Properties, store.Property{
				Name: column, Field: store.Field{SourceField: column, Type: "VARCHAR"},
			})
		}
		view.Tables, triangle.Objects = append(view.Tables, table), append(triangle.Objects, object)
	}
	for _, ends := range [][2]string{{"order", "customer"}, {"customer", "city"}, {"order", "city"}} {
		triangle.Links = append(triangle.Links, store.ModelLink{
			Element: store.Element{Name: ends[0] + ends[1]}, From: store.PropertyOf{
				Object: ends[0], Property: ends[1],
			}, To: store.PropertyOf{Object: ends[1], Property: ends[1]},
		})
	}
	byCity := Query{
		Version:    1,
		Measures:   []Reference{{Name: "n"}},
		Dimensions: []Dimension{{Object: Reference{Name: "city"}, Property: "city"}},
	}
	if _, _, err := visible(view, triangle).translate(byCity); err != nil {
		t.Fatal(err)
	}
	view.Tables[0].Columns = view.Tables[0].Columns[:1]
	if _, _, err := visible(view, triangle).translate(byCity); !engine.HasCode(err, meaning.CodeNoLink) {
		t.Errorf("got %v", err)
	}
}
