package sql

import (
	"errors"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A view of the catalog is resolved anew for each caller, as a subquery in the place of its name:
//
//  1. Its SQL is resolved in a scope of its own, so that it sees tables and other views and nothing of the query
//     around it. Its tables have the caller's columns and row filters.
//  2. It must fit the limits on a query by itself, with the views inside it written out. That stops cycles and
//     exponential nesting. Only then does it count toward the limits of the query that names it.
//  3. If it fails in any way, it does not exist for that caller. Only an admin, who sees everything, is told why.
//
// A hidden column must also make a view fail where its absence would only change the view's meaning: where a name
// would bind to something else, or a position would shift. So inside a view, hidden columns are kept as withheld.

// CodeViewBroken tells an admin that a view cannot be resolved.
var CodeViewBroken = engine.Invalid.Code("SQL_VIEW_BROKEN")

// A withheld is a column that a table, or a star over it, would have if it were not hidden from the caller.
type withheld struct {
	name string
	// after is how many of the visible columns come before it.
	after int
	// isVisible marks one that the caller may read, but that a star left out (resolve_star_rule.go).
	isVisible bool
}

// withheldField is what the name of any withheld column binds to.
var withheldField = &field{}

// parsedViews holds trees by their text, since every call that lists tables resolves every view.
var parsedViews, _ = lru.New[string, *Query](1024) // fails only for a size below one

func parseView(text string) (*Query, error) {
	if tree, found := parsedViews.Get(text); found {
		return tree, nil
	}
	tree, err := ParseWithStars(text)
	if err == nil {
		parsedViews.Add(text, tree)
	}
	return tree, err
}

// declaredViews lists all the views of an ontology, also those that the caller cannot read.
func declaredViews(view *access.View) []catalog.View {
	if ontology := view.Ontology.Analytics.Catalog.Ontology(view.Ontology.Name); ontology != nil {
		return ontology.Views
	}
	return nil
}

func viewNamed(views []catalog.View, name string) *catalog.View {
	if i := slices.IndexFunc(views, func(v catalog.View) bool { return strings.EqualFold(v.ID, name) }); i >= 0 {
		return &views[i]
	}
	return nil
}

// viewFor finds the view that a name in FROM means, or returns nil.
// A table hides a view of the same name, except in a replay, which knows that the view was read.
func (r *resolver) viewFor(ref *TableRef) *catalog.View {
	switch {
	case !r.isInOntology(ref):
		return nil
	case r.recorded != nil:
		return viewNamed(r.recorded, ref.Name)
	case r.view.TableNamed(ref.Name) != nil:
		return nil
	}
	return viewNamed(declaredViews(r.view), ref.Name)
}

// viewSource resolves a view in FROM. It returns nil if the view does not exist for the caller.
func (r *resolver) viewSource(ref *TableRef, declared catalog.View, owner *selection) *source {
	isNested := len(r.withinViews) > 0
	outer := r.cost
	if !isNested {
		r.cost = cost{}
	}
	body, failure := r.viewBody(declared)
	switch {
	case failure == nil:
	case isNested && (failure.Code == CodeTooComplex || failure.Code == CodeViewBroken):
		// The outermost view names itself, so that a message does not grow with the nesting.
		panic(refusal{at: ref.Pos, err: withoutPosition(failure)})
	case isNested || r.view.User.Role == store.RoleAdmin:
		panic(refuse(ref.Pos, CodeViewBroken, "view/broken", declared.ID, failure))
	default:
		return nil
	}
	if viewNamed(r.viewsRead, declared.ID) == nil {
		r.viewsRead = append(r.viewsRead, declared)
	}
	src := r.newSource(&source{derived: body}, owner, body, outputNames(body, nil, 0))
	if !isNested {
		src.withheld = slices.DeleteFunc(slices.Clone(src.withheld), func(w withheld) bool { return !w.isVisible })
		if len(src.withheld) == 0 {
			src.withheld = nil
		}
		inner := r.cost
		r.cost = outer
		r.countScans(inner.scans, ref.Pos)
		r.countExpressions(inner.expressions, ref.Pos)
	}
	return src
}

func withoutPosition(failure *engine.Error) *engine.Error {
	plain, _ := errors.AsType[*engine.Error](message.WithoutPosition(failure))
	return plain
}

func (r *resolver) viewBody(declared catalog.View) (*selection, *engine.Error) {
	if at := engine.IndexFold(r.withinViews, declared.ID); at >= 0 {
		cycle := message.Quoted(append(slices.Clone(r.withinViews[at:]), declared.ID))
		return nil, message.Error(CodeViewBroken, "view/cycle", strings.Join(cycle, " → "))
	}
	r.withinViews = append(r.withinViews, declared.ID)
	body, err := r.viewQuery(declared.SQL)
	r.withinViews = r.withinViews[:len(r.withinViews)-1]
	failure, _ := errors.AsType[*engine.Error](err) // the parser and the resolver fail in no other way
	return body, failure
}

func (r *resolver) viewQuery(text string) (body *selection, err error) {
	tree, err := parseView(text)
	if err != nil {
		return nil, err
	}
	defer catch(text, &err)
	body = r.query(tree, &scope{}, false)
	taken := map[string]bool{}
	for _, out := range body.outputs {
		if taken[strings.ToLower(out.name)] {
			panic(refuse(0, CodeAmbiguous, "view/repeated_column", out.name))
		}
		taken[strings.ToLower(out.name)] = true
	}
	return body, nil
}

// viewNames lists the views that a refusal may suggest.
func (r *resolver) viewNames() []string {
	if len(r.withinViews) > 0 {
		// Only an admin is shown what fails inside a view.
		return engine.Map(declaredViews(r.view), func(v catalog.View) string { return v.ID })
	}
	return engine.Map(Views(r.view), func(v View) string { return v.Name })
}

func withheldOf(table *access.Table) (hidden []withheld) {
	visible := 0
	for _, column := range table.Version.Columns {
		if visible < len(table.Columns) && table.Columns[visible].Name == column.Name {
			visible++
		} else {
			hidden = append(hidden, withheld{name: column.Name, after: visible})
		}
	}
	return hidden
}

// readsHidden stops a view. Nobody is shown the message, since nothing is hidden from an admin.
func readsHidden() refusal { return refuse(0, CodeUnknownColumn, "view/reads_hidden") }

// A View is a view of the catalog as one caller can read it.
type View struct {
	Name, Description string
	Columns           []ViewColumn
	// RowFiltered is set if a rule limits the rows of a table that it reads.
	RowFiltered bool
}

// A ViewColumn is one output of a View.
type ViewColumn struct {
	Name string
	Type Type
	// Table and Column name the stored column that it passes on unchanged, if there is one.
	Table, Column string
}

// Views lists the views that the caller can read.
func Views(view *access.View) (readable []View) {
	for _, declared := range declaredViews(view) {
		described, err := DescribeView(declared, view)
		if err == nil && view.TableNamed(declared.ID) == nil {
			readable = append(readable, described)
		}
	}
	return readable
}

// DescribeView gives a view's columns, or says why the caller cannot read it. The error is for admins only.
func DescribeView(declared catalog.View, view *access.View) (_ View, err error) {
	defer catch("", &err)
	// No time makes a view valid or invalid, so any will do.
	r := &resolver{view: view, now: time.Unix(0, 0).UTC()}
	body, failure := r.viewBody(declared)
	if failure != nil {
		return View{}, failure
	}
	whole := newMeasurer(r.joined).selection(body)
	whole.check()
	described := View{Name: declared.ID, Description: declared.Description}
	described.RowFiltered = slices.ContainsFunc(r.tables, (*access.Table).LimitsRows)
	for _, out := range body.outputs {
		column := ViewColumn{Name: out.name, Type: out.shownType()}
		if stored := out.value.storedField(); stored != nil {
			column.Table, column.Column = stored.source.scan.table.Name, stored.name
		}
		described.Columns = append(described.Columns, column)
	}
	return described, nil
}
