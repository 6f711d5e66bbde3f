package access_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

var justAna = []string{"ana"}

func TestGroupsAddUpButNeverToANewCell(t *testing.T) {
	w, ana := openShop(t)
	w.AddGroup("pay", justAna,
		access.Permission{Table: "sales", Columns: []string{"id", "margin"}, Rows: "region = 'East'"})
	w.AddGroup("all", justAna, access.Permission{Table: "sales", Columns: []string{"id", "amount"}})

	wide := expect.Must(w.TryQuery(ana, total))
	expect.Equal(t, expect.Grid(wide), "5430")
	expect.Equal(t, len(wide.Warnings), 0)
	expect.Equal(t, wide.Receipt.Tables[0].RowFiltered, false)

	narrow := expect.Must(w.TryQuery(ana, "SELECT COUNT(*) FROM sales WHERE margin > 0"))
	expect.Equal(t, expect.Grid(narrow), "2")
	expect.Equal(t, narrow.Receipt.Tables[0].RowFiltered, true)
	expect.Contains(t, narrow.Warnings[0].Message, `"margin"`, "totals depend on the columns")

	var file strings.Builder
	margins := query.Request{SQL: "SELECT margin FROM sales"}
	exported := expect.Must(w.Query.Export(t.Context(), ana, margins, query.CSV, &file))
	expect.Equal(t, file.String(), "margin\n1\n2\n")
	expect.Equal(t, exported.Warnings[0].Code, sql.WarnRowsDependOnColumns)

	for _, apart := range []string{
		"SELECT amount FROM sales ORDER BY margin",
		"SELECT a.amount FROM sales a JOIN sales b ON a.id = b.margin",
		"SELECT amount FROM (SELECT DISTINCT amount, margin FROM sales) t",
		"SELECT amount FROM (SELECT amount, margin * 2 AS m FROM sales) t",
		"SELECT amount FROM (SELECT amount, margin FROM sales UNION SELECT 1, 2) t",
	} {
		refusal := expect.Refused(t, sql.CodeColumnsApart, expect.Failure(w.TryQuery(ana, apart)))
		expect.Contains(t, refusal.Remediation, "(id, margin) or (id, amount)")
	}
}

func TestASecondGroupBreaksNoStarAndNoMetric(t *testing.T) {
	w, ana := openShop(t)
	w.Write(w.In("data/pay.csv"), "region,dept,wage\nEast,A,1\nEast,B,2\nWest,A,4\n")
	w.Declare(map[string]string{
		"pipelines": `sources:
  - {id: sales, reader: {kind: csv, files: data/sales.csv}}
  - {id: pay, retain: aggregates, reader: {kind: csv, files: data/pay.csv}}`,
		"processors": "processors: [{id: p, source: pay, group_by: [region], states: {s: {type: sum, column: wage}}}]",
		"metrics":    "metrics: [{id: wages, processor: p, expression: s}]",
		"ontologies": "ontologies: [{id: default, views: [{id: once, sql: SELECT DISTINCT * FROM sales}]}]",
	})
	w.AddGroup("first", justAna, access.Permission{Table: "pay", Rows: "region = 'East'"},
		access.Permission{Table: "sales", Columns: []string{"id", "region"}, Rows: "id = 1"})
	w.AddGroup("second", justAna, access.Permission{Table: "pay", Rows: "dept = 'A'"},
		access.Permission{Table: "sales", Columns: []string{"id", "margin"}, Rows: "id = 2"})
	isWarned := func(result engine.TableResult) bool {
		return len(result.Warnings) > 0 && result.Warnings[len(result.Warnings)-1].Code == sql.WarnRowsDependOnColumns
	}
	for text, want := range map[string]string{
		"SELECT * FROM sales": "[[1 East]]", "SELECT * FROM sales WHERE margin > 0": "[[2 2]]",
		"SELECT region FROM once": "[[East]]", "SELECT margin FROM once": "[[2]]",
		"SELECT (SELECT MAX(margin) FROM once) FROM (SELECT 7 AS margin) t": "[[2]]",
	} {
		result := expect.Must(w.Query.Run(t.Context(), ana, query.Request{SQL: text, Stars: true}))
		expect.Equal(t, fmt.Sprint(result.Rows), want)
		expect.Equal(t, isWarned(result), true)
		expect.OK(t, w.Query.Replay(t.Context(), result))
	}
	expect.Refused(t, sql.CodeColumnsApart, expect.Failure(w.TryQuery(ana, "SELECT region, margin FROM once")))

	wages := catalog.Query{Measures: []catalog.Measure{{Metric: "wages"}}}
	plan := expect.Must(typed.Compile(meaning.Of(w.View(ana)), wages, enginetest.Start))
	result := expect.Must(plan.Run(t.Context(), w.Query, ana, query.MaxRows, query.Remarks{}))
	expect.Equal(t, expect.Grid(result), "3")
	expect.Equal(t, isWarned(result), true)
	expect.OK(t, w.Query.Replay(t.Context(), result))
}

