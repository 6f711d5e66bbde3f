package access_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

var (
	seed  = flag.Uint64("seed", 1, "seed of the data and the changes")
	steps = flag.Int("steps", 80, "how many changes of access to try")
)

// Each table's rows belong to those of the one before it. Every row's n is a power of two, so a sum names its rows.
var (
	chain      = []string{"clients", "deals", "items"}
	allColumns = []string{"id", "parent", "zone", "owner", "n"}
	zones      = []string{"east", "west", "north"}
	groups     = []string{"g1", "g2", "g3"}
)

const rowsPerTable = 8

type row map[string]string

// A reference decides access from the documented rules, row by row, with none of the product's code.
type reference struct {
	rows map[string][]row
	// rules holds ana's and each group's, by table. That of the whole ontology is under "".
	rules  map[string]map[string]modelRule
	member map[string]bool
	zones  []string
}

type modelRule struct {
	columns        []string
	rows           string
	follow, denied bool
}

var conditions = map[string]func(*reference, row) bool{
	"":                       func(*reference, row) bool { return true },
	"zone = 'east'":          func(_ *reference, r row) bool { return r["zone"] == "east" },
	"owner = CURRENT_USER()": func(_ *reference, r row) bool { return r["owner"] == "ana" },
	"HAS_ATTR('zone', zone)": func(m *reference, r row) bool { return slices.Contains(m.zones, r["zone"]) },
	"HAS_ATTR('zone', 'north') OR id < 3": func(m *reference, r row) bool {
		return slices.Contains(m.zones, "north") || r["id"] < "3"
	},
}

// follows reports whether a row passes every rule of a holder that follows links down to its table.
func (m *reference) follows(holder, table string, r row) bool {
	for at := slices.Index(chain, table) - 1; at >= 0; at-- {
		parents := m.rows[chain[at]]
		found := slices.IndexFunc(parents, func(p row) bool { return r != nil && p["id"] == r["parent"] })
		r = nil
		if found >= 0 {
			r = parents[found]
		}
		rule := m.rules[holder][chain[at]]
		if m.isFollowed(holder, chain[at]) && (r == nil || !conditions[rule.rows](m, r)) {
			return false
		}
	}
	return true
}

// isFollowed reports whether a holder's rule on a table follows links, and no rule of ana's has displaced it.
func (m *reference) isFollowed(holder, table string) bool {
	own, hasOwn := m.rules["ana"][table]
	_, hasWide := m.rules["ana"][""]
	return m.rules[holder][table].follow && (holder == "ana" || !hasWide && (!hasOwn || own.denied))
}

func (m *reference) reaches(group, table string) bool {
	isFollowed := func(parent string) bool { return m.isFollowed(group, parent) }
	return m.member[group] && slices.ContainsFunc(chain[:slices.Index(chain, table)], isFollowed)
}

// narrowsWithinGroups reports whether ana has her own rule on a table that a group's rule reaches.
func (m *reference) narrowsWithinGroups(table string) bool {
	own, hasOwn := m.rules["ana"][table]
	return hasOwn && !own.denied && slices.ContainsFunc(groups, func(g string) bool { return m.reaches(g, table) })
}

// isLeftByGroups reports whether ana's own rule may give a row.
func (m *reference) isLeftByGroups(table string, r row) bool {
	return !m.narrowsWithinGroups(table) || slices.ContainsFunc(groups, func(g string) bool {
		if m.reaches(g, table) {
			return m.follows(g, table, r)
		}
		rule, speaks := m.ruleOf(g, table)
		return m.member[g] && speaks && !rule.denied && conditions[rule.rows](m, r)
	})
}

func (m *reference) ruleOf(holder, table string) (rule modelRule, speaks bool) {
	if rule, speaks = m.rules[holder][table]; !speaks {
		rule, speaks = m.rules[holder][""]
	}
	return rule, speaks
}

// sum adds up n over the rows of the single rules that give all the columns. isGiven is false if no rule does.
func (m *reference) sum(table string, columns ...string) (total int, isGiven bool) {
	holders := []string{"ana"}
	if _, speaks := m.ruleOf("ana", table); !speaks {
		holders = slices.DeleteFunc(slices.Clone(groups), func(g string) bool { return !m.member[g] })
	}
	for _, holder := range holders {
		rule, speaks := m.ruleOf(holder, table)
		lacks := func(column string) bool { return rule.columns != nil && !slices.Contains(rule.columns, column) }
		if !speaks || rule.denied || slices.ContainsFunc(columns, lacks) {
			continue
		}
		isGiven = true
		for i, r := range m.rows[table] {
			isLeft := m.follows(holder, table, r) && m.follows("ana", table, r) && m.isLeftByGroups(table, r)
			if isLeft && conditions[rule.rows](m, r) {
				total |= 1 << i
			}
		}
	}
	return total, isGiven
}

