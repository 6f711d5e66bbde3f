package guess

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jinzhu/inflection"
	"golang.org/x/text/unicode/norm"
)

// A word is one word of a name, in the singular and in lower case.
type word struct {
	text     string
	kinds    kind
	isPlural bool
}

func (w word) is(k kind) bool { return w.kinds&k != 0 }

// A name is the words of a table's or a column's name, without its digits. It is shared and must not be changed.
type name []word

const (
	// minStem is the fewest letters of a word that is cut from another, or that abbreviates one.
	minStem = 3
	// maxHanWord is the most characters of a Chinese word in words.toml.
	maxHanWord = 3
)

var (
	// wordPattern finds Chinese text, an acronym with any word that follows it, or a word.
	wordPattern = regexp.MustCompile(`\p{Han}+|\p{Lu}*[\p{Ll}\p{M}]+|\p{Lu}+|[^\P{Lo}\p{Han}]+`)
	acronymEnd  = regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll}{2})`)
	// remark is a unit or a note after a name, as in "Weight (kg)".
	remark = regexp.MustCompile(`(\S)\s*[(\[][^%]*[)\]]$`)

	// splitNames saves splitting every name of an ontology again for each table that joins it.
	splitNames, _ = lru.New[string, name](1 << 14) // fails only for a size below one
)

// split reads a name as people write them: order_id, OrderID, "Order ID", orderid, orders, 订单编号 or 订单ID.
func split(text string) name {
	if known, found := splitNames.Get(text); found {
		return known
	}
	plain := remark.ReplaceAllString(norm.NFKC.String(text), "$1")
	plain = strings.NewReplacer("%", " percent ", "#", " number ").Replace(plain)
	var words name
	for _, token := range wordPattern.FindAllString(acronymEnd.ReplaceAllString(plain, "$1 $2"), -1) {
		if isHan(token) {
			words = append(words, splitHan([]rune(token))...)
		} else {
			words = append(words, unglue(strings.ToLower(token))...)
		}
	}
	words = slices.Clip(words)
	splitNames.Add(text, words)
	return words
}

func isHan(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

// splitHan takes the longest known word from the end, again and again. Other characters stand alone.
func splitHan(text []rune) (words name) {
	known := vocabulary()
	for end := len(text); end > 0; {
		start := max(0, end-maxHanWord)
		for start < end-1 && !known.knows(string(text[start:end])) {
			start++
		}
		next := word{text: string(text[start:end])}
		if end-start > 1 || end == len(text) || words[len(words)-1].is(fillerWord) {
			next.kinds = known.kinds[next.text]
		}
		words, end = append(words, next), start
	}
	slices.Reverse(words)
	return words
}

// unglue parts a token that is two words without a gap.
func unglue(token string) name {
	known, whole := vocabulary(), newWord(token)
	if known.knows(whole.text) {
		return name{whole}
	}
	for at := minStem; at < len(whole.text)-1; at++ {
		first, second := whole.text[:at], whole.text[at:]
		isLongEnough := len(second) >= minStem || known.kinds[second]&numberWord != 0
		areKnown := known.knows(first) && known.knows(second) && isLongEnough
		if areKnown || slices.Contains(known.glued, second) {
			last := newWord(second)
			last.isPlural = whole.isPlural
			return append(unglue(first), last)
		}
	}
	return name{whole}
}

// pluralEndings leaves out Latin's, which "delta" and "quota" have too.
var pluralEndings = []string{"s", "people", "men", "children"}

func newWord(token string) word {
	known, singular := vocabulary(), token
	mayBePlural := slices.ContainsFunc(pluralEndings, func(end string) bool { return strings.HasSuffix(token, end) })
	if mayBePlural && len(token) > 2 && !known.knows(token) {
		singular = inflection.Singular(token)
	}
	text := cmp.Or(known.short[singular], singular)
	return word{text: text, kinds: known.kinds[text], isPlural: singular != token}
}

// String puts spaces between words, but not between Chinese ones.
func (n name) String() string {
	var text strings.Builder
	for i, w := range n {
		if i > 0 && !isHan(w.text) && !isHan(n[i-1].text) {
			text.WriteByte(' ')
		}
		text.WriteString(w.text)
	}
	return text.String()
}

func (n name) last() word {
	if len(n) == 0 {
		return word{}
	}
	return n[len(n)-1]
}

// head is the word that says what a name is of: its last, or the one before "of", as in "type of contract".
func (n name) head() word {
	if i := slices.IndexFunc(n, func(w word) bool { return w.text == "of" }); i > 0 {
		return n[i-1]
	}
	return n.last()
}

func (n name) has(k kind) bool { return slices.ContainsFunc(n, func(w word) bool { return w.is(k) }) }

// only reports whether every word is of a kind, as it is in an empty name.
func (n name) only(k kind) bool {
	return !slices.ContainsFunc(n, func(w word) bool { return !w.is(k) })
}

func (n name) without(k kind) name {
	return slices.DeleteFunc(slices.Clone(n), func(w word) bool { return w.is(k) })
}

// less leaves out the words that another name has.
func (n name) less(other name) name {
	return slices.DeleteFunc(slices.Clone(n), func(w word) bool {
		return slices.ContainsFunc(other, func(o word) bool { return o.text == w.text })
	})
}

// trim cuts words of a kind from the end.
func (n name) trim(k kind) name {
	for n.last().is(k) {
		n = n[:len(n)-1]
	}
	return n
}

// before returns the words before an ending, and whether the name has that ending. Gaps do not count,
// so "media type" ends in "mediatype".
func (n name) before(ending name) (name, bool) {
	if len(n) == 0 || len(ending) == 0 {
		return nil, false
	}
	own, other := "", ""
	for len(ending) > 0 || other != "" || own != "" {
		switch {
		case own == "" && len(n) > 0:
			own, n = n.last().text, n[:len(n)-1]
		case other == "" && len(ending) > 0:
			other, ending = ending.last().text, ending[:len(ending)-1]
		case own == "" || other == "":
			return nil, false
		case strings.HasSuffix(own, other):
			own, other = strings.TrimSuffix(own, other), ""
		case strings.HasSuffix(other, own):
			own, other = "", strings.TrimSuffix(other, own)
		default:
			return nil, false
		}
	}
	return n, true
}

func (n name) endsIn(ending name) bool {
	_, found := n.before(ending)
	return found
}

// equals is false for empty names.
func (n name) equals(other name) bool {
	rest, found := n.before(other)
	return found && len(rest) == 0
}

// abbreviates reports whether the name is one word that begins another's last, as "supp" does "supplier".
func (n name) abbreviates(other name) bool {
	return len(n) == 1 && len(n[0].text) >= minStem && strings.HasPrefix(other.last().text, n[0].text)
}

// Words returns the words of a name, less its digits: in lower case, in the singular, and with short forms written out.
func Words(text string) []string {
	words := split(text)
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return texts
}

// NamesPeople reports whether a table or a thing of that name is people or firms.
func NamesPeople(text string) bool {
	return split(text).trim(fillerWord).last().is(personWord | staffWord | partyWord | postWord | actorWord)
}

// NamesAmount reports whether a column's name says that it adds up, as money and counts do.
func NamesAmount(text string) bool { return split(text).has(amountWord | countWord | totalWord) }