func TestAWarningReadsNoCellBeyondTheRulesOfItsQuery(t *testing.T) {
	w, ana := openShop(t)
	w.Import("bills.csv", "id,currency,total\n1,EUR,1.50\n2,USD,2.00\n3,AUD,4.00\n")
	w.AddGroup("some", justAna, access.Permission{Table: "bills", Rows: "id < 3"})
	w.AddGroup("totals", justAna, access.Permission{Table: "bills", Columns: []string{"total"}})
	result := expect.Must(w.TryQuery(ana, "SELECT SUM(total) FROM bills"))
	expect.Equal(t, expect.Grid(result), "7.50")
	expect.Equal(t, result.Columns[0].SemanticsVerified, false)
	for _, warning := range result.Warnings {
		expect.Equal(t, strings.Contains(warning.Message, "AUD"), false)
	}
}

func TestHasAttrComparesByTheColumnsType(t *testing.T) {
	w, ana := openShop(t)
	w.Import("kinds.csv", "n,big,price,day,paid,code\n1,9007199254740993,1.50,2026-03-01,true,it's\n"+
		"2,9007199254740992,2.00,2026-03-02,false,IT'S\n3,,,,,\n")
	w.SetAttribute("ana", "a", "9007199254740993", "1.5", "2026-03-01", "TRUE", "it's", "x' OR 1=1", "1e999",
		"."+strings.Repeat("0", 50)+"1", strings.Repeat("9", 38), "-.0")
	for _, column := range []string{"big", "price", "day", "paid", "code"} {
		w.Allow("ana", access.Permission{Table: "kinds", Rows: "HAS_ATTR('A', " + column + ") OR HAS_ATTR('none', n)"})
		expect.Equal(t, w.Rows(ana, "SELECT n FROM kinds"), "1")
	}
	expect.Refused(t, sql.CodeUnknownFunction, expect.Failure(w.TryQuery(ana, "SELECT CURRENT_USER()")))
}

const linesTotal = "SELECT SUM(qty) FROM lines"

// followShop lets ana read the whole shop, but of the customers only c and those with a credit of 100.
func followShop(t *testing.T) (*enginetest.Workspace, engine.Caller) {
	t.Parallel()
	w := enginetest.Shop(t)
	w.Write(w.In("data/lines.csv"), "order,item,qty\n1,tea,1\n3,tea,9223372036854775807\n4,rice,4\n9,tea,8\n")
	w.Run()
	return w, w.AddUser("ana", store.RoleReader, access.Permission{},
		access.Permission{Table: "customers", Rows: "credit <= 100", FollowLinks: true})
}

