package ask

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/keyword"
	. "github.com/otflash/flash/studio/flashtest"
)

const hostile = "<script>parent.pwned=1</script>"

// shop has orders up to today, linked to shops, one of which is in a city named like a region.
func shop(t *testing.T) *Workspace {
	w, random := New(t), rand.New(rand.NewPCG(1, 2))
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
	*Agent
	id string
}

func search[T any](a *Agent, action string, data Args) T {
	a.T.Helper()
	return Call[T](a, "dfc_search", Args{"action": action, "data": data})
}

func open(a *Agent, language string) session {
	tables := Call[struct {
		Tables struct{ Items []struct{ ID string } }
	}](a, "dfc_ontology_resources", Args{"resourceTypes": []string{"tables"}}).Tables.Items
	source := search[keyword.Source](a, "model_create", Args{"tableIds": engine.Map(tables, func(t struct{ ID string }) string { return t.ID })})
	Equal(a.T, search[keyword.Source](a, "model_read", Args{"sourceToken": source.SourceToken}), source)
	s := session{a, search[keyword.Opened](a, "open", Args{"sourceToken": source.SourceToken, "language": language}).SessionID}
	Contains(a.T, s.await(), `init {"success":true`, `"language":"`+language)
	return s
}

// await returns the next terminal frame, as its type and its datas.
func (s session) await() string {
	for {
		for _, frame := range search[keyword.Polled](s.Agent, "poll", Args{"sessionId": s.id, "waitMillis": 10000}).Frames {
			if frame.Terminal {
				return frame.Type + " " + string(frame.Datas)
			}
		}
	}
}

func (s session) post(command string, datas Args) {
	search[keyword.Accepted](s.Agent, "request", Args{"sessionId": s.id, "message": Args{"type": command, "datas": datas}})
}

func (s session) send(command string, datas Args) string { s.post(command, datas); return s.await() }

func grid(t testing.TB, frame string) string {
	if datas, isResult := strings.CutPrefix(frame, "result "); isResult {
		return Grid(Decode[engine.TableResult](t, datas))
	}
	return frame
}

