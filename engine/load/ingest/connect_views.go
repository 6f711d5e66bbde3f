package ingest

import (
	"regexp"
	"strings"

	"github.com/otflash/flash/engine/load/source"
)

// starOutput finds a star that stands for columns or for a whole row, and not that of COUNT(*) or of a product.
var starOutput = regexp.MustCompile(`(?i)(\.|,|\bselect|\bdistinct|\ball)\s*\*`)

// revealingViews returns the views that may show, under another name, a column that is left out: those that name it,
// have a star, read such a view, or whose definition the account cannot see.
func revealingViews(listed []source.Listed, leftOut []string) map[source.TableName]bool {
	revealing := map[source.TableName]bool{}
	var names []string
	for _, name := range leftOut {
		names = append(names, regexp.QuoteMeta(name[strings.LastIndex(name, ".")+1:]))
	}
	for len(names) > 0 {
		const outsideName = `[^\pL\pN_]`
		named := regexp.MustCompile(`(?i)` + outsideName + `(` + strings.Join(names, "|") + `)(` + outsideName + `|$)`)
		names = nil
		for _, view := range listed {
			text := view.Definition
			mayReveal := text == "" || named.MatchString(text) || starOutput.MatchString(text)
			if view.IsView && !revealing[view.TableName] && mayReveal {
				revealing[view.TableName], names = true, append(names, regexp.QuoteMeta(view.Name))
			}
		}
	}
	return revealing
}
