// Package extract turns document files into text, with the places of its headings, pages and tables.
package extract

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/otflash/flash/index/extract/plain"
	"github.com/otflash/flash/store/phrase"
)

// maxTitleRunes is the longest line that is taken for a heading without being marked as one.
const maxTitleRunes = 250

// Extensions are those of the files that a Reader takes.
var Extensions = []string{".md", ".markdown", ".txt", ".html", ".htm", ".pdf", ".docx", ".pptx", ".odt"}

// editions counts, for each format, the changes to what is extracted from it. Raise a format's number with such a
// change, and the documents that were imported before are read again.
var editions = map[string]int{".html": 1, ".htm": 1, ".pdf": 1, ".docx": 1}

// Edition is that of the extractor which reads the file at path.
func Edition(path string) int { return editions[extensionOf(path)] }

// IsDocument reports whether the path has one of the Extensions, in any letter case.
func IsDocument(path string) bool { return slices.Contains(Extensions, extensionOf(path)) }

func extensionOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

// A Document is a file's text. Every offset counts bytes of Text.
type Document struct {
	Text     string
	Headings []Heading
	// Pages holds where each page starts, if the format has pages.
	Pages  []int
	Tables []Table
	// Gaps says, in sentences, what the file holds that Text lacks.
	Gaps []phrase.Phrase
	// UnreadPages are the pages, from 1, that Text lacks all or some of.
	UnreadPages []int
}

// A Heading starts a section. Level 1 is the outermost. One without Text only ends the section before.
type Heading struct {
	Level int
	Text  string
	Start int
}

// A Table is a grid of cells whose first row names its columns.
type Table struct {
	Start int        `json:"start"`
	End   int        `json:"end"`
	Rows  [][]string `json:"rows"`
	// Irregular is set when merged or nested cells leave it open which column a value is in.
	Irregular bool `json:"irregular,omitzero"`
	// FromLayout is set when the file marks no cells, and they were found from where its words stand.
	FromLayout bool `json:"fromLayout,omitzero"`
}

// An Error says why a file cannot be read. Reason continues a sentence that starts with the file's name.
type Error struct{ Reason, Remedy phrase.Phrase }

func (e *Error) Error() string { return e.Reason.String() }

func refuse(reason phrase.ID, args ...any) *Error {
	return &Error{Reason: phrase.Of(reason, args...), Remedy: phrase.Of(reason.Remedy())}
}

func broken(format string, cause error) error {
	return refuse("extract/broken", format, cause)
}

// read does a worker's job. It needs the engine only for a PDF.
func read(name string, data []byte, charset string, pdf *pdfEngine) (doc Document, err error) {
	switch extensionOf(name) {
	case ".pdf":
		doc, err = pdf.read(data)
	case ".docx":
		doc, err = readDOCX(data)
	case ".pptx":
		doc, err = readPPTX(data)
	case ".odt":
		doc, err = readODT(data)
	case ".html", ".htm":
		doc, err = readHTML(data, charset)
	case ".txt":
		doc.Text, err = decode(data, charset)
		doc.Headings = titleLine(withLineFeeds(doc.Text))
	default:
		doc.Text, err = decode(data, charset)
		if err == nil {
			doc = readMarkdown(doc.Text)
		}
	}
	switch {
	case err != nil:
		return Document{}, err
	case len(doc.Text) > MaxTextBytes:
		return Document{}, ErrTooLarge
	case isBlank(doc.Text):
		return Document{}, refuse("extract/no_text")
	}
	return doc, nil
}

func decode(data []byte, charset string) (string, error) {
	if len(data) > MaxTextBytes {
		return "", ErrTooLarge
	}
	var err error
	declared := encoding.Nop
	if charset != "" {
		declared, err = htmlindex.Get(charset)
		if err != nil {
			return "", refuse("extract/unknown_encoding", charset)
		}
	}
	text, _, err := transform.Bytes(textunicode.BOMOverride(declared.NewDecoder()), data)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return "", refuse("extract/not_utf8")
	}
	return string(text), nil
}

// titleLine takes a short first line for the title when a blank line sets it apart from more text.
func titleLine(text string) []Heading {
	first, rest, _ := strings.Cut(strings.TrimLeftFunc(text, unicode.IsSpace), "\n")
	second, rest, _ := strings.Cut(rest, "\n")
	if !isBlank(second) || isBlank(rest) || utf8.RuneCountInString(first) > maxTitleRunes {
		return nil
	}
	return []Heading{{Level: 1, Text: plain.OneLine(first)}}
}

// withLineFeeds turns a lone carriage return into a line feed, and so moves no offset.
var withLineFeeds = strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
