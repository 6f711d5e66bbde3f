package web

import (
	"regexp"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
)

func TestEveryLabelIsInBothLanguages(t *testing.T) {
	for key, texts := range labels() {
		en, zh := texts["en"], texts["zh"]
		if en == "" || zh == "" || strings.Count(en, "%") != strings.Count(zh, "%") {
			t.Errorf("%s: %v", key, texts)
		}
	}
	for _, info := range engine.Scopes {
		if labels()["scope."+string(info.Scope)] == nil {
			t.Errorf("the scope %s has no phrase", info.Scope)
		}
	}
}

func TestThePagesParseAndHaveTheirLabels(t *testing.T) {
	used := regexp.MustCompile(`\.T "([^"]+)"`)
	for _, parse := range parsedPages() {
		for _, definition := range parse().Templates() {
			if definition.Tree == nil {
				continue
			}
			for _, match := range used.FindAllStringSubmatch(definition.Tree.Root.String(), -1) {
				if labels()[match[1]] == nil {
					t.Errorf("%s: there is no phrase %q", definition.Name(), match[1])
				}
			}
		}
	}
}

func TestGroupingKeepsEveryDigit(t *testing.T) {
	for number, want := range map[any]string{
		"999":                     "999",
		"-1000":                   "-1,000",
		"123456.78901":            "123,456.78901",
		"12345678901234567890.10": "12,345,678,901,234,567,890.10",
		"1e+21":                   "1e+21",
		nil:                       "—",
	} {
		if got := grouped(number); got != want {
			t.Errorf("%v: got %s", number, got)
		}
	}
}

func TestAHeadlineSaysWhenItRounds(t *testing.T) {
	for number, want := range map[string]string{
		"1234.50":           "1,234.50",
		"2.500000":          "2.500000",
		"5.220858895705521": "≈\u00a05.2209",
		"-999.99999":        "≈\u00a0-1,000.0000",
		"0.0000123456":      "≈\u00a00.00001235",
	} {
		if got := headline(number); got != want {
			t.Errorf("%v: got %s", number, got)
		}
	}
}

func TestTheChosenLanguageBeatsTheBrowsers(t *testing.T) {
	for _, c := range [][3]string{
		{"", "", "en"}, {"", "it", "en"}, {
			"", "zh-CN,zh;q=0.9,en;q=0.8", "zh",
		}, {"en", "zh-CN", "en"}, {"?", "zh", "zh"},
	} {
		if got := languageOf(c[0], c[1]); got != c[2] {
			t.Errorf("%q: got %s", c, got)
		}
	}
}
