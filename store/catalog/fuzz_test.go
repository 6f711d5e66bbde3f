package catalog

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// The text is pipelines.yaml. The edit describes its first source anew, drops its second, and adds one.
func FuzzAnEditedFileMeansTheEdit(f *testing.F) {
	texts, err := readTexts("../../testdata/top3/en")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(texts["pipelines"], "a: b # c")
	f.Add([]byte("version: 1 # one\nsources:\n- &a {id: a, reader: {kind: csv, files: data/a.csv}}\n"+
		"# two\n- id: b\n  description: |\n    x\n  reader: &r\n    kind: csv\n    files: [data/b.csv]\n"+
		"- {id: c, reader: *r}\n"), "null")
	f.Fuzz(func(t *testing.T, raw []byte, words string) {
		text, issues := AsText("pipelines", raw)
		if len(issues) > 0 {
			return
		}
		base, _ := parse(map[string][]byte{"pipelines": text}) // the other files are missing
		before := base.Pipelines
		after := PipelinesFile{Version: Version, Sources: slices.Clone(before.Sources)}
		if len(after.Sources) < 2 || !means(text, &before, must(outline(&before))) {
			return
		}
		after.Sources[0].Description = strings.ToValidUTF8(words, "")
		after.Sources = append(slices.Delete(after.Sources, 1, 2), Source{ID: "added"})

		edited, err := rewrite(text, &before, &after)
		if err != nil {
			t.Fatal(err)
		}
		if _, issues := AsText("pipelines", edited); len(issues) > 0 {
			t.Fatalf("%s\nis refused: %v", edited, issues)
		}
		again, _ := parse(map[string][]byte{"pipelines": edited})
		if got := again.Pipelines; !reflect.DeepEqual(must(json.Marshal(got)), must(json.Marshal(after))) {
			t.Fatalf("%s\nmeans %+v, not %+v", edited, got, after)
		}
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
