package catalog

import (
	"slices"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/otflash/flash/store/phrase"
)

// The bounds on a YAML file, which keep the work of reading it in proportion to its size.
const (
	// MaxAliasBytes is how much text its aliases may stand for, in all.
	MaxAliasBytes = 2 << 20
	MaxYAMLDepth  = 64
	// The parser gives each value its whole path, so the keys above a value are bounded too.
	maxYAMLPathBytes = 2 << 10
	// nodeBytes is what a value counts for, beside its text.
	nodeBytes = 8
)

// checkBounds returns what is beyond the bounds, and its line.
func checkBounds(words token.Tokens) (line int, fault phrase.Phrase) {
	if word := tooDeep(words); word != nil {
		return word.Position.Line, phrase.Of("catalog/nested_too_deep", MaxYAMLDepth, maxYAMLPathBytes)
	}
	if !slices.ContainsFunc(words, func(word *token.Token) bool { return word.Type == token.AliasType }) {
		return 0, fault
	}
	file, err := parser.Parse(words, 0)
	if err != nil {
		return 0, fault // decoding reports it
	}
	e := expansion{anchors: map[string][]ast.Node{}, sizes: map[string]int{}}
	var aliases []*ast.AliasNode
	for _, document := range file.Docs {
		ast.Walk(visitor(func(node ast.Node) {
			switch node := node.(type) {
			case *ast.AnchorNode:
				name := node.Name.GetToken().Value
				e.anchors[name] = append(e.anchors[name], node.Value)
			case *ast.AliasNode:
				aliases = append(aliases, node)
			}
		}), document)
	}
	total := 0
	for _, alias := range aliases {
		if total += e.sizeOf(alias, 0); total > MaxAliasBytes {
			return alias.GetToken().Position.Line, phrase.Of("catalog/aliases_too_large", MaxAliasBytes>>20)
		}
	}
	return 0, fault
}

// tooDeep finds a word that lies too deep. It reads only tokens, since parsing such a file is what costs.
func tooDeep(words token.Tokens) *token.Token {
	// A level is a bracket, a key or an item's dash. path counts the bytes of the keys down to it.
	type level struct {
		column, path int
		isBracket    bool
	}
	open, brackets := []level{{column: -1}}, 0
	// leave closes the keys and items that a new one at a column comes after.
	leave := func(column int) {
		for top := open[len(open)-1]; !top.isBracket && top.column >= column; top = open[len(open)-1] {
			open = open[:len(open)-1]
		}
	}
	enter := func(next level) {
		next.path += open[len(open)-1].path
		open = append(open, next)
	}
	lineStart := 0
	for _, word := range words {
		if word.Prev == nil || word.Prev.Position.Line != word.Position.Line {
			lineStart = word.Position.Column
		}
		switch word.Type {
		case token.SequenceStartType, token.MappingStartType:
			enter(level{isBracket: true})
			brackets++
		case token.CollectEntryType:
			leave(0)
		case token.SequenceEndType, token.MappingEndType:
			if leave(0); brackets > 0 {
				open, brackets = open[:len(open)-1], brackets-1
			}
		case token.SequenceEntryType, token.MappingKeyType:
			// Columns count double, so that a list may start in the column of its key and still lie below it.
			leave(2*word.Position.Column + 1)
			enter(level{column: 2*word.Position.Column + 1})
			lineStart = word.Position.Column + 1
		case token.MappingValueType:
			if brackets == 0 {
				leave(2 * lineStart)
			}
			key := level{column: 2 * lineStart}
			if word.Prev != nil {
				key.path = len(word.Prev.Value)
			}
			enter(key)
			lineStart = word.Position.Column + 1
		}
		if len(open) > MaxYAMLDepth || open[len(open)-1].path > maxYAMLPathBytes {
			return word
		}
	}
	return nil
}

type visitor func(ast.Node)

// Visit implements ast.Visitor.
func (v visitor) Visit(node ast.Node) ast.Visitor {
	v(node)
	return v
}

// An expansion measures what aliases stand for, without expanding them.
type expansion struct {
	// anchors holds every value that has each name, and sizes the size of the largest.
	anchors map[string][]ast.Node
	sizes   map[string]int
}

// sizeOf is at most one more than MaxAliasBytes. An alias within its own anchor has that size.
func (e expansion) sizeOf(alias *ast.AliasNode, depth int) int {
	const tooLarge = MaxAliasBytes + 1
	name := alias.Value.GetToken().Value
	if size, isKnown := e.sizes[name]; isKnown {
		return size
	}
	if depth > MaxYAMLDepth {
		return tooLarge
	}
	e.sizes[name] = tooLarge
	largest := 0
	for _, value := range e.anchors[name] {
		size := 0
		ast.Walk(visitor(func(node ast.Node) {
			if inner, isAlias := node.(*ast.AliasNode); isAlias {
				size += e.sizeOf(inner, depth+1)
			} else if node != nil && node.GetToken() != nil {
				size += nodeBytes + len(node.GetToken().Value)
			}
			size = min(size, tooLarge)
		}), value)
		largest = max(largest, size)
	}
	e.sizes[name] = largest
	return largest
}
