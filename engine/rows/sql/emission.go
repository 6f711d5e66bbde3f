package sql

import (
	"fmt"
	"strings"
)

// An emitted is a call whose parts are already SQL.
type emitted struct {
	*node
	args  []string
	order string
	over  string
}

// An emission writes a call for one backend.
type emission func(emitted) string

// maxRepeatedBytes is the longest argument that a template writes more than once.
const maxRepeatedBytes = 1000

// template replaces {0}, {1}, … with the arguments.
func template(pattern string) emission {
	return func(c emitted) string { return fill(pattern, c.args...) }
}

// templates chooses by the number of arguments; the first is for a call with the fewest.
func templates(fewest int, patterns ...string) emission {
	return func(c emitted) string { return fill(patterns[len(c.args)-fewest], c.args...) }
}

func placeholder(i int) string { return fmt.Sprintf("{%d}", i) }

// fill writes a long argument only once, so that nested calls do not grow exponentially.
func fill(pattern string, args ...string) string {
	for i, arg := range args {
		if len(arg) > maxRepeatedBytes && strings.Count(pattern, placeholder(i)) > 1 {
			return fillOnce(pattern, args)
		}
	}
	return substitute(pattern, args)
}

// fillOnce computes each argument once, as a field of a struct that a lambda then reads.
func fillOnce(pattern string, args []string) string {
	fields, names := make([]string, len(args)), make([]string, len(args))
	for i, arg := range args {
		fields[i] = fmt.Sprintf("a%d := %s", i, arg)
		names[i] = fmt.Sprintf("struct_extract(given, 'a%d')", i)
	}
	given := "struct_pack(" + strings.Join(fields, ", ") + ")"
	return "list_transform([" + given + "], lambda given: " + substitute(pattern, names) + ")[1]"
}

func substitute(pattern string, args []string) string {
	var text strings.Builder
	for {
		before, rest, found := strings.Cut(pattern, "{")
		text.WriteString(before)
		if !found {
			return text.String()
		}
		index := 0
		for ; rest[0] != '}'; rest = rest[1:] {
			index = index*10 + int(rest[0]-'0')
		}
		text.WriteString(args[index])
		checkSize(text.Len())
		pattern = rest[1:]
	}
}

func renamed(name string) emission {
	return func(c emitted) string { return name + "(" + strings.Join(c.args, ", ") + ")" }
}

func infix(op string) emission {
	return func(c emitted) string { return strings.Join(c.args, " "+op+" ") }
}

// placeholders writes format for each argument from first on, with %s standing for it, and joins them.
func (c emitted) placeholders(first int, format, separator string) string {
	var parts []string
	for i := first; i < len(c.args); i++ {
		parts = append(parts, fmt.Sprintf(format, placeholder(i)))
	}
	return strings.Join(parts, separator)
}
