package question

import (
	"embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"github.com/otflash/flash/engine"
)

//go:embed words/*.toml
var files embed.FS

// A wordFile is one language's words, as words/en.toml explains them.
type wordFile struct {
	Traditional                                      string
	Glue, Cues, Averages, Relative, Values, Examples map[string]string
	Grains                                           map[string][2]string
	Numbers                                          struct {
		Words, Tens, Digits, Ordinals, Percent, Units string
		PercentBefore                                 string `toml:"percent_before"`
		Scales, Times                                 map[string]int
		Measures                                      map[string]string
	}
	Periods struct{ Months, Quarters, Halves, Patterns string }
	// Names holds the lists that names are read by, and Forms the words that are read as others.
	Names     map[string]string
	Forms     struct{ Same, Participles, Nouns map[string]string }
	Qualities map[string]struct{ Columns, Others, Nouns, More, Less, Most, Least, Up, Down, Positive, Negative string }
}

// A phrases holds something for each spelling of one word or more.
type phrases[T any] map[string]T

// maxPhraseWords is the most words that a spelling in a dictionary has.
const maxPhraseWords = 6

// at calls found for each spelling that starts at a place, with the place where it ends.
func (p phrases[T]) at(words []word, from int, found func(to int, value T)) {
	key := ""
	for to := from + 1; to <= min(len(words), from+maxPhraseWords); to++ {
		key += words[to-1].folded + " "
		if value, isKnown := p[key]; isKnown {
			found(to, value)
		}
	}
}

// longest finds the longest spelling that starts at a place. It returns that place if there is none.
func (p phrases[T]) longest(words []word, from int) (to int, value T) {
	to = from
	p.at(words, from, func(end int, found T) { to, value = end, found })
	return to, value
}

func keyOf(spelling string) (key string) {
	for _, w := range cut(spelling, nil).words {
		key += w.folded + " "
	}
	return key
}

// listed splits a list of a file.
func listed(list string) []string {
	return slices.DeleteFunc(engine.Map(strings.Split(list, "|"), strings.TrimSpace), func(s string) bool {
		return s == ""
	})
}

// A dictionary is the words of all languages. One serves for all, since a question may mix them.
type dictionary struct {
	simplified map[rune]rune
	// same gives the word that another is read as, and participles and nouns the verb that one is a form of.
	same, participles, nouns map[string]string

	glue phrases[glue]
	// cues holds the senses that need no data, and those of qualities, which are yet to get their columns.
	cues      phrases[[]sense]
	qualities map[string]*quality
	// codes gives the values that a word may stand for.
	codes   phrases[[]string]
	numbers numberWords
	periods periodWords
	names   nameWords
	// exampleTemplates are by language, and then by what they ask about.
	exampleTemplates map[string]map[string]string
}

// A quality holds the ends of the names that its column may have.
type quality struct{ columns, others []string }

// The qualities that rules ask for.
const (
	qualityMoney    = "money"
	qualityQuantity = "quantity"
	qualityPrice    = "price"
	qualityAge      = "age"
	qualityBirth    = "birth"
)

// nameWords are the lists that names are read by.
type nameWords struct {
	optional, generic, ids, years, percents             []string
	titles, givenNames, familyNames, wholes             []string
	amountEndings, textEndings, valueEndings, fullNames []string
	kinds, flows, earnings, monies                      []string
	origins, destinations, negations, yes, endings      []string
}

var words = sync.OnceValue(func() *dictionary {
	d := &dictionary{
		simplified: map[rune]rune{}, same: map[string]string{}, participles: map[string]string{},
		nouns: map[string]string{},
		glue:  phrases[glue]{}, cues: phrases[[]sense]{},
		qualities: map[string]*quality{}, codes: phrases[[]string]{},
		numbers: newNumberWords(), periods: newPeriodWords(), exampleTemplates: map[string]map[string]string{},
	}
	for _, language := range []string{"en", "zh"} {
		var file wordFile
		meta, err := toml.DecodeFS(files, "words/"+language+".toml", &file)
		if err != nil || len(meta.Undecoded()) > 0 {
			panic([]any{err, meta.Undecoded()}) // the files are part of the program
		}
		d.add(file)
		d.exampleTemplates[language] = file.Examples

	}
	return d
})

