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
