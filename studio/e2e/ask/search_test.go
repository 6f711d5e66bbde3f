package ask

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/ask/search"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

const hostile = "<script>parent.pwned=1</script>"

// shop has orders up to today, linked to shops, one of which is in a city named like a region.
func shop(t *testing.T) *flashtest.Workspace {
	w, random := flashtest.New(t), rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	rows := "order_no,region,product,status,sales,units,day,shop_id,gift\n"
	for day, n := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC), 0; day.Before(time.Now()); day, n = day.AddDate(0, 0, 1), n+1 {
		rows += fmt.Sprintf("N%d,%s,%s,%s,%d.%02d,%d,%s,%d,%s\n", n, pick("East", "West", "华北", "York"), pick("green tea", "rice", "bread", "salt", hostile),
			pick("done", "open", "void"), 1+random.IntN(400), random.IntN(100), 1+random.IntN(6), day.Format(time.DateOnly), 1+random.IntN(3), []string{"card", "No", ""}[n%3])
	}
	w.Run("import", w.Write("t.csv", rows), w.Write("shops.csv", "shop_id,city,rent\n1,Oslo,10\n2,Oslo,20\n3,York,40\n4,Rome,80\n"), w.Write("terms.md", "# Terms\n\n## Void orders\n\nThe definition of a void order: it was never paid.\n"))
	path := w.In("catalog/ontologies.yaml")
	w.Write(path, regexp.MustCompile(`(?m)^( *)- id: default\n`).ReplaceAllString(w.ReadFile(path), "$0$1  links: [{from: t.shop_id, to: shops.shop_id, cardinality: many_to_one}]\n"))
	w.Run("run")
	return w
}

type session struct {
	*flashtest.Agent
	id string
}

func callSearch[T any](a *flashtest.Agent, action string, data flashtest.Args) T {
	a.T.Helper()
	return flashtest.Call[T](a, "dfc_search", flashtest.Args{"action": action, "data": data})
}

func open(a *flashtest.Agent, language string) session {
	tables := flashtest.Call[struct {
		Tables struct{ Items []struct{ ID string } }
	}](a, "dfc_ontology_resources", flashtest.Args{"resourceTypes": []string{"tables"}}).Tables.Items
	source := callSearch[search.Source](a, "model_create", flashtest.Args{"tableIds": engine.Map(tables, func(t struct{ ID string }) string { return t.ID })})
	expect.Equal(a.T, callSearch[search.Source](a, "model_read", flashtest.Args{"sourceToken": source.SourceToken}), source)
	s := session{a, callSearch[search.Opened](a, "open", flashtest.Args{"sourceToken": source.SourceToken, "language": language}).SessionID}
	expect.Contains(a.T, s.await(), `init {"success":true`, `"language":"`+language)
	return s
}

// await returns the next terminal frame, as its type and its datas.
func (s session) await() string {
	for {
		for _, frame := range callSearch[search.Polled](s.Agent, "poll", flashtest.Args{"sessionId": s.id, "waitMillis": 10000}).Frames {
			if frame.Terminal {
				return frame.Type + " " + string(frame.Datas)
			}
		}
	}
}

func (s session) post(command string, datas flashtest.Args) {
	callSearch[search.Accepted](s.Agent, "request", flashtest.Args{"sessionId": s.id, "message": flashtest.Args{"type": command, "datas": datas}})
}

func (s session) send(command string, datas flashtest.Args) string {
	s.post(command, datas)
	return s.await()
}

func grid(t testing.TB, frame string) string {
	if datas, isResult := strings.CutPrefix(frame, "result "); isResult {
		return expect.Grid(expect.Decode[engine.TableResult](t, datas))
	}
	return frame
}

