package web

import (
	"cmp"
	"fmt"
	"io/fs"
	"sync"

	"github.com/BurntSushi/toml"
	"github.com/go-json-experiment/json"
	"golang.org/x/text/language"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/phrase"
)

const (
	languageCookie    = "flash-language"
	themeCookie       = "flash-theme"
	preferenceSeconds = 365 * 24 * 60 * 60
)

var (
	languages       = []language.Tag{language.English, language.Chinese}
	languageMatcher = language.NewMatcher(languages)
)

// labels maps a key to its text in each language. Each area of the Studio has a TOML file of them in pages/.
var labels = sync.OnceValue(func() map[string]map[string]string {
	all := map[string]map[string]string{}
	names, _ := fs.Glob(files, "pages/*.toml") // the pattern is valid
	for _, name := range names {
		if _, err := toml.DecodeFS(files, name, &all); err != nil {
			panic(err)
		}
	}
	return all
})

func languageOf(chosen, accepted string) string {
	_, i := language.MatchStrings(languageMatcher, chosen, accepted)
	return languages[i].String()
}

// T returns a label in the visitor's language, with its arguments in place.
func (v *visit) T(key string, args ...any) (string, error) {
	words, found := labels()[key][v.Language]
	if !found {
		return "", fmt.Errorf("the label %q has no text in %s", key, v.Language)
	}
	return fmt.Sprintf(words, args...), nil
}

func chooseLanguage(v *visit) error {
	v.setCookie(languageCookie, languageOf(v.r.FormValue("to"), ""), preferenceSeconds)
	return v.redirect(v.next())
}

// Say returns the label for one of the engine's values, or the value itself where there is none.
func (v *visit) Say(group string, value any) string {
	return cmp.Or(labels()[group+"."+text(value)][v.Language], text(value))
}

func themeOf(chosen string) string {
	if chosen == "light" || chosen == "dark" {
		return chosen
	}
	return ""
}

func chooseTheme(v *visit) error {
	v.setCookie(themeCookie, themeOf(v.r.FormValue("to")), preferenceSeconds)
	return v.redirect(v.next())
}

// reader words the engine's messages in the visitor's language.
func (v *visit) reader() *message.Reader {
	if v.Language == "zh" {
		return message.StudioChinese
	}
	return message.StudioEnglish
}

// Tell puts one of the engine's phrases into the visitor's language.
func (v *visit) Tell(said phrase.Phrase) string { return v.reader().Say(said) }

// Warning puts one of the engine's warnings into the visitor's language.
func (v *visit) Warning(warning engine.Warning) string { return v.reader().Warning(warning) }

// JSON encodes a value for a page's script, with its messages in the visitor's language.
func (v *visit) JSON(value any) (string, error) {
	data, err := json.Marshal(value, v.reader().JSON())
	return string(data), err
}
