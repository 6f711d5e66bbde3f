package extract

import (
	"cmp"
	"iter"
	"strconv"
	"strings"

	"github.com/otflash/flash/index/extract/plain"
)

// wordStyles are a document's styles by their ids.
type wordStyles map[string]*element

// chain yields a style's id and element, and then those of the styles that it is based on.
func (s wordStyles) chain(id string) iter.Seq2[string, *element] {
	const longest = 20 // styles may be based on one another in a circle
	return func(yield func(string, *element) bool) {
		for n := 0; n < longest && id != "" && yield(id, s[id]); n++ {
			id = s[id].val("basedOn")
		}
	}
}

// setting finds what an element sets at a path, or else what its style does.
func (s wordStyles) setting(e *element, styleID string, path ...string) *element {
	if own := e.at(path...); own != nil {
		return own
	}
	for _, style := range s.chain(styleID) {
		if inherited := style.at(path...); inherited != nil {
			return inherited
		}
	}
	return nil
}

func (s wordStyles) ofRun(run *element, name string) *element {
	return s.setting(run, run.val("rPr", "rStyle"), "rPr", name)
}

func (s wordStyles) shiftOf(run *element) int { return numberOr(s.ofRun(run, "position").val(), 0) }

// usualShift is how many half points most of a paragraph's text is moved up.
func (s wordStyles) usualShift(paragraph *element) (usual int) {
	lengths := map[int]int{}
	for _, run := range paragraph.elements() {
		shift := s.shiftOf(run)
		lengths[shift] += len(run.at("t").content())
		if lengths[shift] > lengths[usual] {
			usual = shift
		}
	}
	return usual
}

func (s wordStyles) styleOf(run *element, usualShift int) plain.Style {
	// A power is also made by moving a few characters up.
	const leastShift, mostShifted = 2, 3
	align, shift := s.ofRun(run, "vertAlign").val(), s.shiftOf(run)-usualShift
	if shift != 0 && len(run.at("t").content()) > mostShifted {
		shift = 0
	}
	switch {
	case s.ofRun(run, "strike").isOn() || s.ofRun(run, "dstrike").isOn():
		return plain.Struck
	case align == "superscript" || shift >= leastShift:
		return plain.Raised
	case align == "subscript" || shift <= -leastShift:
		return plain.Lowered
	}
	return plain.Normal
}

// headingLevel is 1 for a title, 2 for Word's first heading level and so on, and 0 for body text.
// A style's id depends on Word's language, but its name does not.
func (s wordStyles) headingLevel(paragraph *element) int {
	if level, isSet := outlineLevel(paragraph); isSet {
		return level
	}
	for id, style := range s.chain(paragraph.val("pPr", "pStyle")) {
		for _, name := range []string{strings.ToLower(style.val("name")), strings.ToLower(id)} {
			number, isHeading := strings.CutPrefix(name, "heading")
			if level := numberOr(number, 0); isHeading && level > 0 {
				return level + 1
			}
			if name == "title" {
				return 1
			}
		}
		if level, isSet := outlineLevel(style); isSet {
			return level
		}
	}
	return 0
}

func outlineLevel(styled *element) (level int, isSet bool) {
	const bodyLevel = 9
	level = numberOr(styled.val("pPr", "outlineLvl"), -1)
	if level >= bodyLevel {
		return 0, true
	}
	return level + 2, level >= 0
}

// wordNumbering gives paragraphs the numbers that Word shows, which the file does not hold.
type wordNumbering struct {
	styles wordStyles
	// A list has a definition. Lists with the same one count on from each other, unless one sets a start.
	lists, definitions map[string]*element
	counters           map[*element]*counter
	// restarted holds the starts that have been applied.
	restarted map[*element]bool
}

func newWordNumbering(part *element, styles wordStyles) *wordNumbering {
	return &wordNumbering{
		styles:      styles,
		lists:       byAttr(part.all("num"), "numId"),
		definitions: byAttr(part.all("abstractNum"), "abstractNumId"),
		counters:    map[*element]*counter{},
		restarted:   map[*element]bool{},
	}
}

func (n *wordNumbering) definitionOf(list *element) *element {
	definition := n.definitions[list.val("abstractNumId")]
	if link := definition.val("numStyleLink"); link != "" {
		return n.definitions[n.lists[n.styles[link].val("pPr", "numPr", "numId")].val("abstractNumId")]
	}
	return definition
}

// forLevel finds the child with a name that is about a level.
func forLevel(parent *element, name string, level int) *element {
	for _, child := range parent.elements() {
		if child.name == name && numberOr(child.attr("ilvl"), -1) == level {
			return child
		}
	}
	return nil
}

// levelOf takes the paragraph's own level, or else the one that names its style.
func (n *wordNumbering) levelOf(paragraph, definition *element) int {
	styleID := paragraph.val("pPr", "pStyle")
	if set := n.styles.setting(paragraph, styleID, "pPr", "numPr", "ilvl"); set != nil {
		return numberOr(set.val(), 0)
	}
	for _, level := range definition.all("lvl") {
		if styleID != "" && level.val("pStyle") == styleID {
			return numberOr(level.attr("ilvl"), 0)
		}
	}
	return 0
}

// next counts a paragraph, and returns its number or bullet if it has one.
func (n *wordNumbering) next(paragraph *element) string {
	list := n.lists[n.styles.setting(paragraph, paragraph.val("pPr", "pStyle"), "pPr", "numPr", "numId").val()]
	definition := n.definitionOf(list)
	if list == nil || definition == nil {
		return ""
	}
	formatAt := func(level int) *element {
		return cmp.Or(forLevel(list, "lvlOverride", level).at("lvl"), forLevel(definition, "lvl", level))
	}
	startAt := func(level int) int {
		override := forLevel(list, "lvlOverride", level).val("startOverride")
		return numberOr(cmp.Or(override, formatAt(level).val("start")), 0)
	}
	if n.counters[definition] == nil {
		n.counters[definition] = &counter{}
	}
	count, level := n.counters[definition], levelWithin(n.levelOf(paragraph, definition))
	if restart := forLevel(list, "lvlOverride", level).at("startOverride"); restart != nil && !n.restarted[restart] {
		n.restarted[restart], count.begun[level] = true, false
	}
	before := *count
	count.step(level, startAt(level))
	for inner := level + 1; inner < listLevels; inner++ {
		// lvlRestart names the innermost level, from 1, after which this one begins again.
		if before.begun[inner] && level >= numberOr(formatAt(inner).val("lvlRestart"), inner) {
			count.begun[inner] = true
		}
	}
	own := formatAt(level)
	if own.val("numFmt") == "bullet" {
		return bullet
	}
	label := own.val("lvlText")
	for outer := range level + 1 {
		format := formatAt(outer).first("numFmt").val()
		if own.at("isLgl").isOn() && format != "decimalZero" {
			format = "decimal"
		}
		number := numeral(count.at(outer, startAt(outer)), format)
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(outer+1), number)
	}
	return strings.TrimSpace(label)
}
