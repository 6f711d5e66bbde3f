package analysis_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func (s shop) chips(asked analysis.Result, language string) []analysis.Chip {
	place := analysis.Place{SessionID: asked.SessionID}
	return expect.Must(s.Analysis.Readings(s.T.Context(), s.ana, only, place, language))[0].Chips
}

func (s shop) tryAdjust(asked analysis.Result, chip string, values ...string) (analysis.Result, error) {
	change := analysis.Adjustment{Chip: chip, Values: values}
	return s.Analysis.Adjust(s.T.Context(), s.ana, only, asked.SessionID, asked.Revision, change)
}

func (s shop) adjust(asked analysis.Result, chip string, values ...string) analysis.Result {
	return s.ended(expect.Must(s.tryAdjust(asked, chip, values...)))
}

func (s shop) askAfter(last analysis.Result, question string) analysis.Result {
	req := analysis.Request{Question: question, FollowUpOf: last.SessionID}
	return s.ended(expect.Must(s.Analysis.Ask(s.T.Context(), s.ana, only, req)))
}

func labelsOf(chips []analysis.Chip) (labels []string) {
	for _, chip := range chips {
		if !strings.HasPrefix(chip.Kind, "add_") {
			labels = append(labels, chip.Label)
		}
	}
	return labels
}

func TestEachPartOfAReadingCanBeChangedOrCleared(t *testing.T) {
	s := openShop(t)
	const question = "sales by region for tea in February 2026"
	expect.Equal(t, labelsOf(s.chips(s.ask(question), "en")),
		[]string{"total sales", "by region", "product is tea", "day is in 2026-02"})
	for _, c := range []struct{ question, chip, values, want string }{
		{question, "filter:product is tea", "", "East|20.00; West|40.00"},
		{question, "filter:day is in 2026-02", "2026-Q1", "East|10.00; West|40.00; York|160.00"},
		{"sales for tea", "filter:product is tea", "rice,salt", "100.00"},
		{"sales for tea", "figure:total sales", "max", "320.00"},
		{"sales for tea", "add_group:", "quarter", "2026-01-01|210.00; 2026-04-01|320.00"},
		{"sales for tea", "add_filter:shops.city", "Oslo", "210.00"},
		{"sales by region", "group:by region", "t.status", "done|370.00; open|180.00; void|80.00"},
		{"sales by region", "group:by region", "", "630.00"},
		{"regions with sales above 700", "group:by region", "", "630.00"},
		{"top 2 products by sales", "rank:top 2 by sales", "1", "tea|530.00"},
		{"top 1 product by sales", "group:by product", "t.region", "East|350.00"},
		{"top 1 region by sales", "figure:total sales", "avg", "York|160.0000"},
	} {
		values := strings.FieldsFunc(c.values, func(r rune) bool { return r == ',' })
		changed := s.adjust(s.ask(c.question), c.chip, values...)
		expect.Equal(t, c.chip+" "+firstRows(changed.Findings), c.chip+" "+c.want)
	}
	for _, refused := range [][]string{
		{"figure:total sales"}, {"filter:product is tea", "cake"}, {"filter:day is in 2026-02", "soon"},
		{"filter:none"},
	} {
		_, err := s.tryAdjust(s.ask(question), refused[0], refused[1:]...)
		expect.Refused(t, engine.CodeInvalidArgument, err)
	}
}

func TestWhateverAChipOffersGivesAnAnswer(t *testing.T) {
	s := openShop(t)
	random := rand.New(rand.NewPCG(1, 2))
	for _, question := range []string{
		"top 2 products by sales in each region", "share of sales by region", "monthly growth of sales in 2026",
		"regions with sales above 130", "list the orders in East or West",
	} {
		asked := s.ask(question)
		for range 4 {
			var changes [][]string
			for _, chip := range s.chips(asked, "en") {
				if chip.CanBeCleared {
					changes = append(changes, []string{chip.ID})
				}
				if len(chip.Options) > 0 {
					changes = append(changes, []string{chip.ID, chip.Options[random.IntN(len(chip.Options))].Value})
				}
			}
			change := changes[random.IntN(len(changes))]
			asked = s.adjust(asked, change[0], change[1:]...)
			if b := asked.Branches[0]; b.Result == nil || asked.Limitations != nil {
				t.Fatalf("%s, %q: %v %v", question, change, b.Error, asked.Limitations)
			}
		}
	}
}

func TestAFollowUpKeepsAChangeOrSaysThatItDoesNot(t *testing.T) {
	s := openShop(t)
	cleared := s.adjust(s.ask("sales by region in February 2026"), "filter:day is in 2026-02")
	kept := s.askAfter(cleared, "only tea")
	expect.Equal(t, firstRows(kept.Findings), "East|330.00; West|40.00; York|160.00")
	expect.Equal(t, len(kept.Limitations), 0)
	saidAgain := s.askAfter(kept, "in February 2026")
	expect.Equal(t, firstRows(saidAgain.Findings), "West|40.00")
	expect.Equal(t, saidAgain.Limitations[0].Code, "CHANGE_NOT_KEPT")
	expect.Equal(t, firstRows(s.askAfter(cleared, "What were the units in February 2026?").Findings), "5")

	req := analysis.ReportRequest{Goal: "Tea", SessionID: kept.SessionID, IdempotencyKey: engine.NewID("key")}
	report := expect.Must(s.report(expect.Must(s.Analysis.CreateReport(s.ana, only, req)).ID))
	expect.Equal(t, []string{report.Findings.Question, firstRows(report.Findings)}, []string{"Tea", "530.00"})
}

func TestChipsAndStartersNameOnlyWhatTheCallerSees(t *testing.T) {
	s := openShop(t)
	s.narrowToEast()
	for _, chip := range s.chips(s.ask("sales"), "en") {
		isHidden := func(o analysis.ChipOption) bool { return o.Value == "salt" || o.Value == "West" }
		expect.Equal(t, slices.ContainsFunc(chip.Options, isHidden), false)
	}
	for _, language := range []string{"en-US", "zh-CN"} {
		starters := expect.Must(s.Analysis.Starters(t.Context(), s.ana, only, language))
		t.Log(starters)
		expect.Equal(t, len(starters) >= 4, true)
		for _, starter := range starters {
			asked := s.ended(expect.Must(s.Analysis.Ask(t.Context(), s.ana, only,
				analysis.Request{Question: starter, Language: language})))
			expect.Equal(t, starter+" "+string(asked.Status), starter+" COMPLETED")
			expect.Equal(t, strings.Contains(starter, "salt") || strings.Contains(starter, "West"), false)
		}
	}
}
