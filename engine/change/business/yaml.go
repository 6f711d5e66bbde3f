package business

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// read decodes a file, and returns it as text.
func (c *compiler) read(raw []byte) (text []byte) {
	if len(raw) > MaxFileBytes {
		c.fail("", "business/file_too_large", MaxFileBytes>>10)
		return nil
	}
	text, c.issues = catalog.AsText("", raw)
	if len(c.issues) > 0 {
		return nil
	}
	if file, err := parser.ParseBytes(text, 0); err == nil { // decoding reports the error
		for _, document := range file.Docs {
			ast.Walk(omissions{c}, document)
		}
	}
	if len(c.issues) > 0 {
		return text
	}
	documents := yaml.NewDecoder(bytes.NewReader(text), yaml.Strict())
	err := documents.Decode(&c.Definition)
	switch {
	case errors.Is(err, io.EOF):
		c.fail("", "business/file_empty")
	case err != nil:
		c.issues = append(c.issues, catalog.SyntaxIssue("", err))
	case !errors.Is(documents.Decode(new(any)), io.EOF):
		c.fail("", "business/several_documents")
	}
	return text
}

// omissions keeps a rule that was left unfinished from reading as no rule.
type omissions struct{ *compiler }

// Visit implements ast.Visitor.
func (o omissions) Visit(node ast.Node) ast.Visitor {
	if pair, isPair := node.(*ast.MappingValueNode); isPair {
		if key := pair.Key.GetToken(); key.Value != "description" && isBlank(key.Value, pair.Value) {
			o.issues = append(o.issues, catalog.Issue{
				Line: key.Position.Line, Message: phrase.Of("business/empty_value", key.Value),
			})
		}
	}
	return o
}

// neverNone are the keys that permit more when they are left out, so that not even a written null or [] may
// stand for that.
var neverNone = []string{"states", "unique", "where", "to", "require", "approval", "not_requester"}

func isBlank(key string, value ast.Node) bool {
	switch value := value.(type) {
	case *ast.NullNode:
		return value.Token.Type == token.ImplicitNullType || slices.Contains(neverNone, key)
	case *ast.SequenceNode:
		return len(value.Values) == 0 && slices.Contains(neverNone, key)
	case *ast.StringNode:
		return value.Value == ""
	case *ast.LiteralNode:
		return isBlank(key, value.Value)
	case *ast.AnchorNode:
		return isBlank(key, value.Value)
	}
	return false
}
