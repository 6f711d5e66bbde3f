package sql

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
)

// expandStar adds an output for each column of the sources that a star names.
// A table's source has only the columns that the caller may see.
func (r *resolver) expandStar(star *Star, sc *scope) {
	isOther := func(src *source) bool { return star.Table != "" && !strings.EqualFold(src.name, star.Table) }
	sources := slices.DeleteFunc(slices.Clone(sc.sources), isOther)
	switch {
	case len(sources) > 0:
	case star.Table == "":
		panic(refuse(star.Pos, CodeWildcard, "sql/star_without_from"))
	default:
		names := engine.Map(sc.sources, func(src *source) string { return src.name })
		panic(refuse(star.Pos, CodeUnknownTable, "sql/no_source", star.Table, message.Suggest(star.Table, names)))
	}
	for _, src := range sources {
		r.countExpressions(len(src.fields), star.Pos)
		sc.sel.passOn(r.underStar(src), star.Pos)
	}
}

// passOn adds every field of src to the outputs.
func (s *selection) passOn(src *source, pos Pos) {
	for _, hidden := range src.withheld {
		hidden.after += len(s.outputs)
		s.withheld = append(s.withheld, hidden)
	}
	for _, f := range src.fields {
		f.used = true
		s.outputs = append(s.outputs, output{name: f.name, value: &node{pos: pos, typ: f.typ, field: f}})
	}
}
