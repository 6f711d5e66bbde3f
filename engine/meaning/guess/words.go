package guess

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
)

//go:embed words.toml
var wordsFile string

// A kind is one list of words.toml, which says what each is for, or several of them joined by |.
type kind uint64

const (
	idWord kind = 1 << iota
	numberWord
	codeWord
	identifierWord
	serialWord
	labelWord
	extensionWord
	categoryWord
	periodWord
	nameWord
	fullWord
	surnameWord
	firmWord
	partyWord
	descriptionWord
	questionWord
	flagWord
	countWord
	totalWord
	amountWord
	meanWord
	priceWord
	rateWord
	markWord
	neutralWord
	holdingWord
	currencyWord
	intensiveWord
	runningWord
	ordinalWord
	stockWord
	percentWord
	exchangeWord
	eitherWord
	dateWord
	eventWord
	startWord
	asideWord
	fillerWord
	partWord
	roleWord
	parentWord
	postWord
	reportsWord
	badgeWord
	actorWord
	userWord
	staffWord
	personWord

	referenceWord = idWord | numberWord | codeWord
	measureWord   = countWord | totalWord | amountWord | meanWord | priceWord | intensiveWord | runningWord |
		ordinalWord | stockWord | eitherWord | rateWord
)

var kindsByList = map[string]kind{
	"id": idWord, "number": numberWord, "code": codeWord, "identifier": identifierWord, "serial": serialWord,
	"label": labelWord, "category": categoryWord, "period": periodWord, "name": nameWord, "full": fullWord,
	"surname": surnameWord, "description": descriptionWord, "flag": flagWord, "count": countWord, "total": totalWord,
	"amount": amountWord, "mean": meanWord, "price": priceWord, "rate": rateWord, "intensive": intensiveWord,
	"running": runningWord, "ordinal": ordinalWord, "stock": stockWord, "percent": percentWord,
	"exchange": exchangeWord, "either": eitherWord, "date": dateWord, "event": eventWord, "start": startWord,
	"aside": asideWord, "filler": fillerWord, "part": partWord, "role": roleWord, "parent": parentWord,
	"post": postWord, "reports": reportsWord, "staff": staffWord, "person": personWord,
	"question": questionWord, "extension": extensionWord, "firm": firmWord, "party": partyWord, "mark": markWord,
	"neutral": neutralWord, "holding": holdingWord, "currency": currencyWord, "badge": badgeWord, "actor": actorWord,
	"user": userWord,
}

// A lexicon is words.toml, ready for looking up.
type lexicon struct {
	// kinds holds every known word, even those of no list.
	kinds      map[string]kind
	short      map[string]string
	glued      []string
	flagValues [][]string
	endings    endings
}

// endings are the ends of names that mean something else than their words do alone.
type endings struct{ Sums, Averages, Labels []string }

func (n name) endsInAny(endings []string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return n.endsIn(split(ending)) })
}

var vocabulary = sync.OnceValue(func() lexicon {
	var file struct {
		Glued, Whole string
		FlagValues   [][]string `toml:"flag_values"`
		Lists, Short map[string]string
		Endings      endings
	}
	if _, err := toml.Decode(wordsFile, &file); err != nil {
		panic(err) // the file is part of the program
	}
	read := lexicon{
		kinds: map[string]kind{}, short: file.Short, glued: strings.Fields(file.Glued), flagValues: file.FlagValues,
		endings: file.Endings,
	}
	for word := range strings.FieldsSeq(file.Whole) {
		read.kinds[word] = 0
	}
	for short, long := range file.Short {
		read.kinds[short], read.kinds[long] = 0, 0
	}
	for list, words := range file.Lists {
		for word := range strings.FieldsSeq(words) {
			read.kinds[word] |= kindsByList[list]
		}
	}
	return read
})

func (l lexicon) knows(text string) bool {
	_, isKnown := l.kinds[text]
	return isKnown
}
