package search

import (
	"strings"

	"github.com/otflash/flash/engine/ask/keyword"
)

// Capabilities describe Search.
type Capabilities struct {
	Available bool     `json:"available"`
	Commands  []string `json:"commands"`
	// Datas gives each command's fields.
	Datas            map[string][]string `json:"commandDatas"`
	DefaultLanguage  string              `json:"defaultLanguage"`
	LanguageRegistry []keyword.Locale    `json:"languageRegistry"`
	TTLSeconds       int                 `json:"sessionTtlSeconds"`
	MaxFrames        int                 `json:"maxFrames"`
	MaxBufferBytes   int                 `json:"maxBufferBytes"`
	MaxMessageChars  int                 `json:"maxMessageChars"`
	MaxTables        int                 `json:"maxTables"`
	Manual           string              `json:"manual"`
}

// Capabilities returns the commands, languages and limits.
func (s *Service) Capabilities() (Capabilities, error) {
	locale, err := s.keywords.Locale("")
	found := Capabilities{
		Available: true, Datas: map[string][]string{}, DefaultLanguage: locale.Tag,
		LanguageRegistry: keyword.Registry, TTLSeconds: int(SessionTTL.Seconds()),
		MaxFrames: MaxFrames, MaxBufferBytes: MaxBufferBytes,
		MaxMessageChars: MaxMessageChars, MaxTables: MaxTables, Manual: queryManualURI,
	}
	for _, c := range commands {
		found.Commands = append(found.Commands, c.name)
		found.Datas[c.name] = strings.Fields(c.fields)
	}
	return found, err
}
