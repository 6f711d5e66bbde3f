package question

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/otflash/flash/engine/meaning/guess"
)

// A name is the words of a table, a column or a value. It is shared, and must not be changed.
type name struct {
	// squashed is its folded letters and digits, as they are written. plain is the bases of its words, with spaces.
	squashed, plain string
	words           []nameWord
	// zeros is 6 for a name that ends in "millions".
	zeros int
}

// A nameWord is a word of a name, with what it costs to leave it out.
type nameWord struct {
	word
	isOptional, isGeneric bool
	// isUnit marks the "km" of length_km.
	isUnit bool
	// isLink marks a word such as "of".
	isLink bool
}

var (
	parsedNames, _ = lru.New[string, *name](1 << 15) // fails only for a size below one
	digitsOrOther  = regexp.MustCompile(`\d+|\D+`)
	// remarkPattern is a unit or a note after a name, as in "Weight (kg)".
	remarkPattern = regexp.MustCompile(`\S\s*[(\[（](.*)[)\]）]$`)
)

// nameOf reads a name as the guesses do, but keeps its digits, and takes Chinese by the character.
func (d *dictionary) nameOf(written string) *name {
	if known, found := parsedNames.Get(written); found {
		return known
	}
	n := &name{}
	for _, w := range cut(written, d.simplified).words {
		if w.isLetters() || w.isDigits() {
			n.squashed += w.folded
		}
	}
	main, remark := written, ""
	if at := remarkPattern.FindStringSubmatchIndex(written); at != nil {
		main, remark = strings.TrimRight(written[:at[2]], " ([（"), written[at[2]:at[3]]
	}
	n.words = d.wordsOf(cmp.Or(d.same[n.squashed], main))

	d.markWords(n.words)
	if last := len(n.words) - 1; last > 0 && d.isUnit(n.words[last].word) {
		n.words[last].isUnit = true
		n.words[last].isOptional = !slices.Contains(d.names.generic, n.words[last-1].base) || last > 1
	}
	if last := len(n.words) - 1; last > 0 && len(n.words[last].base) > len("mn") {
		n.zeros = d.numbers.scales[n.words[last].base+" "]
		n.words[last].isOptional = n.words[last].isOptional || n.zeros > 0
	}
	n.plain = plainOf(n.words)
	for _, w := range d.wordsOf(remark) {
		n.words = append(n.words, nameWord{word: w.word, isOptional: true})
	}
	parsedNames.Add(written, n)
	return n
}

func (d *dictionary) isUnit(w word) bool {
	return !w.isHan() && (d.numbers.measures[w.folded+" "] != "" || w.folded == "m" || w.folded == "min")
}

func (d *dictionary) wordsOf(written string) (all []nameWord) {
	for _, piece := range digitsOrOther.FindAllString(written, -1) {
		texts := []string{piece}
		if !unicode.IsDigit(rune(piece[0])) {
			texts = guess.Words(piece)
		}
		for _, text := range texts {
			if same := d.same[text]; strings.Contains(same, " ") {
				text = same
			}
			for _, w := range cut(text, d.simplified).words {
				all = append(all, nameWord{word: d.inflected(w)})
			}
		}
	}
	return all
}

// markWords finds the optional and the generic words. A Chinese one is several characters.
func (d *dictionary) markWords(all []nameWord) {
	for from := range all {
		all[from].isLink = !all[from].isHan() && d.glue[all[from].folded+" "].has(glueOf|glueIn|gluePer|glueBy)
		spelling := ""

		for to := from + 1; to <= len(all) && (to == from+1 || all[from].isHan()); to++ {
			spelling += all[to-1].base
			isOptional := slices.Contains(d.names.optional, spelling)
			isGeneric := slices.Contains(d.names.generic, spelling)
			isAtEdge := !all[from].isHan() || from == 0 || to == len(all)
			for i := from; i < to && isAtEdge && to-from < len(all); i++ {
				all[i].isOptional, all[i].isGeneric = all[i].isOptional || isOptional, all[i].isGeneric || isGeneric
			}
		}
	}
}

func plainOf(all []nameWord) string {
	var plain strings.Builder
	for i, w := range all {
		if w.isOptional {
			continue
		}
		if plain.Len() > 0 && (!w.isHan() || !all[i-1].isHan()) {
			plain.WriteByte(' ')
		}
		plain.WriteString(w.base)
	}
	return plain.String()
}

// before returns what stands before an ending of whole words, and whether the name has that ending.
func (n *name) before(ending string) (string, bool) {
	rest, found := strings.CutSuffix(n.plain, ending)
	if !found || ending == "" {
		return "", false
	}

	isWhole := rest == "" || strings.HasSuffix(rest, " ") || ending[0] > unicode.MaxASCII ||
		rest[len(rest)-1] > unicode.MaxASCII
	return strings.TrimSpace(rest), isWhole
}

// beforeAny returns what stands before the longest of some endings.
func (n *name) beforeAny(endings []string) (shortest string, found bool) {
	for _, ending := range endings {
		if rest, has := n.before(ending); has && (!found || len(rest) < len(shortest)) {
			shortest, found = rest, true
		}
	}
	return shortest, found
}

func (n *name) endsInAny(endings []string) bool {
	_, found := n.beforeAny(endings)
	return found
}

// hasAny reports whether one of some words is in the name.
func (n *name) hasAny(wanted []string) bool {
	return slices.ContainsFunc(wanted, func(w string) bool {
		return strings.Contains(" "+n.plain+" ", " "+w+" ") || w[0] > unicode.MaxASCII && strings.Contains(n.plain, w)
	})
}

func (n *name) hasStem(stem string) bool {
	return n != nil && slices.ContainsFunc(n.words, func(w nameWord) bool { return w.stem == stem })
}

// head is the place of the word that says what the name is of: its last, or the one before "of" or "on".
func (n *name) head() int {
	last := len(n.words) - 1
	for last > 0 && n.words[last].isOptional {
		last--
	}
	at := slices.IndexFunc(n.words[:max(last, 0)], func(w nameWord) bool { return w.isLink })
	if at > 0 {
		return at - 1
	}
	return last
}