func TestARuleFollowsLinksThroughChangesOfTheParent(t *testing.T) {
	w, ana := followShop(t)
	saved := expect.Must(w.TryQuery(ana, linesTotal))
	expect.Equal(t, expect.Grid(saved), "5")
	expect.Equal(t, len(saved.Receipt.Tables), 1)
	// Only a hidden row overflows.
	const squares = "SELECT COUNT(*) FROM lines WHERE qty * qty > 0"
	expect.Equal(t, expect.Failure(w.TryQuery(w.Admin, squares)) != nil, true)
	expect.Equal(t, w.Rows(ana, squares), "2")

	w.Write(w.In("data/customers.csv"), "id,tier,credit\na,gold,101\nb,gold,200\nc,plain,50\n")
	w.Run()
	expect.Equal(t, w.Rows(ana, linesTotal), "4")
	expect.OK(t, w.Query.Replay(t.Context(), saved))

	expect.Must(w.Access.Disallow(access.Permission{User: "ana", Table: "customers"}))
	expect.Equal(t, w.Rows(ana, linesTotal), "4")
	expect.Refused(t, sql.CodeUnknownTable, expect.Failure(w.TryQuery(ana, "SELECT id FROM customers")))
}

func TestALinkThatIsGoneDeniesWhatItLimited(t *testing.T) {
	w, ana := followShop(t)
	expect.Must(w.Ingest.Amend(func(c *catalog.Catalog) {
		c.Ontology("default").Links = c.Ontology("default").Links[1:]
	}))
	expect.Refused(t, access.CodeRuleBroken, expect.Failure(w.TryQuery(ana, linesTotal)))
	expect.Equal(t, w.Rows(ana, "SELECT COUNT(*) FROM customers"), "2")
	expect.Contains(t, problemsOf(w), "orders.customer to customers.id is no longer declared")
}

func TestALinkThatCameLaterDeniesWhenItGoes(t *testing.T) {
	for name, lose := range map[string]func(*catalog.Catalog){
		"the link":                      func(*catalog.Catalog) {},
		"the link and its table's name": func(c *catalog.Catalog) { c.Table("default", "lines").Name = "items" },
	} {
		t.Run(name, func(t *testing.T) {
			w, ana := followShop(t)
			var links []catalog.Link
			swap := func(c *catalog.Catalog) { links, c.Ontology("default").Links = c.Ontology("default").Links, links }
			expect.Must(w.Ingest.Amend(swap))
			w.Allow("ana", access.Permission{Table: "customers", Rows: "credit <= 100", FollowLinks: true})
			lines := w.View(ana).TableNamed("lines").ID
			expect.Must(w.Ingest.Amend(swap))
			expect.Equal(t, w.Rows(ana, linesTotal), "5")
			expect.Must(w.Ingest.Amend(func(c *catalog.Catalog) { swap(c); lose(c) }))
			expect.Refused(t, access.CodeRuleBroken, expect.Failure(w.View(ana).Table(lines)))
		})
	}
}

func TestAnOwnRuleNarrowsWithinAGroupsFollowedOne(t *testing.T) {
	w, _ := followShop(t)
	bo := w.AddUser("bo", store.RoleReader)
	w.AddGroup("small", []string{"bo"}, access.Permission{},
		access.Permission{Table: "customers", Rows: "credit <= 100", FollowLinks: true})
	opened := func(change func(access.Permission) ([]access.Permission, error), p access.Permission) []string {
		p.User = "bo"
		changed := expect.Must(w.Access.WithOpenings(change, p))
		return engine.Map(changed.Opened, func(o access.Opening) string { return o.Table })
	}
	expect.Equal(t, len(opened(w.Access.Allow, access.Permission{Table: "lines", Rows: "qty > 1 AND qty < 99"})), 0)
	expect.Equal(t, w.Rows(bo, linesTotal), "4")
	expect.Equal(t, opened(w.Access.Allow, access.Permission{Table: "customers"}), []string{"orders", "lines"})
	expect.Equal(t, w.Rows(bo, linesTotal), "12")
	expect.Equal(t, len(opened(w.Access.Disallow, access.Permission{Table: "customers"})), 0)
	expect.Equal(t, w.Rows(bo, linesTotal), "4")
	left := expect.Must(w.Access.LeaveGroup(access.GroupChange{Name: "small", Users: []string{"bo"}}))
	expect.Equal(t, left.Opened, []access.Opening{{Ontology: "default", Table: "lines", For: []string{"bo"}}})
}