// disallow keeps a denial exactly where the table, or those that it limits, would else be given.
func (m *reference) disallow(holder, table string) {
	old := m.rules[holder][table]
	delete(m.rules[holder], table)
	if table == "" {
		clear(m.rules[holder])
	}
	givesAny := func(h string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(m.rules[h])), func(r modelRule) bool { return !r.denied })
	}
	hasAny, hasIt := givesAny(holder), false
	for _, group := range groups {
		rule, speaks := m.ruleOf(group, table)
		isIn := holder == "ana" && m.member[group]
		hasAny, hasIt = hasAny || isIn && givesAny(group), hasIt || isIn && speaks && !rule.denied
	}
	if wide, speaks := m.rules[holder][""]; speaks {
		hasIt = !wide.denied
	}
	if old.follow && hasAny {
		m.rules[holder][table] = modelRule{denied: true, follow: true, rows: old.rows}
	} else if hasIt || table == "" && hasAny {
		m.rules[holder][table] = modelRule{denied: true}
	}
}

type trial struct {
	*reference
	w      *enginetest.Workspace
	ana    engine.Caller
	random *rand.Rand
	// opened holds the tables that the last change said it opened.
	opened map[string]bool
}

func (t trial) pick(choices ...string) string { return choices[t.random.IntN(len(choices))] }

func (t trial) some(choices []string) []string {
	return slices.DeleteFunc(slices.Clone(choices), func(string) bool { return t.random.IntN(5) < 2 })
}

func (t trial) declare() {
	var sources, processors string
	for _, table := range chain {
		file := strings.Join(allColumns, ",") + "\n"
		for i := range rowsPerTable {
			r := row{
				"id": strconv.Itoa(i), "parent": t.pick("0", "1", "2", "3", "4", "5", "6", "7", "9", ""),
				"zone": t.pick("east", "east", "west", "north", ""), "owner": t.pick("ana", "bo"),
				"n": strconv.Itoa(1 << i),
			}
			t.rows[table] = append(t.rows[table], r)
			file += strings.Join(engine.Map(allColumns, func(c string) string { return r[c] }), ",") + "\n"
		}
		t.w.Write(t.w.In("data/"+table+".csv"), file)
		sources += fmt.Sprintf("\n  - {id: %s, reader: {kind: csv, files: data/%[1]s.csv}}", table)
		processors += fmt.Sprintf("\n  - {id: by_%s, source: %[1]s, group_by: [parent, zone, owner], "+
			"states: {total: {type: sum, column: n}}}", table)
	}
	t.w.Declare(map[string]string{
		"pipelines": "sources:" + sources, "processors": "processors:" + processors,
		"metrics": "metrics: []", "dashboards": "dashboards: []",
		"ontologies": `ontologies:
  - id: default
    links:
      - {from: clients.id, to: deals.parent, cardinality: one_to_many}
      - {from: items.parent, to: deals.id, cardinality: many_to_one}`,
	})
}

// change makes one change in both, and reports whether it only took something away.
// The early ones give the groups rules, so that the later ones meet several.
func (t trial) change(isEarly bool) (what string, tookAway bool) {
	group, table := t.pick(groups...), t.pick(append(slices.Repeat(chain, 4), "")...)
	holder, p := group, access.Permission{Group: group, Table: table}
	if t.random.IntN(5) == 0 && !isEarly {
		holder, p = "ana", access.Permission{User: "ana", Table: table}
	}
	clear(t.opened)
	note := func(opened []access.Opening) {
		for _, o := range opened {
			t.opened[o.Table] = slices.Contains(o.For, "ana")
		}
	}
	membership := access.GroupChange{Name: group, Users: []string{"ana"}}
	switch what = t.pick("allow", "allow", "allow", "allow", "disallow", "inherit", "member", "zones", "remove"); {
	case what == "allow" || isEarly:
		what = "allow"
		if table != "" {
			p.Rows = t.pick(slices.Sorted(maps.Keys(conditions))...)
			p.FollowLinks = p.Rows != "" && t.random.IntN(2) == 0
			if t.random.IntN(5) > 0 {
				p.Columns = append(t.some(allColumns[:4]), "n")
			}
		}
		expect.Must(t.w.Access.Allow(p))
		t.rules[holder][table] = modelRule{columns: p.Columns, rows: p.Rows, follow: p.FollowLinks}
	case what == "disallow":
		note(expect.Must(t.w.Access.WithOpenings(t.w.Access.Disallow, p)).Opened)
		t.disallow(holder, table)
		tookAway = true
	case what == "inherit":
		expect.Must(t.w.Access.Allow(access.Permission{User: "ana", Inherit: true}))
		clear(t.rules["ana"])
	case what == "zones":
		before := t.zones
		t.zones = t.some(zones)
		t.w.SetAttribute("ana", "Zone", t.zones...)
		tookAway = !slices.ContainsFunc(t.zones, func(zone string) bool { return !slices.Contains(before, zone) })
	case !t.member[group]:
		expect.Must(t.w.Access.JoinGroup(membership))
		t.member[group] = true
	case what == "remove" && t.random.IntN(2) == 0:
		note(expect.Must(t.w.Access.RemoveGroup(membership)).Opened)
		t.w.AddGroup(group, nil)
		clear(t.rules[group])
		t.member[group], tookAway = false, true
	default:
		note(expect.Must(t.w.Access.LeaveGroup(membership)).Opened)
		t.member[group], tookAway = false, true
	}
	return fmt.Sprintf("%s %s: %s", what, holder, p), tookAway
}

