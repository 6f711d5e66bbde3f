// Package message puts errors, warnings and notices into words, for each audience and language.
//
// The engine says what happened as a phrase: a message id with arguments. The words are data, in texts/.
// Each door has a Reader: an agent reads of tools, a terminal of commands and flags, and a person in the
// Studio of what is on their screen, in English or Chinese.
package message

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store/phrase"
)

// A Reader is an audience with its language.
type Reader struct {
	// own picks the reader's own words from a text, which may have none.
	own func(text) string
	// inStudio marks a reader who cannot follow advice that was written for another.
	inStudio bool
	// isChinese marks a language that is written without spaces.
	isChinese bool
	json      json.Options
}

// The readers. Programs that use the REST API read what an Agent does.
var (
	Agent         = withJSON(&Reader{own: func(t text) string { return t.Agent }})
	Terminal      = withJSON(&Reader{own: func(t text) string { return t.Terminal }})
	StudioEnglish = withJSON(&Reader{own: func(t text) string { return t.English }, inStudio: true})
	StudioChinese = withJSON(&Reader{own: func(t text) string { return t.Chinese }, inStudio: true, isChinese: true})
)

func withJSON(r *Reader) *Reader {
	r.json = json.WithMarshalers(json.JoinMarshalers(
		json.MarshalToFunc(r.encodePhrase),
		json.MarshalToFunc(r.encodeError),
		json.MarshalToFunc(r.encodeWarning),
		json.MarshalToFunc(encodeTableResult),
	))
	return r
}

// Say puts a phrase into words.
func (r *Reader) Say(p phrase.Phrase) string {
	words, isKnown := r.say(p)
	if !isKnown {
		return p.String()
	}
	return words
}

var placeholder = regexp.MustCompile(`\{(\d+)(?::(\.\d+[qs]|q))?\}`)

// say fails on a phrase that another build stored, if this one lacks its text or would need other arguments.
func (r *Reader) say(p phrase.Phrase) (words string, isKnown bool) {
	if p.ID == "" {
		return p.Text, true
	}
	found, isKnown := findText(p.ID)
	template := r.template(found)
	args := make([]string, len(p.Args))
	for i, arg := range p.Args {
		said, argIsKnown := r.say(arg)
		args[i], isKnown = said, isKnown && argIsKnown
		if r.isChinese && arg.ID != "" && !arg.IsList {
			template = closeUp(template, i+1, said)
		}
	}
	if p.IsList {
		return strings.Join(args, template), isKnown
	}
	words = placeholder.ReplaceAllStringFunc(template, func(match string) string {
		parts := placeholder.FindStringSubmatch(match)
		number, _ := strconv.Atoi(parts[1]) // the pattern allows only digits
		if number < 1 || number > len(args) {
			isKnown = false
			return match
		}
		return fmt.Sprintf("%"+cmp.Or(parts[2], "s"), args[number-1])
	})
	return words, isKnown
}

// closeUp removes the spaces around the place of an argument that is a Chinese message.
// A Chinese text has them for the names and keywords that may stand there too.
func closeUp(template string, number int, said string) string {
	place := "{" + strconv.Itoa(number) + "}"
	if first, _ := utf8.DecodeRuneInString(said); unicode.Is(unicode.Han, first) {
		template = strings.ReplaceAll(template, " "+place, place)
	}
	if last, _ := utf8.DecodeLastRuneInString(said); unicode.Is(unicode.Han, last) {
		template = strings.ReplaceAll(template, place+" ", place)
	}
	return template
}

// template picks the reader's words. A message that only one door gives has words for that reader alone.
func (r *Reader) template(found text) string {
	return cmp.Or(r.own(found), found.English, found.Agent, found.Terminal)
}

// reword says a phrase, or keeps the words that were stored with it if it cannot.
func (r *Reader) reword(p phrase.Phrase, stored string) string {
	words, isKnown := r.say(p)
	if p.IsZero() || !isKnown {
		return stored
	}
	return words
}

// Error returns a copy of a failure in the reader's words.
func (r *Reader) Error(failure *engine.Error) *engine.Error {
	worded := *failure
	if r.inStudio {
		worded.Remediation = ""
	}
	worded.Message = r.reword(failure.Phrase, failure.Error())
	worded.Remediation = r.reword(failure.Remedy, worded.Remediation)
	return &worded
}

// Warning returns a warning in the reader's words.
func (r *Reader) Warning(warning engine.Warning) string {
	return r.reword(warning.Phrase, warning.Message)
}

// JSON is the option that words every error, warning and phrase in a value as it is encoded.
// A door encodes all that it sends with it, so that no phrase leaves Flash.
func (r *Reader) JSON() json.Options { return r.json }

// These types have the fields of the engine's, but none of the marshalers above.
type (
	wordedError   engine.Error
	wordedWarning engine.Warning
	signedResult  engine.TableResult
)

func (r *Reader) encodePhrase(out *jsontext.Encoder, p phrase.Phrase) error {
	return out.WriteToken(jsontext.String(r.Say(p)))
}

func (r *Reader) encodeError(out *jsontext.Encoder, failure *engine.Error) error {
	return json.MarshalEncode(out, (*wordedError)(r.Final(failure)))
}

// Final is Error for a failure that is sent on as it is: the copy has no phrases.
func (r *Reader) Final(failure *engine.Error) *engine.Error {
	worded := r.Error(failure)
	worded.Phrase, worded.Remedy = phrase.Phrase{}, phrase.Phrase{}
	return worded
}

func (r *Reader) encodeWarning(out *jsontext.Encoder, warning engine.Warning) error {
	return json.MarshalEncode(out, wordedWarning{Code: warning.Code, Message: r.Warning(warning)})
}

// encodeTableResult keeps the words of a result's warnings for every reader, since its signature covers them.
func encodeTableResult(out *jsontext.Encoder, result *engine.TableResult) error {
	if len(result.Warnings) == 0 {
		return errors.ErrUnsupported // which leaves it to the usual encoding
	}
	return json.MarshalEncode(out, signedResult(result.AsSigned()))
}
