package access

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// MaxLinkSteps bounds the links, over all of its paths, by which a rule reaches one table.
const MaxLinkSteps = 32

// A linkGraph holds the links by which the rows of an ontology's tables belong to other rows. Names are in lower case.
type linkGraph struct {
	tables   map[string]*store.Table
	withID   map[store.ID]*store.Table
	declared []store.RuleLink
}

func (p *policy) graph() *linkGraph {
	if p.links != nil {
		return p.links
	}
	g := &linkGraph{tables: map[string]*store.Table{}, withID: map[store.ID]*store.Table{}}
	for i := range p.tables {
		if p.tables[i].OntologyID == p.ontology.ID {
			g.tables[strings.ToLower(p.tables[i].Name)] = &p.tables[i]
			g.withID[p.tables[i].ID] = &p.tables[i]
		}
	}
	for _, link := range p.ontology.Links {
		from, to := link.From, link.To
		if link.Cardinality == "one_to_many" {
			from, to = to, from
		}
		if !link.StopsGuess() && link.Cardinality != "many_to_many" {
			var belongs store.RuleLink
			belongs.Table, belongs.Column = g.split(from)
			belongs.Parent, belongs.Key = g.split(to)
			g.declared = append(g.declared, belongs)
		}
	}
	p.links = g
	return g
}

// split reads table.column. Both names may hold dots, so every split is tried.
func (g *linkGraph) split(end string) (table, column string) {
	end = strings.ToLower(end)
	for i, r := range end {
		if r == '.' && g.tables[end[:i]] != nil {
			return end[:i], end[i+1:]
		}
	}
	table, column, _ = strings.Cut(end, ".")
	return table, column
}

// linksDownTo picks the links that lead to a table, directly or not. A table's link to itself is none of them.
func linksDownTo(root string, links []store.RuleLink) (found []store.RuleLink) {
	for reached := []string{root}; len(reached) > 0; reached = reached[1:] {
		for _, link := range links {
			isOutward := link.Parent == reached[0] && link.Table != root && link.Table != link.Parent
			if isOutward && !slices.Contains(found, link) {
				found, reached = append(found, link), append(reached, link.Table)
			}
		}
	}
	return found
}

// A follower is a rule that follows links, with the links that lead to its table.
type follower struct {
	rule  store.Rule
	graph *linkGraph
	// root is the rule's table, and nil if that is gone.
	root     *store.Table
	rootName string
	// links are those declared now, and all that the rule has ever followed. So a link that has gone
	// denies the tables behind it, and does not open them.
	links []store.RuleLink
	// problem says why no table can be reached.
	problem error
}

func (p *policy) follow(rule store.Rule) *follower {
	f := &follower{rule: rule, graph: p.graph(), root: p.table(rule.TableID), rootName: strings.ToLower(rule.Name)}
	if f.root == nil {
		f.problem = message.Error(engine.CodeInvalidArgument, "team/followed_table_unusable", rule.Name)
	} else {
		f.rootName = strings.ToLower(f.root.Name)
		f.problem = p.access.verdictOn(rule.Rows, f.root).err
	}
	f.links = linksDownTo(f.rootName, slices.Concat(f.graph.declared, rule.Followed))
	return f
}

// pathsFrom returns every way from a table to the rule's. There is none if it does not belong to that.
func (f *follower) pathsFrom(table *store.Table) (paths [][]store.LinkStep, err error) {
	start, steps := strings.ToLower(table.Name), 0
	var climb func(from string, way []store.RuleLink) error
	climb = func(from string, way []store.RuleLink) error {
		if from == f.rootName && len(way) > 0 {
			path, err := f.resolve(way)
			paths = append(paths, path)
			return err
		}
		for _, link := range f.links {
			passedIt := func(earlier store.RuleLink) bool { return earlier.Table == link.Parent }
			if link.Table != from || slices.ContainsFunc(way, passedIt) {
				continue
			}
			if steps++; steps > MaxLinkSteps {
				return message.Error(engine.CodeInvalidArgument, "team/too_many_links", table.Name, MaxLinkSteps)
			}
			if err := climb(link.Parent, append(slices.Clip(way), link)); err != nil {
				return err
			}
		}
		return nil
	}
	if err := climb(start, nil); err != nil {
		return nil, err
	}
	if len(paths) == 0 && slices.Contains(f.rule.Linked, table.ID) { // a table on the way has another name by now
		return nil, message.Error(engine.CodeInvalidArgument, "team/followed_way_gone", table.Name)
	}
	return paths, nil
}

// resolve checks that each link on a way can be followed.
func (f *follower) resolve(way []store.RuleLink) (path []store.LinkStep, err error) {
	for _, link := range way {
		child, parent := f.graph.tables[link.Table], f.graph.tables[link.Parent]
		switch {
		case f.problem != nil:
			return nil, f.problem
		case parent == nil || !parent.Current.HasRows():
			return nil, message.Error(engine.CodeInvalidArgument, "team/followed_table_unusable", link.Parent)
		case !slices.Contains(f.graph.declared, link) || !hasColumn(child, link.Column) || !hasColumn(parent, link.Key):
			return nil, message.Error(engine.CodeInvalidArgument, "team/followed_link_gone",
				link.Table+"."+link.Column, link.Parent+"."+link.Key)
		}
		path = append(path, store.LinkStep{Column: link.Column, Table: parent.ID, Key: link.Key})
	}
	return path, nil
}

// reached lists the tables that belong to the rule's, and says why the first that it cannot limit is denied.
func (f *follower) reached() (names []string, problem error) {
	for _, table := range f.tables() {
		names = append(names, table.Name)
		if _, err := f.pathsFrom(table); err != nil && problem == nil {
			problem = message.Error(engine.CodeInvalidArgument, "team/linked_table_denied", table.Name, err)
		}
	}
	return names, problem
}

// tables lists those that the rule limits or denies.
func (f *follower) tables() []*store.Table {
	tables := f.graph.tablesOf(f.links)
	for _, id := range f.rule.Linked {
		if table := f.graph.withID[id]; table != nil && !slices.Contains(tables, table) {
			tables = append(tables, table)
		}
	}
	return tables
}

// tablesOf lists, once each, the tables that some links start from.
func (g *linkGraph) tablesOf(links []store.RuleLink) (tables []*store.Table) {
	for _, link := range links {
		if table := g.tables[link.Table]; table != nil && !slices.Contains(tables, table) {
			tables = append(tables, table)
		}
	}
	return tables
}

// guessed lists the links that Flash has guessed. No rule follows them, since they change with the data.
func (g *linkGraph) guessed(dir *store.Directory) (links []store.RuleLink) {
	for i := range dir.Tables {
		name := strings.ToLower(dir.Tables[i].Name)
		if table := g.tables[name]; table == nil || table.ID != dir.Tables[i].ID {
			continue
		}
		for _, guess := range dir.Tables[i].Guess.Links {
			parent, _ := dir.Table(guess.ToTable)
			links = append(links, store.RuleLink{Table: name, Parent: strings.ToLower(parent.Name)})
		}
	}
	return links
}

func hasColumn(table *store.Table, name string) bool {
	isIt := func(c store.Column) bool { return strings.EqualFold(c.Name, name) }
	return slices.ContainsFunc(table.Current.Columns, isIt)
}
