package extract

import (
	"cmp"
	"regexp"
	"strings"

	"golang.org/x/net/html"

	"github.com/otflash/flash/index/extract/plain"
)

// classRule matches a rule for one class, which is how word processors save the styles of their runs.
var classRule = regexp.MustCompile(`(?:^|[},/])\s*[a-z]*\.([\w-]+)\s*\{([^{}]*)`)

var listFormats = map[string]string{
	"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A",
	"lower-roman": "i", "upper-roman": "I", "cjk-ideographic": "chineseCounting",
}

// A styleSheet holds the declarations of a page's own classes.
type styleSheet map[string]string

func readStyleSheet(root *html.Node) styleSheet {
	sheet := styleSheet{}
	for node := range root.Descendants() {
		if node.Type == html.TextNode && node.Parent.Data == "style" {
			for _, rule := range classRule.FindAllStringSubmatch(node.Data, -1) {
				sheet[rule[1]] += rule[2] + ";"
			}
		}
	}
	return sheet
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
	value := declared(attribute(node, "style"), property)
	for class := range strings.FieldsSeq(attribute(node, "class")) {
		value = cmp.Or(value, declared(s[class], property))
	}
	return value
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
