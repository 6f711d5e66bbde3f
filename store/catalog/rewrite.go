package catalog

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
)

// rewrite edits text, which means before, so that it means after. Only the lines of changed values are touched, and a
// comment on one of those moves above it.
//
//  1. Turn both meanings into outlines: ordered maps, lists and scalars.
//  2. Cut the text into chunks by indentation, one for each key or item. Keep a chunk whose value is the same, edit
//     one that has changed by the same steps, drop one that is gone, and add what is new. Items are matched by id.
//  3. Read the result back. If it does not mean after, write the whole file anew, below its comments.
func rewrite(text []byte, before, after any) ([]byte, error) {
	old, err := outline(before)
	if err != nil {
		return nil, err
	}
	next, err := outline(after)
	if err != nil {
		return nil, err
	}
	if text == nil {
		return joinLines(render(next, 0)), nil
	}
	if reflect.DeepEqual(old, next) {
		return text, nil
	}
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n"), "\n")
	edited := joinLines(editBlock(lines, old, next))
	if !means(edited, after, next) {
		// Anchors and other layouts that do not split by indentation are written anew.
		edited = joinLines(rerender(lines, next, 0))
	}
	if !means(edited, after, next) {
		// The encoder leaves some keys unquoted that need quotes; JSON quotes them all.
		quoted, err := yaml.MarshalWithOptions(next, yaml.JSON())
		return append(joinLines(comments(lines, 0)), quoted...), err
	}
	if bytes.Contains(text, []byte("\r\n")) {
		edited = bytes.ReplaceAll(edited, []byte("\n"), []byte("\r\n"))
	}
	return edited, nil
}

// Render writes one of the catalog's files as YAML, without comments.
func Render(file any) []byte {
	text, _ := rewrite(nil, file, file) // the catalog's types always marshal
	return text
}

// outline turns a file's struct into ordered maps, lists and scalars.
func outline(content any) (tree any, err error) {
	text, err := yaml.MarshalWithOptions(content, yaml.JSON())
	if err != nil {
		return nil, fmt.Errorf("encode a catalog file: %w", err)
	}
	return tree, yaml.UnmarshalWithOptions(text, &tree, yaml.UseOrderedMap())
}

func means(text []byte, like, want any) bool {
	content := reflect.New(reflect.TypeOf(like).Elem()).Interface()
	if yaml.UnmarshalWithOptions(text, content, yaml.Strict()) != nil {
		return false
	}
	got, err := outline(content)
	return err == nil && reflect.DeepEqual(got, want)
}

// A chunk is one key or list item of a block, with the comments above it.
type chunk struct{ above, body []string }

