package catalog

import (
	"fmt"
	"strings"
)

// ViewPath is where a view stands in the catalog, given the places of its ontology and of itself.
func ViewPath(ontology, view int) string { return fmt.Sprintf("%s[%d]", viewsPath(ontology), view) }

func viewsPath(ontology int) string { return fmt.Sprintf("ontologies.ontologies[%d].views", ontology) }

// checkViews checks the views' names. Their SQL needs the tables' columns, and is checked with those.
func (c *Catalog) checkViews() (issues []Issue) {
	for i, ontology := range c.Ontologies.Ontologies {
		issues = append(issues, checkIDs(viewsPath(i), ontology.Views, func(v View) string { return v.ID })...)
		for j, view := range ontology.Views {
			if c.Table(ontology.ID, view.ID) != nil {
				issues = append(issues, NewIssue(ViewPath(i, j)+".id", "view/name_of_a_table", view.ID))
			}
			if strings.TrimSpace(view.SQL) == "" {
				issues = append(issues, NewIssue(ViewPath(i, j), "view/sql_missing", view.ID))
			}
		}
	}
	return issues
}
