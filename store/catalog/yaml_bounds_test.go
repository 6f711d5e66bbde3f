package catalog

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func doubling(level string) string {
	text := "a0: &a0 [x, x]\n"
	for i := 1; i < 30; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d "+level+"\n", i, i-1)
	}
	return text
}

func TestYAMLThatWouldGrowOutOfProportionIsRefusedInLittleMemory(t *testing.T) {
	const aliases, deep = "catalog/aliases_too_large", "catalog/nested_too_deep"
	for text, want := range map[string]string{
		doubling("[*a%[2]d, *a%[2]d]"):             aliases,
		doubling("{<<: [*a%[2]d, *a%[2]d], k: v}"): aliases,
		"a: &a [*a]": aliases,
		"a: &a " + strings.Repeat("x", 9000) + "\nb: [" + strings.Repeat("*a,", 900) + "]": aliases,
		strings.Repeat("[", 30_000):                                               deep,
		strings.Repeat("{a: ", 20_000):                                            deep,
		strings.Repeat("- ", 20_000) + "x":                                        deep,
		strings.Repeat("? ", 20_000) + "x":                                        deep,
		strings.Repeat("k", 30_000) + ": [" + strings.Repeat("1,", 10_000) + "]":  deep,
		strings.Repeat("k", 30_000) + ":\n" + strings.Repeat("- 1\n", 10_000):     deep,
		"? " + strings.Repeat("k", 30_000) + "\n:\n" + strings.Repeat("- 1\n", 9): deep,
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, issues := AsText("", []byte(text))
		runtime.ReadMemStats(&after)
		if len(issues) != 1 || string(issues[0].Message.ID) != want || after.TotalAlloc-before.TotalAlloc > 64<<20 {
			t.Errorf("%.30q: got %v after %d bytes", text, issues, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestLongYAMLWithOrdinaryAliasesIsRead(t *testing.T) {
	text := "version: 1\nsources:\n- {id: s, reader: &csv {kind: csv, files: [data/a.csv]}}\n"
	for i := range 300 {
		text += fmt.Sprintf("- id: s%d\n  reader: *csv\n", i) +
			"  columns:\n    a: {synonyms: [b, c]}\n    \"d e\":\n      unit: x\n"
	}
	read, issues := AsText("", []byte(text))
	empty := []byte("version: 1")
	texts := map[string][]byte{"pipelines": read, "processors": empty, "metrics": empty, "dashboards": empty}
	snapshot, err := parse(texts)
	if issues != nil || err != nil || snapshot.Source("s299").Reader.Kind != "csv" {
		t.Fatalf("got %v, %v", issues, err)
	}
}
