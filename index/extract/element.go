package extract

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"unique"
)

// maxDepth bounds how deep elements nest, since they are walked by recursion.
const maxDepth = 1000

// passedOver holds no current text: tracked deletions, earlier settings, and the second copy of a drawing.
var passedOver = []string{"del", "moveFrom", "pPr", "rPr", "sdtPr", "Fallback", "tracked-changes"}

// An element is a node of an XML part, without its namespace. One that has no name is text.
// Its methods take nil for an element that is not there.
type element struct {
	name     string
	text     string
	attrs    []xml.Attr
	children []*element
}

func parseXML(data []byte) (*element, error) {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	open := []*element{{}}
	for {
		token, err := decoder.RawToken()
		parent := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			child := &element{name: unique.Make(token.Name.Local).Value(), attrs: token.Attr}
			parent.children, open = append(parent.children, child), append(open, child)
		case xml.EndElement:
			if parent.name != token.Name.Local {
				return nil, errors.New("an element is closed that was not open")
			}
			open = open[:len(open)-1]
		case xml.CharData:
			parent.children = append(parent.children, &element{text: string(token)})
		}
		switch {
		case len(open) > maxDepth:
			return nil, ErrTooComplex
		case errors.Is(err, io.EOF) && len(open) == 1:
			return parent, nil
		case err != nil:
			return nil, err
		}
	}
}

// elements lists the children that are not text.
func (e *element) elements() (found []*element) {
	if e == nil {
		return nil
	}
	for _, child := range e.children {
		if child.name != "" {
			found = append(found, child)
		}
	}
	return found
}

// at follows a path of child names.
func (e *element) at(path ...string) *element {
	for _, name := range path {
		if e == nil {
			return nil
		}
		i := slices.IndexFunc(e.children, func(child *element) bool { return child.name == name })
		if i < 0 {
			return nil
		}
		e = e.children[i]
	}
	return e
}

// all lists the nearest descendants with one of the names, through wrappers such as content controls.
func (e *element) all(names ...string) (found []*element) {
	if e == nil {
		return nil
	}
	for _, child := range e.children {
		if slices.Contains(names, child.name) {
			found = append(found, child)
		} else if !slices.Contains(passedOver, child.name) {
			found = append(found, child.all(names...)...)
		}
	}
	return found
}

// first is the first of all(name).
func (e *element) first(name string) *element {
	if found := e.all(name); len(found) > 0 {
		return found[0]
	}
	return nil
}

// attr returns an attribute. Of two with one name, as a slide's id and r:id, it takes the one with a prefix.
func (e *element) attr(name string) (value string) {
	if e == nil {
		return ""
	}
	for _, a := range e.attrs {
		if a.Name.Local == name && a.Name.Space != "xmlns" && (value == "" || a.Name.Space != "") {
			value = a.Value
		}
	}
	return value
}

// val is the attribute in which Office keeps a setting.
func (e *element) val(path ...string) string { return e.at(path...).attr("val") }

// isOn reads a switch of Office's, which is on by being there.
func (e *element) isOn() bool {
	return e != nil && !slices.Contains([]string{"0", "false", "off"}, e.val())
}

// content is all the text within the element.
func (e *element) content() string {
	if e == nil {
		return ""
	}
	var text strings.Builder
	text.WriteString(e.text)
	for _, child := range e.children {
		text.WriteString(child.content())
	}
	return text.String()
}

// byAttr indexes elements by an attribute.
func byAttr(elements []*element, name string) map[string]*element {
	index := make(map[string]*element, len(elements))
	for _, e := range elements {
		index[e.attr(name)] = e
	}
	return index
}

func numberOr(text string, otherwise int) int {
	if n, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
		return n
	}
	return otherwise
}

// spanOf reads how many columns or rows a cell covers.
func spanOf(text string) int { return min(max(numberOr(text, 1), 1), maxSpan) }