func TestSearch(t *testing.T) {
	t.Parallel()
	w := shop(t)
	agent := w.Stdio(Modern)
	sessions, asked := map[string]session{}, map[string]int{}
	for _, line := range strings.Split(strings.TrimSpace(w.ReadFile(Path("studio/e2e/ask/queries.txt"))), "\n")[1:] {
		parts := strings.Split(line, " => ")
		want := Grid(agent.Query(parts[0]))
		for _, text := range parts[1:] {
			language := "en-US"
			if tag := regexp.MustCompile(`^[a-z]{2}-[A-Z]{2} `).FindString(text); tag != "" {
				language, text = tag[:5], text[6:]
			}
			if asked[language]++; asked[language] == 1 {
				sessions[language] = open(agent, language)
			}
			if got := grid(t, sessions[language].send("search", Args{"search": text, "ambiguities": []any{}})); got != want || want == "" {
				t.Errorf("%s %s:\n got %.330s\nwant %.130s", language, text, got, want)
			}
		}
	}
	t.Log(asked)

	s := sessions["en-US"]
	inCity := Grid(agent.Query("SELECT SUM(sales) FROM t WHERE shop_id = 3"))
	for _, step := range []struct {
		command string
		datas   Args
		want    string
	}{
		{"search", Args{"search": "sales by regoin"}, `Did you mean \"region\"`},
		{"search", Args{"search": "sales excluding void and East"}, "left out too"},
		{"search", Args{"search": "sales in East and average sales in West"}, "each measure has its own"},
		{"search", Args{"search": "2024 sales and 2025 units"}, "each measure has its own"},
		{"search", Args{"search": "compare sales 2024 and 2025-03"}, "one length"},
		{"search", Args{"search": "sales by region over 100"}, "is text"},
		{"search", Args{"search": "sales East or done"}, "KEYWORD_SYNTAX"},
		{"search", Args{"search": "sales more than last year"}, "compares amounts"},
		{"search", Args{"search": "sales in March"}, "needs its year"},
		{"search", Args{"search": "sales from November to February 2025"}, "comes after"},
		{"search", Args{"search": "top 3 months sales"}, "stretch of time"},
		{"search", Args{"search": "sales with no units"}, "KEYWORD_SYNTAX"},
		{"search", Args{"search": "share of sales"}, "whose share is meant"},
		{"search", Args{"search": "share of done sales East"}, "value:t.region"},
		{"search", Args{"search": "highest sales by region"}, "keyword:max"},
		{"guide", Args{"search": "sales this year yoy"}, "PERIOD_NOT_OVER"},
		{"search", Args{"search": "sales last 6 months 2024"}, "two periods"},
		{"search", Args{"search": "sales between 2024 and 2025"}, "period:2024"},
		{"search", Args{"search": "sales York"}, "value:shops.city"},
		{"disambiguite", Args{"ambiguities": []Args{{"word": "York", "id": "value:shops.city"}}}, inCity},
		{"search", Args{"search": "york sales"}, inCity},
		{"exportContext", nil, `"field":"city"`},
		{"clearDisambiguite", nil, `"ambiguities":[]`},
		{"reDisambiguite", nil, "ambiguity {"},
		{"associateSearch", Args{"search": "sales green t"}, `"search":"sales green tea"`},
		{"guide", Args{"search": "top 3"}, "monthly sales"},
		{"assist", Args{}, `"id":"growth"`},
		{"fnamecheck", Args{"name": "Region"}, `"available":false`},
		{"putFormula", Args{"name": "bad", "expression": "sales + SUM(units)"}, "not both"},
		{"putFormula", Args{"name": "gross", "expression": "sales * 2"}, "putFormula {"},
		{"putFormula", Args{"name": "unit price", "expression": "SUM(gross) / SUM(units)"}, "putFormula {"},
		{"modifyFormula", Args{"name": "gross", "expression": "sales * 3"}, "sales * 3"},
		{"search", Args{"search": "unit price"}, Grid(agent.Query("SELECT SUM(sales * 3) / SUM(units) FROM t"))},
		{"deleteFormula", Args{"name": "gross"}, "error {"},
		{"deleteFormula", Args{"name": "unit price"}, "deleteFormula {"},
		{"reInit", Args{"language": "fr-CA"}, `"language":"fr-CA"`},
	} {
		Contains(t, s.send(step.command, step.datas), step.want)
	}

	agent.Refused(engine.CodeInvalidArgument, "dfc_search", Args{"action": "request", "data": Args{"sessionId": s.id, "message": Args{"type": "search", "datas": Args{"search": strings.Repeat("x", keyword.MaxMessageChars)}}}})
	poll := Args{"action": "poll", "data": Args{"sessionId": s.id}}
	w.Stdio(Modern, "--client", "other").Refused(keyword.CodeSessionNotFound, "dfc_search", poll)
	for range keyword.MaxFrames + 5 {
		s.post("fnamecheck", Args{"name": "x"})
	}
	Eventually(t, "the requests end", func() bool {
		return !search[keyword.Stopping](agent, "cancel", Args{"sessionId": s.id}).CancelRequested
	})
	full := Call[keyword.Polled](agent, "dfc_search", poll)
	Equal(t, []any{len(full.Frames), full.BufferOverflow}, []any{keyword.MaxFrames, true})
	search[keyword.Stopping](agent, "close", Args{"sessionId": s.id})
	agent.Refused(keyword.CodeSessionNotFound, "dfc_search", poll)

	for _, manual := range Call[engine.List[keyword.Manual]](agent, "dfc_manual", Args{"action": "list"}).Items {
		Contains(t, Call[keyword.Manual](agent, "dfc_manual", Args{"action": "read", "uri": manual.URI}).Text, "# "+manual.Title)
	}
	Equal(t, Call[keyword.Catalog](agent, "dfc_manual", Args{"action": "keywords", "locale": "de-DE", "names": []string{"by"}}).Keywords[0].Spellings[0], "nach")
	agent.Refused(keyword.CodeLanguage, "dfc_manual", Args{"action": "keywords", "locale": "en-GB"})
}
