package sentence

import (
	"regexp"
	"slices"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// A slot that one language leaves out is a part of the query that its readers are not told.
func TestChineseSaysAllThatEnglishDoes(t *testing.T) {
	slot := regexp.MustCompile(`\{\d\}`)
	slotsOf := func(template string) []string {
		return slices.Compact(slices.Sorted(slices.Values(slot.FindAllString(template, -1))))
	}
	english, chinese := written()["en"], written()["zh"]
	onlyForEnglishGrammar := []string{"past", "sum_of_total"}
	for key := range english {
		said, exists := chinese[key]
		isSaidAlike := exists && slices.Equal(slotsOf(said), slotsOf(english[key]))
		if !isSaidAlike && !slices.Contains(onlyForEnglishGrammar, key) {
			t.Errorf("%s is %q in English and %q in Chinese", key, english[key], said)
		}
	}
}

func TestAValueStaysTextInASentence(t *testing.T) {
	words := Writer{templates: written()["en"]}
	expect.Equal(t, words.Greatest("Sales", engine.Row{"{3}"}, "7"), "Sales: highest is {3}, at 7")
}

func TestAGroupWithoutAValueIsNamedInWords(t *testing.T) {
	words := Writer{templates: written()["en"]}
	expect.Equal(t, words.Greatest("Sales", engine.Row{nil, false}, "7"), "Sales: highest is (no value) / false, at 7")
}
