package message

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"github.com/otflash/flash/store/phrase"
)

//go:embed texts/*.toml
var files embed.FS

// A text is one message in the words of each reader. {1} stands for the first argument;
// {1:q} quotes it, and {1:.80q} or {1:.80s} cuts it to 80 characters first.
type text struct {
	// English and Chinese are for a person in the Studio. They name no tool, command or flag.
	English string `toml:"en"`
	Chinese string `toml:"zh"`
	// Agent and Terminal take the place of English where those readers can do something else.
	Agent    string `toml:"agent"`
	Terminal string `toml:"terminal"`
	// See is the id of another text, which stands for this one.
	See phrase.ID `toml:"see"`
	// Remedy says what to do about an error. It has the error's arguments.
	Remedy *text `toml:"remedy"`
}

// areas holds, for each file of texts/, its texts by id. A file is read when it is first needed.
var areas = sync.OnceValue(func() map[string]func() map[phrase.ID]text {
	names, _ := fs.Glob(files, "texts/*.toml") // the pattern is valid
	all := map[string]func() map[phrase.ID]text{}
	for _, name := range names {
		area := strings.TrimSuffix(path.Base(name), ".toml")
		all[area] = sync.OnceValue(func() map[phrase.ID]text { return readArea(area) })
	}
	return all
})

func readArea(area string) map[phrase.ID]text {
	var byName map[string]text
	meta, err := toml.DecodeFS(files, "texts/"+area+".toml", &byName)
	if err != nil || len(meta.Undecoded()) > 0 {
		// The files are embedded, and a test reads each.
		panic(fmt.Sprintf("texts/%s.toml: %v, unknown keys: %v", area, err, meta.Undecoded()))
	}
	byID := map[phrase.ID]text{}
	for name, entry := range byName {
		id := phrase.ID(area + "/" + name)
		byID[id] = entry
		if entry.Remedy != nil {
			byID[id.Remedy()] = *entry.Remedy
		}
	}
	return byID
}

func findText(id phrase.ID) (text, bool) {
	area := id.Area()
	texts, isArea := areas()[area]
	if !isArea {
		return text{}, false
	}
	found, exists := texts()[id]
	if found.See != "" {
		return findText(found.See)
	}
	return found, exists
}