func (d *dictionary) add(file wordFile) {
	for pair := range strings.FieldsSeq(file.Traditional) {
		d.simplified[[]rune(pair)[0]] = []rune(pair)[1]
	}
	maps.Copy(d.same, file.Forms.Same)
	maps.Copy(d.participles, file.Forms.Participles)
	maps.Copy(d.nouns, file.Forms.Nouns)
	for name, list := range file.Glue {
		for _, spelling := range listed(list) {
			d.glue[keyOf(spelling)] |= glueByName[name]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(file.Cues)) {
		d.addCue(file.Cues[name], sense{kind: kindCue, cue: cue(name)})
	}
	for grain, lists := range file.Grains {
		d.addCue(lists[0], sense{kind: kindThing, thing: &thing{grain: grain}, cost: costGrainWord})
		d.addCue(lists[1], sense{kind: kindThing, thing: &thing{grain: grain, isFrequency: true}})
	}
	for grain, list := range file.Averages {
		if grain == string(cuePeople) {
			d.addCue(list, sense{kind: kindCue, cue: cuePeople, isAverage: true})
		} else {
			d.addCue(list, sense{kind: kindThing, cue: cueAverage, thing: &thing{grain: grain, isFrequency: true}})
		}
	}
	for value, list := range file.Values {
		for _, spelling := range listed(list) {
			d.codes[keyOf(spelling)] = append(d.codes[keyOf(spelling)], value)
		}
	}
	d.addQualities(file)
	d.numbers.add(file)
	d.periods.add(file)
	d.names.add(file)
}

func (d *dictionary) addCue(list string, s sense) {
	for _, spelling := range listed(list) {
		s := s
		spelling, s.follows = strings.CutPrefix(spelling, "~")
		if plain, isUnlikely := strings.CutPrefix(spelling, "?"); isUnlikely {
			spelling, s.cost = plain, costUnusual
		}
		d.cues[keyOf(spelling)] = append(d.cues[keyOf(spelling)], s)
	}
}

func (d *dictionary) addQualities(file wordFile) {
	for _, name := range slices.Sorted(maps.Keys(file.Qualities)) {
		lists := file.Qualities[name]
		if d.qualities[name] == nil {
			d.qualities[name] = &quality{}
		}
		q := d.qualities[name]
		q.columns, q.others = append(q.columns, listed(lists.Columns)...), append(q.others, listed(lists.Others)...)
		for _, list := range []struct {
			cue       cue
			spellings string
		}{
			{"", lists.Nouns}, {cueAbove, lists.More}, {cueBelow, lists.Less}, {cueHighest, lists.Most},
			{cueLowest, lists.Least}, {cueAscending, lists.Up}, {cueDescending, lists.Down},
			{cuePositive, lists.Positive}, {cueNegative, lists.Negative},
		} {
			d.addCue(list.spellings, sense{kind: kindColumn, quality: name, cue: list.cue})
		}
	}
}

func (n *nameWords) add(file wordFile) {
	byKey := map[string]*[]string{
		"optional": &n.optional, "generic": &n.generic, "ids": &n.ids, "years": &n.years, "percents": &n.percents,
		"titles": &n.titles, "full_names": &n.fullNames, "given_names": &n.givenNames, "family_names": &n.familyNames,
		"wholes": &n.wholes, "kinds": &n.kinds, "flows": &n.flows, "earnings": &n.earnings, "monies": &n.monies,
		"amount_endings": &n.amountEndings, "text_endings": &n.textEndings, "value_endings": &n.valueEndings,
		"origins": &n.origins, "destinations": &n.destinations, "negations": &n.negations, "yes": &n.yes,
		"endings": &n.endings,
	}
	for key, list := range file.Names {
		*byKey[key] = append(*byKey[key], listed(list)...)
	}
}
