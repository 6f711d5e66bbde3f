package sentence

import (
	"regexp"

	"github.com/otflash/flash/store/catalog"
)

// kindInName matches the names that a question gives to what it computes from two figures that it also shows.
var kindInName = regexp.MustCompile(`^(\pL+)\(`)

// chineseKinds gives each such kind as ChineseName spells it.
var chineseKinds = map[string]string{
	"share": "占比", "growth": "增长率", "change": "变化", "difference": "差额", "ratio": "比值",
}

// kindOf is the kind of figure that a formula's name tells, in English, or "".
func kindOf(m catalog.Measure) string {
	match := kindInName.FindStringSubmatch(m.Name)
	for english, chinese := range chineseKinds {
		if match != nil && m.Formula != "" && (match[1] == english || match[1] == chinese) {
			return english
		}
	}
	return ""
}

// ChineseName is the heading of a measure's column, for a Writer in Chinese. It still tells a formula's kind.
func (p Parts) ChineseName(m catalog.Measure) string {
	if kind := kindOf(m); kind != "" {
		first := quotedName.FindStringSubmatch(m.Formula)
		for _, other := range p.saying.Measures {
			if first != nil && other.Name == first[1] {
				return chineseKinds[kind] + "(" + p.saying.figure(other) + ")"
			}
		}
	}
	return p.saying.measure(m)
}
