package web

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// A refused form is shown again with every choice that was made in it. A template shows what is stored, and that
// would be sent in place of the choice at the second try. So this is done here, once, for the forms of every page:
//
//  1. Find the form that was sent. It has the request's path, a control for each name, the same hidden values,
//     and the button that was pressed.
//  2. Give each of its controls what was sent. A password is never sent back, so a new one must be typed again.
//  3. Unfold the sections that hold the form.

// A sentForm is what a browser posted, and where to.
type sentForm struct {
	path   string
	values url.Values
	// retype is the hint in a field whose password was left out.
	retype string
}

// refill returns a page in which the form has what was sent. A page without that form stays as it is.
func (sent sentForm) refill(page string) (string, error) {
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		return "", err
	}
	for form := range root.Descendants() {
		if !isElement(form, "form") || !sent.isAddressOf(form) {
			continue
		}
		controls := controlsOf(root, form)
		if !sent.cameFrom(controls) {
			continue
		}
		sent.fill(controls)
		for section := range form.Ancestors() {
			if isElement(section, "details") {
				setFlag(section, "open", true)
			}
		}
		var filled strings.Builder
		err := html.Render(&filled, root)
		return filled.String(), err
	}
	return page, nil
}

func (sent sentForm) isAddressOf(form *html.Node) bool {
	action, err := url.Parse(attribute(form, "action"))
	return err == nil && attribute(form, "method") == "post" && cmp.Or(action.Path, sent.path) == sent.path
}

// controlsOf lists a form's named controls, also those that stand outside it, in the order in which they are sent.
func controlsOf(root, form *html.Node) (controls []*html.Node) {
	within := root
	id := attribute(form, "id")
	if id == "" {
		within = form
	}
	for node := range within.Descendants() {
		if !isElement(node, "input", "select", "textarea", "button") || attribute(node, "name") == "" {
			continue
		}
		owner := attribute(node, "form")
		isInside := owner == "" && slices.Contains(slices.Collect(node.Ancestors()), form)
		if (isInside || owner != "" && owner == id) && !hasFlag(node, "disabled") {
			controls = append(controls, node)
		}
	}
	return controls
}

// kindOf is an input's type, or else the control's element.
func kindOf(control *html.Node) string {
	if control.Data == "input" {
		return attribute(control, "type")
	}
	return control.Data
}

func (sent sentForm) cameFrom(controls []*html.Node) bool {
	explained := map[string]bool{}
	for _, control := range controls {
		name, kind := attribute(control, "name"), kindOf(control)
		// A browser sends every line break as CR LF.
		isValue := func(value string) bool { return withPlainBreaks(value) == attribute(control, "value") }
		wasSent := slices.ContainsFunc(sent.values[name], isValue)
		if kind == "hidden" && name != "csrf" && !wasSent {
			return false
		}
		explained[name] = explained[name] || kind != "button" || wasSent
	}
	for name := range sent.values {
		if !explained[name] {
			return false
		}
	}
	return true
}

func (sent sentForm) fill(controls []*html.Node) {
	// passed counts, by name, the controls so far that always send one value.
	passed := map[string]int{}
	for _, control := range controls {
		name, kind := attribute(control, "name"), kindOf(control)
		values := sent.values[name]
		switch {
		case kind == "button" || kind == "file":
		case kind == "checkbox" || kind == "radio":
			setFlag(control, "checked", slices.Contains(values, valueOfTick(control)))
		case kind == "select" && hasFlag(control, "multiple"):
			selectOptions(control, values)
		case passed[name] < len(values):
			sent.fillOne(control, values[passed[name]])
			passed[name]++
		}
	}
}

func valueOfTick(control *html.Node) string {
	if hasFlag(control, "value") {
		return attribute(control, "value")
	}
	return "on"
}

func (sent sentForm) fillOne(control *html.Node, value string) {
	switch kindOf(control) {
	case "hidden":
	case "password":
		if value != "" && attribute(control, "autocomplete") == "new-password" {
			setFlag(control, "required", true)
			setAttribute(control, "placeholder", sent.retype)
		}
	case "select":
		selectOptions(control, []string{value})
	case "textarea":
		for control.FirstChild != nil {
			control.RemoveChild(control.FirstChild)
		}
		control.AppendChild(&html.Node{Type: html.TextNode, Data: withPlainBreaks(value)})
	default:
		setAttribute(control, "value", value)
	}
}

func selectOptions(list *html.Node, values []string) {
	for option := range list.Descendants() {
		if !isElement(option, "option") {
			continue
		}
		value := attribute(option, "value")
		if !hasFlag(option, "value") && option.FirstChild != nil {
			value = strings.TrimSpace(option.FirstChild.Data)
		}
		setFlag(option, "selected", slices.Contains(values, value))
	}
}

func isElement(node *html.Node, names ...string) bool {
	return node.Type == html.ElementNode && slices.Contains(names, node.Data)
}

func attribute(node *html.Node, key string) string {
	for _, given := range node.Attr {
		if given.Key == key {
			return given.Val
		}
	}
	return ""
}

func hasFlag(node *html.Node, key string) bool {
	return slices.ContainsFunc(node.Attr, func(given html.Attribute) bool { return given.Key == key })
}

func setFlag(node *html.Node, key string, isSet bool) {
	node.Attr = slices.DeleteFunc(node.Attr, func(given html.Attribute) bool { return given.Key == key })
	if isSet {
		node.Attr = append(node.Attr, html.Attribute{Key: key})
	}
}

func setAttribute(node *html.Node, key, value string) {
	setFlag(node, key, false)
	node.Attr = append(node.Attr, html.Attribute{Key: key, Val: value})
}
