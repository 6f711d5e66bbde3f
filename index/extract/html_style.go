package extract

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/otflash/flash/index/extract/plain"
)

var (
	cssComment = regexp.MustCompile(`(?s)/\*.*?\*/|<!--|-->|@(import|charset)[^;{}]*;`)
	cssRule    = regexp.MustCompile(`([^{}]+)\{([^{}]*)\}`)
	// readProperties are those that can change what a text says.
	readProperties = strings.Fields("vertical-align text-decoration list-style-type display float font-family")
)

var listFormats = map[string]string{
	"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A",
	"lower-roman": "i", "upper-roman": "I", "cjk-ideographic": "chineseCounting",
}

// A styleSheet holds a page's own rules by the property that they set, the one that wins first.
type styleSheet map[string][]styleRule

type styleRule struct {
	selector cascadia.Sel
	value    string
}

func readStyleSheet(root *html.Node) styleSheet {
	sheet := styleSheet{}
	for node := range root.Descendants() {
		if node.Type == html.TextNode && node.Parent.Data == "style" {
			for _, rule := range cssRule.FindAllStringSubmatch(cssComment.ReplaceAllString(node.Data, ""), -1) {
				sheet.add(rule[1], rule[2])
			}
		}
	}
	for _, rules := range sheet {
		slices.Reverse(rules)
		slices.SortStableFunc(rules, func(a, b styleRule) int {
			first, second := a.selector.Specificity(), b.selector.Specificity()
			return slices.Compare(second[:], first[:])
		})
	}
	return sheet
}

func (s styleSheet) add(selectors, declarations string) {
	for text := range strings.SplitSeq(selectors, ",") {
		selector, err := cascadia.Parse(strings.TrimSpace(text))
		for _, property := range readProperties {
			// A browser too passes over a selector that it does not know.
			if value := declared(declarations, property); err == nil && value != "" {
				s[property] = append(s[property], styleRule{selector, value})
			}
		}
	}
}

// declared returns the last value that declarations give a property.
func declared(declarations, property string) (value string) {
	for declaration := range strings.SplitSeq(declarations, ";") {
		name, given, _ := strings.Cut(declaration, ":")
		if strings.EqualFold(strings.TrimSpace(name), property) {
			value = strings.ToLower(strings.TrimSpace(strings.TrimSuffix(given, "!important")))
		}
	}
	return value
}

func (s styleSheet) value(node *html.Node, property string) string {
	if own := declared(attribute(node, "style"), property); own != "" || node.Type != html.ElementNode {
		return own
	}
	for _, rule := range s[property] {
		if rule.selector.Match(node) {
			return rule.value
		}
	}
	return ""
}

// isBox reports whether an element is set apart from the text beside it.
func (s styleSheet) isBox(node *html.Node) bool {
	outer := s.value(node.Parent, "display")
	return node.Data == "img" || node.Data == "button" || node.Data == "textarea" ||
		cmp.Or(s.value(node, "display"), "inline") != "inline" || cmp.Or(s.value(node, "float"), "none") != "none" ||
		strings.HasSuffix(outer, "flex") || strings.HasSuffix(outer, "grid")
}

// fontOf names the font that an element itself sets.
func (s styleSheet) fontOf(node *html.Node) string {
	first, _, _ := strings.Cut(cmp.Or(s.value(node, "font-family"), attribute(node, "face")), ",")
	return strings.Trim(first, `"' `)
}

func (s styleSheet) styleOf(node *html.Node, outer plain.Style) plain.Style {
	align, _, _ := strings.Cut(s.value(node, "vertical-align"), " ")
	isStruck := strings.Contains(s.value(node, "text-decoration"), "line-through")
	switch {
	case node.Data == "s" || node.Data == "strike" || isStruck:
		return plain.Struck
	case node.Data == "sup" || align == "super":
		return plain.Raised
	case node.Data == "sub" || align == "sub":
		return plain.Lowered
	}
	return outer
}

func (s styleSheet) listFormat(list *html.Node) string {
	return cmp.Or(listFormats[s.value(list, "list-style-type")], attribute(list, "type"))
}
