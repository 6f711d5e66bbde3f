package keyword_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func TestEveryLanguageSpellsEveryKeyword(t *testing.T) {
	for _, locale := range keyword.Registry {
		t.Run(locale.Tag, func(t *testing.T) {
			for _, word := range locale.Keywords() {
				if len(word.Spellings)+len(word.Suffixes) == 0 || word.Meaning == "" {
					t.Errorf("%s lacks a spelling or a meaning", word.ID)
				}
			}
		})
	}
}

func TestTheCodeNamesTheKeywordsThatTheDictionariesHave(t *testing.T) {
	var declared []string
	source := expect.Must(os.ReadFile("keyword.go"))
	for _, constant := range regexp.MustCompile(`keywordID = "(\w+)"`).FindAllSubmatch(source, -1) {
		declared = append(declared, string(constant[1]))
	}
	expect.Equal(t, declared, engine.Map(keyword.Registry[0].Keywords(), func(k keyword.Keyword) string { return k.ID }))
}

func TestFindingALanguage(t *testing.T) {
	for tag, want := range map[string]string{"de": "de-DE", "zh": "zh-CN", " ZH_tw ": "zh-TW", "fr-CA": "fr-CA"} {
		t.Run(tag, func(t *testing.T) { expect.Equal(t, expect.Must(keyword.FindLocale(tag)).Tag, want) })
	}
	t.Run("no region stands for another", func(t *testing.T) {
		expect.Refused(t, keyword.CodeLanguage, expect.Failure(keyword.FindLocale("de-AT")))
	})
}

func TestWhichLanguageARequestIsIn(t *testing.T) {
	for _, c := range []struct{ name, requested, setting, host, want string }{
		{"its own", "it", "de-DE", "ja_JP.UTF-8", "it-IT"},
		{"else the setting", "", "de-DE", "ja_JP.UTF-8", "de-DE"},
		{"else the host's", "", "", "ja_JP.UTF-8", "ja-JP"},
		{"else English", "", "", "C", "en-US"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Setenv("LC_ALL", c.host)
			service := keyword.NewService(trust.Core{}, nil, c.setting)
			expect.Equal(t, expect.Must(service.Locale(c.requested)).Tag, c.want)
		})
	}
}
