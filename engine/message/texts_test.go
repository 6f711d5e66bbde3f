package message

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/otflash/flash/store/phrase"
)

// These areas are worded by one door alone, so they need no other reader's words.
var (
	agentAreas    = []string{"mcp", "tool", "rest", "search"}
	terminalAreas = []string{"cli", "daemon", "backup", "doctor"}
)

var (
	namesTool = regexp.MustCompile(
		`\b(dfc|dfb)_[a-z]|\bcatalog_(help|sample|draft|run)|\bmetric_(list|query)|\b(dashboard|answer)_get`)
	namesArgument = regexp.MustCompile(`\b[a-z]+([A-Z][a-z0-9]+)+\b`)
	namesCommand  = regexp.MustCompile("`flash |(^|[\\s(`])--[a-z]")
	namesWho      = regexp.MustCompile(`(?i)\b(admin|user|person|operator)`)
)

func eachArea(t *testing.T, check func(t *testing.T, area string, texts map[phrase.ID]text)) {
	for _, area := range slices.Sorted(maps.Keys(areas())) {
		t.Run(area, func(t *testing.T) { check(t, area, areas()[area]()) })
	}
}

func TestEachReaderGetsOnlyWordsThatTheyCanActOn(t *testing.T) {
	eachArea(t, func(t *testing.T, area string, texts map[phrase.ID]text) {
		forAgents, forTerminals := !slices.Contains(terminalAreas, area), !slices.Contains(agentAreas, area)
		for id := range texts {
			found, exists := findText(id)
			if !exists || Agent.template(found) == "" {
				t.Errorf("%s has no words", id)
			}
			if words := Agent.template(found); forAgents &&
				namesCommand.MatchString(words) && !namesWho.MatchString(words) {
				t.Errorf("%s names a command or flag to an agent, and not who is to use it: %s", id, words)
			}
			if words := Terminal.template(found); forTerminals && namesTool.MatchString(words) {
				t.Errorf("%s names a tool to a terminal: %s", id, words)
			}
			for _, words := range []string{found.English, found.Chinese} {
				if namesTool.MatchString(words) || namesArgument.MatchString(words) || namesCommand.MatchString(words) {
					t.Errorf("%s names a tool, an argument, a command or a flag in the Studio: %s", id, words)
				}
			}
		}
	})
}

func TestTheStudioHasEveryMessageInBothLanguages(t *testing.T) {
	prose := regexp.MustCompile(`[a-z]{2,} [a-z]{2,}`)
	isHan := func(r rune) bool { return unicode.Is(unicode.Han, r) }
	eachArea(t, func(t *testing.T, area string, texts map[phrase.ID]text) {
		if slices.Contains(agentAreas, area) || slices.Contains(terminalAreas, area) {
			return
		}
		for id := range texts {
			found, _ := findText(id)
			switch {
			case found.English == "" || found.Chinese == "":
				t.Errorf("%s lacks en or zh", id)
			case prose.MatchString(found.English) && !strings.ContainsFunc(found.Chinese, isHan):
				t.Errorf("%s: zh is not Chinese", id)
			case !slices.Equal(placeholders(found.English), placeholders(found.Chinese)):
				t.Errorf("%s: en and zh take different arguments", id)
			}
		}
	})
}

// placeholders lists, once each, the arguments that words take.
func placeholders(words string) []int {
	var numbers []int
	for _, match := range placeholder.FindAllStringSubmatch(words, -1) {
		number, _ := strconv.Atoi(match[1])
		numbers = append(numbers, number)
	}
	return slices.Compact(slices.Sorted(slices.Values(numbers)))
}

// A use is a place where the source names a message. args is negative unless the id is passed with its arguments.
type use struct {
	place token.Position
	args  int
}

func usesInSource(t *testing.T) map[phrase.ID][]use {
	uses, positions := map[phrase.ID][]use{}, token.NewFileSet()
	form := regexp.MustCompile(`^"([a-z]+)/[a-z0-9_]+"$`)
	note := func(expr ast.Node, args int) {
		literal, isLiteral := expr.(*ast.BasicLit)
		if !isLiteral {
			return
		}
		if match := form.FindStringSubmatch(literal.Value); match != nil && areas()[match[1]] != nil {
			id := phrase.ID(strings.Trim(literal.Value, `"`))
			uses[id] = append(uses[id], use{positions.Position(literal.Pos()), args})
		}
	}
	err := filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "node_modules" || entry.Name() == ".git") {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(positions, path, nil, 0)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			note(node, -1)
			if call, isCall := node.(*ast.CallExpr); isCall && !call.Ellipsis.IsValid() {
				for i, arg := range call.Args {
					note(arg, len(call.Args)-i-1)
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return uses
}

// argumentsOf is how many arguments a message and its remedy need, whoever reads them.
func argumentsOf(id phrase.ID) int {
	var all []string
	for _, id := range []phrase.ID{id, id.Remedy()} {
		found, _ := findText(id)
		all = append(all, found.English, found.Chinese, found.Agent, found.Terminal)
	}
	return slices.Max(append(placeholders(strings.Join(all, " ")), 0))
}

func TestTheSourceAndTheTextsAgree(t *testing.T) {
	uses, referredTo := usesInSource(t), map[phrase.ID]bool{}
	for _, texts := range areas() {
		for _, found := range texts() {
			referredTo[found.See] = true
		}
	}
	eachArea(t, func(t *testing.T, area string, texts map[phrase.ID]text) {
		for id, places := range uses {
			if !strings.HasPrefix(string(id), area+"/") {
				continue
			}
			for _, use := range places {
				if _, exists := texts[id]; !exists {
					t.Errorf("%s: %s has no text", use.place, id)
				} else if use.args >= 0 && use.args < argumentsOf(id) {
					t.Errorf("%s: %s takes %d arguments, and is given %d", use.place, id, argumentsOf(id), use.args)
				}
			}
		}
		for id := range texts {
			if uses[id] == nil && !referredTo[id] && !strings.HasSuffix(string(id), ".remedy") {
				t.Errorf("nothing uses %s", id)
			}
		}
	})
}
