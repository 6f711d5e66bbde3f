package studio

import (
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
)

func TestEveryPhraseIsInBothLanguages(t *testing.T) {
	for key, texts := range phrases() {
		if texts["en"] == "" || texts["zh"] == "" || strings.Count(texts["en"], "%") != strings.Count(texts["zh"], "%") {
			t.Errorf("%s: %v", key, texts)
		}
	}
	for _, info := range engine.Scopes {
		if phrases()["scope."+string(info.Scope)] == nil {
			t.Errorf("the scope %s has no phrase", info.Scope)
		}
	}
}

func TestTheChosenLanguageBeatsTheBrowsers(t *testing.T) {
	for _, c := range [][3]string{{"", "", "en"}, {"", "it", "en"}, {"", "zh-CN,zh;q=0.9,en;q=0.8", "zh"}, {"en", "zh-CN", "en"}, {"?", "zh", "zh"}} {
		if got := languageOf(c[0], c[1]); got != c[2] {
			t.Errorf("%q: got %s", c, got)
		}
	}
}