func TestALinkedTableThatMovesAwayStaysWithheld(t *testing.T) {
	w, ana := followShop(t)
	expect.Must(w.Ingest.Amend(func(c *catalog.Catalog) {
		c.Ontology("default").Links = c.Ontology("default").Links[:1]
		c.Ontologies.Ontologies = append(c.Ontologies.Ontologies, catalog.Ontology{ID: "other"})
		c.Table("default", "lines").Ontology = "other"
	}))
	w.Run()
	w.Allow("ana", access.Permission{Ontology: "other"})
	expect.Must(w.Access.Disallow(access.Permission{User: "ana", Ontology: "default"}))
	expect.Refused(t, sql.CodeUnknownTable, expect.Failure(w.TryQuery(ana, linesTotal)))
}

func TestAllowNamesTheLinkedTablesLeftOpen(t *testing.T) {
	w, _ := followShop(t)
	open := func(p access.Permission) (names []string) {
		for _, held := range expect.Must(w.Access.Allow(p)) {
			names = append(names, held.Open...)
		}
		return names
	}
	rule := access.Permission{User: "ana", Table: "customers", Rows: "tier = 'gold'"}
	expect.Equal(t, open(rule), []string{"orders", "lines"})
	rule.FollowLinks = true
	expect.Equal(t, open(rule), nil)

	// A member has the lines through another group.
	w.AddUser("bo", store.RoleReader)
	w.AddGroup("packers", []string{"bo"}, access.Permission{Table: "lines"})
	w.AddGroup("gold", []string{"bo"})
	rule.User, rule.Group = "", "gold"
	expect.Equal(t, open(rule), []string{"lines"})
}

func TestABrokenRuleOfOneGroupTakesNothingFromAnother(t *testing.T) {
	w, ana := openShop(t)
	w.AddGroup("margins", justAna, access.Permission{Table: "sales", Rows: "margin > 3"})
	w.AddGroup("east", justAna, eastOnly)
	w.Write(w.In("data/sales.csv"), "id,region,amount\n1,East,10\n4,North,5000\n")
	w.Run()
	expect.Equal(t, w.Rows(ana, total), "10")
	sights := expect.Must(w.Access.Explain(access.ExplainRequest{User: "ana"})).Resources[0].Sees
	expect.Equal(t, []string{sights[0].Through.Group, sights[1].Through.Group}, []string{"margins", "east"})
	expect.Contains(t, message.Terminal.Say(sights[0].Problem), "margin")
}

func TestAResultOutlivesWiderAccess(t *testing.T) {
	w, ana := openShop(t)
	w.AddGroup("own", justAna,
		access.Permission{Table: "sales", Columns: []string{"amount"}, Rows: "HAS_ATTR('r', region)"})
	w.SetAttribute("ana", "r", "East")
	seen := expect.Must(w.TryQuery(ana, total)).Seen[0]
	w.SetAttribute("ana", "r", "East", "West")
	w.SetAttribute("ana", "other", "x")
	w.AddGroup("more", justAna, access.Permission{Table: "sales", Rows: "margin > 3"})
	expect.Equal(t, w.View(ana).StillSees(seen), true)
	w.SetAttribute("ana", "r", "West")
	expect.Equal(t, w.View(ana).StillSees(seen), false)
}

func TestADisabledUserIsSuspendedAndComesBack(t *testing.T) {
	w, ana := openShop(t, eastOnly)
	who := access.UserChange{Name: "ana", Password: "a long enough password"}
	user := expect.Must(w.Access.SetPassword(who))
	cookie := expect.Must(w.Access.OpenSession(user, "test", 1<<40))
	isSignedIn := func() bool {
		_, signedIn, err := w.Access.SessionUser(cookie)
		return signedIn && err == nil
	}
	expect.Equal(t, w.Rows(ana, total), "30")

	expect.Must(w.Access.DisableUser(who))
	expect.Refused(t, engine.CodeUnauthenticated, expect.Failure(w.TryQuery(ana, total)))
	expect.Refused(t, engine.CodeUnauthenticated, expect.Failure(w.Access.CheckPassword("ana", who.Password, "test")))
	expect.Equal(t, isSignedIn(), false)

	expect.Must(w.Access.EnableUser(who))
	expect.Equal(t, w.Rows(ana, total), "30")
	expect.Equal(t, isSignedIn(), true)

	w.AddUser("root", store.RoleAdmin)
	expect.Must(w.Access.DisableUser(access.UserChange{Name: "root"}))
	last := access.UserChange{Name: "admin"}
	expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(w.Access.DisableUser(last)))
}

