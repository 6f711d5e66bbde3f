package values_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/ask/values"
)

func TestAListFindsWhatAPlainSearchFinds(t *testing.T) {
	t.Parallel()
	random, letters := rand.New(rand.NewPCG(5, 6)), []rune("aAbB _éÉ华Ａ")
	word := func() string {
		var text []rune
		for range 1 + random.IntN(4) {
			text = append(text, letters[random.IntN(len(letters))])
		}
		return string(text)
	}
	var all []string
	for range 400 {
		all = append(all, word())
	}
	all = slices.Compact(slices.Sorted(slices.Values(all)))
	list := values.NewList(all)
	where := func(matches func(folded string) bool) []string {
		return slices.DeleteFunc(slices.Clone(all), func(value string) bool {
			folded := strings.TrimSpace(values.Fold(value))
			return folded == "" || !matches(folded)
		})
	}
	for range 400 {
		wanted := values.Fold(word())
		starting := where(func(folded string) bool { return strings.HasPrefix(folded, wanted) })
		same := where(func(folded string) bool { return folded == wanted })
		found := slices.Sorted(list.StartingWith(wanted))
		if !slices.Equal(found, starting) || list.HasPrefix(wanted) != (len(starting) > 0) ||
			!slices.Equal(list.Spellings(wanted), same) {
			t.Fatalf("%q starts %q and spells %q, but the list has %q", wanted, starting, same, list.Spellings(wanted))
		}
	}
}