func isRemark(line string) bool {
	trimmed := strings.TrimSpace(line)
	return trimmed == "" || trimmed == "---" || trimmed[0] == '#'
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isItem(line string) bool { return strings.HasPrefix(strings.TrimSpace(line)+" ", "- ") }

func areSiblings(a, b string) bool { return indentOf(a) == indentOf(b) && isItem(a) == isItem(b) }

// split cuts a block at its outermost keys or items, and returns the comments after the last.
func split(lines []string) (chunks []chunk, below []string) {
	for _, line := range lines {
		if isRemark(line) {
			below = append(below, line)
			continue
		}
		last := len(chunks) - 1
		if last < 0 || areSiblings(line, chunks[0].body[0]) {
			chunks = append(chunks, chunk{above: below, body: []string{line}})
		} else {
			chunks[last].body = append(append(chunks[last].body, below...), line)
		}
		below = nil
	}
	return chunks, below
}

// editBlock edits a block mapping or list, or returns nil if lines are not one.
func editBlock(lines []string, old, next any) []string {
	chunks, below := split(lines)
	if len(chunks) == 0 {
		return nil
	}
	var edited []string
	switch next := next.(type) {
	case yaml.MapSlice:
		if old, ok := old.(yaml.MapSlice); ok && !strings.HasPrefix(strings.TrimSpace(chunks[0].body[0]), "{") {
			edited = editMapping(chunks, old, next)
		}
	case []any:
		if old, ok := old.([]any); ok && len(next) > 0 && len(old) == len(chunks) && isItem(chunks[0].body[0]) {
			edited = editList(chunks, old, next)
		}
	}
	if edited == nil {
		return nil
	}
	return append(edited, below...)
}

func editMapping(chunks []chunk, old, next yaml.MapSlice) []string {
	var out []string
	indent := indentOf(chunks[0].body[0])
	oldValues := old.ToMap()
	nextValues := next.ToMap()
	written := map[any]bool{}
	for _, c := range chunks {
		var entry yaml.MapSlice
		if yaml.Unmarshal(joinLines(c.body), &entry) != nil || len(entry) != 1 {
			return nil
		}
		key := entry[0].Key
		written[key] = true
		out = append(out, c.above...)
		value, kept := nextValues[key]
		if reflect.DeepEqual(oldValues[key], value) {
			out = append(out, c.body...)
		} else if !kept {
			out = append(out, comments(c.body, indent)...)
		} else if inner := editBlock(c.body[1:], oldValues[key], value); inner != nil {
			out = append(append(out, c.body[0]), inner...)
		} else {
			out = append(out, rerender(c.body, yaml.MapSlice{{Key: key, Value: value}}, indent)...)
		}
	}
	for _, entry := range next {
		if !written[entry.Key] && !reflect.DeepEqual(oldValues[entry.Key], entry.Value) {
			out = append(out, render(yaml.MapSlice{entry}, indent)...)
		}
	}
	return out
}

func editList(chunks []chunk, old, next []any) []string {
	var out []string
	indent := indentOf(chunks[0].body[0])
	used := make([]bool, len(old))
	for _, item := range next {
		i := slices.IndexFunc(old, func(o any) bool { return sameObject(o, item) })
		if i < 0 || used[i] {
			out = append(out, render([]any{item}, indent)...)
			continue
		}
		used[i] = true
		out = append(append(out, chunks[i].above...), editItem(chunks[i].body, old[i], item)...)
	}
	for i, c := range chunks {
		if !used[i] {
			out = append(out, comments(slices.Concat(c.above, c.body), indent)...)
		}
	}
	return out
}

func editItem(body []string, old, next any) []string {
	if reflect.DeepEqual(old, next) {
		return body
	}
	// Without its dash, an item is a block like any other.
	indent := indentOf(body[0])
	edited := editBlock(slices.Concat([]string{strings.Replace(body[0], "-", " ", 1)}, body[1:]), old, next)
	first := slices.IndexFunc(edited, func(line string) bool { return !isRemark(line) })
	if first < 0 {
		return rerender(body, []any{next}, indent)
	}
	edited[first] = edited[first][:indent] + "-" + edited[first][indent+1:]
	return edited
}

func sameObject(a, b any) bool {
	left, _ := a.(yaml.MapSlice)
	right, _ := b.(yaml.MapSlice)
	if id, ok := left.ToMap()["id"].(string); ok {
		return id == right.ToMap()["id"]
	}
	return reflect.DeepEqual(a, b)
}

func rerender(lines []string, value any, indent int) []string {
	return append(comments(lines, indent), render(value, indent)...)
}

func comments(lines []string, indent int) []string {
	var found []string
	for _, t := range lexer.Tokenize(string(joinLines(lines))) {
		if t.Type == token.CommentType {
			found = append(found, strings.Repeat(" ", indent)+"#"+t.Value)
		}
	}
	return found
}

func render(value any, indent int) []string {
	// An outline holds only maps, lists and scalars, which always marshal.
	text, _ := yaml.MarshalWithOptions(value, yaml.IndentSequence(true), yaml.CustomMarshaler(quoteUnlessPlain))
	lines := strings.Split(strings.TrimRight(string(text), "\n"), "\n")
	own := indentOf(lines[0])
	for i, line := range lines {
		lines[i] = strings.Repeat(" ", indent) + line[min(own, indentOf(line)):]
	}
	return lines
}

// quoteUnlessPlain quotes every text that would not be read back as itself.
func quoteUnlessPlain(text string) ([]byte, error) {
	var back map[string]any
	err := yaml.Unmarshal([]byte("k: "+text), &back)
	readsBack := err == nil && back["k"] == text
	if readsBack && !token.IsNeedQuoted(text) && !strings.ContainsAny(text, "\t\n") {
		return []byte(text), nil
	}
	quoted, err := yaml.MarshalWithOptions(text, yaml.JSON())
	return bytes.TrimSpace(quoted), err
}

func joinLines(lines []string) []byte { return []byte(strings.Join(lines, "\n") + "\n") }