// A question reads n beside some other columns, in one of the ways in which a query can read them.
type question struct {
	table, sql string
	columns    []string
}

var questions = func() (all []question) {
	for _, table := range chain {
		for shape, columns := range map[string][]string{
			"SELECT SUM(n) FROM (SELECT * FROM %s) t":                                    {"n"},
			"SELECT SUM(n) FROM %s WHERE zone IS NULL OR zone > ''":                      {"n", "zone"},
			"SELECT SUM(s) FROM (SELECT SUM(n) AS s FROM %s GROUP BY owner, zone) t":     {"n", "owner", "zone"},
			"SELECT SUM(n) FROM %s WHERE n IN (SELECT n FROM %[1]s ORDER BY id, parent)": {"n", "id", "parent"},
		} {
			all = append(all, question{table, fmt.Sprintf(shape, table), columns})
		}
	}
	slices.SortFunc(all, func(a, b question) int { return strings.Compare(a.sql, b.sql) })
	return all
}()

func sumIn(result engine.TableResult) (total int) {
	for _, r := range result.Rows {
		text, _ := r[len(r)-1].(string)
		n, _ := strconv.Atoi(text)
		total += n
	}
	return total
}

// sumByZone asks the typed query, which a rollup serves where it can.
func (t trial) sumByZone(table string) (engine.TableResult, error) {
	view, err := t.w.Access.View(t.ana, enginetest.Only)
	if err != nil {
		return engine.TableResult{}, err
	}
	plan, err := typed.Compile(meaning.Of(view), catalog.Query{
		Table: table, Dimensions: []catalog.Dimension{{Field: table + ".zone"}},
		Measures: []catalog.Measure{{Aggregate: "sum", Field: table + ".n"}},
	}, enginetest.Start)
	if err != nil {
		return engine.TableResult{}, err
	}
	return plan.Run(t.w.T.Context(), t.w.Query, t.ana, query.MaxRows, query.Remarks{})
}

func TestAUserSeesExactlyWhatSingleRulesGive(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	model := &reference{
		rows: map[string][]row{}, rules: map[string]map[string]modelRule{"ana": {}}, member: map[string]bool{},
	}
	tr := trial{model, w, w.AddUser("ana", store.RoleReader), rand.New(rand.NewPCG(*seed, 0)), map[string]bool{}}
	tr.declare()
	for _, group := range groups {
		w.AddGroup(group, []string{"ana"})
		model.rules[group], model.member[group] = map[string]modelRule{}, true
	}
	before, met := map[string]engine.TableResult{}, map[string]bool{}
	for step := range *steps {
		wasWithinGroups := engine.Map(chain, model.narrowsWithinGroups)
		what, tookAway := tr.change(step < 15)
		check := func(holds bool, format string, args ...any) {
			if !holds {
				t.Fatalf("seed %d, step %d, after %s: %s\n%+v", *seed, step, what, fmt.Sprintf(format, args...), model)
			}
		}
		view, _ := w.Access.View(tr.ana, enginetest.Only)
		for _, q := range questions {
			result, err := w.Query.Run(t.Context(), tr.ana, query.Request{SQL: q.sql, Stars: true})
			want, isGiven := model.sum(q.table, q.columns...)
			got, earlier := sumIn(result), before[q.sql]
			check(got == want && isGiven == (err == nil), "%s gave %b (%v), want %b", q.sql, got, err, want)

			lost, gained := sumIn(earlier)&^got != 0, got&^sumIn(earlier) != 0
			// A user's own rule outlives the group's that it narrowed within, and then the change says so.
			isSetFree := wasWithinGroups[slices.Index(chain, q.table)] && tr.opened[q.table]
			check(!tookAway || !gained || isSetFree, "%s gave more", q.sql)
			check(!lost || view == nil || !view.StillSees(earlier.Seen[0]), "%s lost rows unnoticed", q.sql)
			check(err != nil || view.StillSees(result.Seen[0]), "%s is not seen by its own view", q.sql)

			widest, _ := model.sum(q.table)
			isWarned := slices.ContainsFunc(result.Warnings, func(w engine.Warning) bool {
				return w.Code == sql.WarnRowsDependOnColumns
			})
			check(err != nil || got == widest || isWarned, "%s does not say that its rows depend on its columns", q.sql)
			before[q.sql] = result
			met["warned"] = met["warned"] || isWarned
			met["apart"] = met["apart"] || engine.HasCode(err, sql.CodeColumnsApart)
			met[result.Receipt.ServedFrom] = true
		}
		table := chain[step%len(chain)]
		result, err := tr.sumByZone(table)
		want, isGiven := model.sum(table, "zone", "n")
		check(sumIn(result) == want && isGiven == (err == nil), "%s by zone gave %v (%v)", table, result.Rows, err)
		met[result.Receipt.ServedFrom] = true
	}
	for _, kind := range []string{"warned", "apart", "cache", "rollup"} {
		if !met[kind] && *seed == 1 {
			t.Errorf("no answer was of the kind %q", kind)
		}
	}
}