func TestSearch(t *testing.T) {
	t.Parallel()
	w := shop(t)
	agent := w.Stdio(flashtest.Modern)
	sessions, asked := map[string]session{}, map[string]int{}
	for _, line := range strings.Split(strings.TrimSpace(w.ReadFile(expect.Path("studio/e2e/ask/queries.txt"))), "\n")[1:] {
		parts := strings.Split(line, " => ")
		want := expect.Grid(agent.Query(parts[0]))
		for _, text := range parts[1:] {
			language := "en-US"
			if tag := regexp.MustCompile(`^[a-z]{2}-[A-Z]{2} `).FindString(text); tag != "" {
				language, text = tag[:5], text[6:]
			}
			if asked[language]++; asked[language] == 1 {
				sessions[language] = open(agent, language)
			}
			if got := grid(t, sessions[language].send("search", flashtest.Args{"search": text, "ambiguities": []any{}})); got != want || want == "" {
				t.Errorf("%s %s:\n got %.330s\nwant %.130s", language, text, got, want)
			}
		}
	}
	t.Log(asked)

	s := sessions["en-US"]
	inCity := expect.Grid(agent.Query("SELECT SUM(sales) FROM t WHERE shop_id = 3"))
	for _, step := range []struct {
		command string
		datas   flashtest.Args
		want    string
	}{
		{"search", flashtest.Args{"search": "sales by regoin"}, `Did you mean \"region\"`},
		{"search", flashtest.Args{"search": "sales excluding void and East"}, "left out too"},
		{"search", flashtest.Args{"search": "sales in East and average sales in West"}, "each measure has its own"},
		{"search", flashtest.Args{"search": "2024 sales and 2025 units"}, "each measure has its own"},
		{"search", flashtest.Args{"search": "compare sales 2024 and 2025-03"}, "one length"},
		{"search", flashtest.Args{"search": "sales by region over 100"}, "is text"},
		{"search", flashtest.Args{"search": "sales East or done"}, "KEYWORD_SYNTAX"},
		{"search", flashtest.Args{"search": "sales more than last year"}, "compares amounts"},
		{"search", flashtest.Args{"search": "sales in March"}, "needs its year"},
		{"search", flashtest.Args{"search": "sales from November to February 2025"}, "comes after"},
		{"search", flashtest.Args{"search": "top 3 months sales"}, "stretch of time"},
		{"search", flashtest.Args{"search": "sales with no units"}, "KEYWORD_SYNTAX"},
		{"search", flashtest.Args{"search": "share of sales"}, "whose share is meant"},
		{"search", flashtest.Args{"search": "share of done sales East"}, "value:t.region"},
		{"search", flashtest.Args{"search": "highest sales by region"}, "keyword:max"},
		{"guide", flashtest.Args{"search": "sales this year yoy"}, "PERIOD_NOT_OVER"},
		{"search", flashtest.Args{"search": "sales last 6 months 2024"}, "two periods"},
		{"search", flashtest.Args{"search": "sales between 2024 and 2025"}, "period:2024"},
		{"search", flashtest.Args{"search": "sales York"}, "value:shops.city"},
		{"disambiguite", flashtest.Args{"ambiguities": []flashtest.Args{{"word": "York", "id": "value:shops.city"}}}, inCity},
		{"search", flashtest.Args{"search": "york sales"}, inCity},
		{"exportContext", nil, `"field":"city"`},
		{"clearDisambiguite", nil, `"ambiguities":[]`},
		{"reDisambiguite", nil, "ambiguity {"},
		{"associateSearch", flashtest.Args{"search": "sales green t"}, `"search":"sales green tea"`},
		{"guide", flashtest.Args{"search": "top 3"}, "monthly sales"},
		{"assist", flashtest.Args{}, `"id":"growth"`},
		{"fnamecheck", flashtest.Args{"name": "Region"}, `"available":false`},
		{"putFormula", flashtest.Args{"name": "bad", "expression": "sales + SUM(units)"}, "not both"},
		{"putFormula", flashtest.Args{"name": "gross", "expression": "sales * 2"}, "putFormula {"},
		{"putFormula", flashtest.Args{"name": "unit price", "expression": "SUM(gross) / SUM(units)"}, "putFormula {"},
		{"modifyFormula", flashtest.Args{"name": "gross", "expression": "sales * 3"}, "sales * 3"},
		{"search", flashtest.Args{"search": "unit price"}, expect.Grid(agent.Query("SELECT SUM(sales * 3) / SUM(units) FROM t"))},
		{"deleteFormula", flashtest.Args{"name": "gross"}, "error {"},
		{"deleteFormula", flashtest.Args{"name": "unit price"}, "deleteFormula {"},
		{"reInit", flashtest.Args{"language": "fr-CA"}, `"language":"fr-CA"`},
	} {
		expect.Contains(t, s.send(step.command, step.datas), step.want)
	}

	agent.Refused(engine.CodeInvalidArgument, "dfc_search", flashtest.Args{"action": "request", "data": flashtest.Args{"sessionId": s.id, "message": flashtest.Args{"type": "search", "datas": flashtest.Args{"search": strings.Repeat("x", search.MaxMessageChars)}}}})
	poll := flashtest.Args{"action": "poll", "data": flashtest.Args{"sessionId": s.id}}
	w.Stdio(flashtest.Modern, "--client", "other").Refused(search.CodeSessionNotFound, "dfc_search", poll)
	for range search.MaxFrames + 5 {
		s.post("fnamecheck", flashtest.Args{"name": "x"})
	}
	expect.Eventually(t, "the requests end", func() bool {
		return !callSearch[search.Stopping](agent, "cancel", flashtest.Args{"sessionId": s.id}).CancelRequested
	})
	full := flashtest.Call[search.Polled](agent, "dfc_search", poll)
	expect.Equal(t, []any{len(full.Frames), full.BufferOverflow}, []any{search.MaxFrames, true})
	callSearch[search.Stopping](agent, "close", flashtest.Args{"sessionId": s.id})
	agent.Refused(search.CodeSessionNotFound, "dfc_search", poll)

	for _, manual := range flashtest.Call[engine.List[search.Manual]](agent, "dfc_manual", flashtest.Args{"action": "list"}).Items {
		expect.Contains(t, flashtest.Call[search.Manual](agent, "dfc_manual", flashtest.Args{"action": "read", "uri": manual.URI}).Text, "# "+manual.Title)
	}
	expect.Equal(t, flashtest.Call[search.KeywordList](agent, "dfc_manual", flashtest.Args{"action": "keywords", "locale": "de-DE", "names": []string{"by"}}).Keywords[0].Spellings[0], "nach")
	agent.Refused(keyword.CodeLanguage, "dfc_manual", flashtest.Args{"action": "keywords", "locale": "en-GB"})
}
