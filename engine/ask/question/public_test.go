package question_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jinzhu/inflection"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/load/source/database"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store/catalog"
)

// A publicQuestion is one of the evaluation data, on a file or on a database.
type publicQuestion struct {
	Data, DB, Question string
	Rows               [][]any
}

func readShared(t *testing.T, file string) string {
	return string(expect.Must(os.ReadFile(expect.SharedData(t, file))))
}

// score asks each question of a file in the workspace of its data. It counts the right answers, and lists the wrong.
func score(t *testing.T, file string, open func(publicQuestion) *enginetest.Workspace) (all, right int,
	wrong []string) {
	opened := map[string]*enginetest.Workspace{}
	for line := range strings.Lines(readShared(t, file)) {
		c := expect.Decode[publicQuestion](t, line)
		if opened[c.Data+c.DB] == nil {
			opened[c.Data+c.DB] = open(c)
		}
		w := opened[c.Data+c.DB]
		all++
		switch got := ask(w, w.Admin, c.Question); {
		case isRight(got, c.Rows):
			right++
		case got.Status == analysis.Completed:
			wrong = append(wrong, fmt.Sprint(all))
			t.Logf("line %d is wrong: %s\n%s", all, c.Question, describe(got))
		}
	}
	t.Logf("%d of %d are right, and %d wrong", right, all, len(wrong))
	return all, right, wrong
}

func TestEverydayQuestions(t *testing.T) {
	t.Parallel()
	all, right, wrong := score(t, "questions/business.jsonl", func(c publicQuestion) *enginetest.Workspace {
		path := expect.SharedData(t, "questions/"+c.Data)
		w := enginetest.Open(t, func(o *workspace.Options) { o.Drivers.OpenDatabase = database.Open })
		if source.IsSQLite(path) {
			req := ingest.ConnectRequest{Connection: catalog.Connection{URL: "sqlite:" + path}}
			expect.Must(w.Load.Connect(t.Context(), req, engine.Silent))
		} else {
			expect.Must(w.TryImport(importOf(path)))
		}
		return w
	})
	if right*100 < all*90 || len(wrong) > 0 {
		t.Error("at least 90% must be right, and none wrong")
	}
}

// mistakenInSpider gives the lines of spider.jsonl whose own answer is not that of their question.
// It is model-labelled.
var mistakenInSpider = map[string]string{
	"48": "keeps the one row that the question leaves out", "49": "as line 48",
	"139": "has a second column that was not asked for",
	"230": "leaves out the six countries that have no language at all", "231": "as line 230",
}

func TestSpidersQuestions(t *testing.T) {
	t.Parallel()
	links := expect.Decode[map[string][]map[string]string](t, readShared(t, "questions/spider-links.json"))
	all, right, wrong := score(t, "questions/spider.jsonl", func(c publicQuestion) *enginetest.Workspace {
		w := enginetest.Open(t)
		for _, path := range expect.Must(filepath.Glob(expect.SharedData(t, "sql/"+c.DB) + "/*.csv")) {
			name := strings.TrimPrefix(filepath.Base(path), c.DB+"_")
			w.Write(w.Outside+"/db/"+name, string(expect.Must(os.ReadFile(path))))
		}
		expect.Must(w.TryImport(importOf(w.Outside + "/db")))
		for _, link := range links[c.DB] {
			link["cardinality"] = "many_to_one"
		}
		declared := string(expect.Must(json.Marshal(links[c.DB])))
		w.Declare(map[string]string{"ontologies": "ontologies: [{id: default, links: " + declared + "}]"})
		return w
	})
	completed := right + len(wrong)
	wrong = slices.DeleteFunc(wrong, func(line string) bool { return mistakenInSpider[line] != "" })
	if right*100 < all*65 || len(wrong)*100 > completed*2 {
		t.Errorf("at least 65%% must be right, and at most 2%% of the completed ones wrong; these are: %v", wrong)
	}
}

// The dictionaries must serve any data, so the things that the evaluation's tables hold are in none.
func TestNoDictionaryNamesATableOfTheEvaluation(t *testing.T) {
	t.Parallel()
	chinook, _ := enginetest.Chinook(t)
	paths := expect.Must(filepath.Glob(chinook + "/*.csv"))
	for db := range expect.Decode[map[string]any](t, readShared(t, "questions/spider-links.json")) {
		for _, path := range expect.Must(filepath.Glob(expect.SharedData(t, "sql/"+db) + "/*.csv")) {
			paths = append(paths, strings.TrimPrefix(filepath.Base(path), db+"_"))
		}
	}
	words := regexp.MustCompile(`(?m)^#.*`).ReplaceAllString(string(expect.Must(os.ReadFile("words/en.toml"))), "")
	// These are also a verb or a preposition of everyday English.
	everyday := []string{"visit", "like"}
	for _, path := range paths {
		thing := inflection.Singular(strings.ToLower(strings.TrimSuffix(filepath.Base(path), ".csv")))
		if regexp.MustCompile(`\b`+thing+`s?\b`).MatchString(words) && !slices.Contains(everyday, thing) {
			t.Errorf("words/en.toml has %q", thing)
		}
	}
}