func TestGroupsAndAttributesRefuseBadInput(t *testing.T) {
	w, _ := openShop(t)
	w.AddGroup("Sales", nil)
	expect.Refused(t, access.CodeGroupExists, expect.Failure(w.Access.AddGroup(access.GroupChange{Name: "sales"})))
	expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(w.Access.AddGroup(access.GroupChange{Name: "a\nb"})))
	unknown := expect.Failure(w.Access.Allow(access.Permission{Group: "sale"}))
	expect.Contains(t, expect.Refused(t, access.CodeGroupNotFound, unknown).Message, "Sales")

	joining := access.GroupChange{Name: "sales", Users: []string{"ana", "nobody"}}
	expect.Refused(t, engine.CodeUserNotFound, expect.Failure(w.Access.JoinGroup(joining)))
	expect.Equal(t, len(expect.Must(w.Access.Groups())[0].Members), 0)

	tooMany := access.AttributeChange{User: "ana", Attributes: map[string][]string{
		"a": strings.Fields(strings.Repeat("x ", access.MaxAttributeValues+1)),
	}}
	expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(w.Access.SetAttributes(tooMany)))
}

func TestAGroupsBusinessRoleIsItsMembers(t *testing.T) {
	w, _ := openShop(t)
	expect.OK(t, w.DB.Update(func(tx *store.Tx) error {
		return store.Systems.Put(tx, "desk", store.System{ID: "desk", Roles: []string{"clerk", "manager"}})
	}))
	w.Allow("ana", access.Permission{System: "desk", Role: "manager"})
	w.AddGroup("clerks", justAna, access.Permission{System: "desk", Role: "clerk"})
	ana := w.Connect(access.LocalClient{User: "ana", Name: "test", Endpoint: engine.EndpointBusiness})
	rights := func() access.Rights { return expect.Must(w.Access.Rights(ana)) }
	expect.Equal(t, rights().RolesIn("desk"), []string{"clerk", "manager"})
	expect.Must(w.Access.Disallow(access.Permission{User: "ana", System: "desk"}))
	expect.Equal(t, rights().RolesIn("desk"), []string{"clerk"})
	expect.Must(w.Access.RemoveGroup(access.GroupChange{Name: "clerks"}))
	expect.Equal(t, len(rights().Systems()), 0)
}

func TestANewUserWithARemovedUsersNameIsWarnedOf(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	lee := access.UserChange{Name: "lee", Role: store.RoleReader}
	expect.Equal(t, len(expect.Must(w.Access.AddUser(lee)).Warnings), 0)
	expect.Must(w.Access.RemoveUser(lee))
	expect.Contains(t, expect.Must(w.Access.AddUser(lee)).Warnings[0].Message, "A removed user had the name lee")
	expect.Equal(t, expect.Must(w.Access.Explain(access.ExplainRequest{User: "lee"})).ReusesName, true)
}

func TestAnExplanationSaysThatAProvidersUserIsSuspended(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	expect.Must(w.Access.Admit(access.Arrival{Account: access.Account{Issuer: "i", Subject: "s"}, Name: "kim"}))
	isSuspended := func(name string) bool {
		return expect.Must(w.Access.Explain(access.ExplainRequest{User: name})).Suspended
	}
	expect.Equal(t, isSuspended("kim"), false)
	w.Clock.Advance(access.DefaultMaxGrantAge)
	expect.Equal(t, []bool{isSuspended("kim"), isSuspended("admin")}, []bool{true, false})
}
