package search

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/message"
)

// A Message is a command with its data.
type Message struct {
	Type  string         `json:"type" required:"true"`
	Datas jsontext.Value `json:"datas"`
}

// Datas holds the fields of all commands.
type Datas struct {
	Search      string           `json:"search"`
	Ambiguities []keyword.Choice `json:"ambiguities"`
	MaxRows     int              `json:"maxRows"`
	// IsNl is accepted and has no effect: a search is always keywords.
	IsNl     bool   `json:"isNl"`
	Language string `json:"language"`
	Word     string `json:"word"`
	NewName  string `json:"newName"`
	keyword.Formula
}

// A command is a type of Message. fields names those of Datas that it takes, with spaces between them.
type command struct {
	name, fields string
	run          func(*step, context.Context) (any, error)
	help         string
}

var commands = []command{
	{"search", "search ambiguities maxRows isNl", (*step).runSearch,
		"Runs keywords: a parse frame, then result, ambiguity or error."},
	{"associateSearch", "search isNl", (*step).associate,
		"Completes the last word with columns, keywords and values."},
	{"guide", "search isNl", (*step).guide,
		"Says how a search would be read, without running it, and gives examples that run."},
	{"assist", "", (*step).assist,
		"Lists the searched tables' columns, the formulas and this language's keywords."},
	{"exportContext", "", (*step).export,
		"Returns the language, formulas, choices, and the last search with its typed query."},
	{"reInit", "language", (*step).reinitialize,
		"Forgets the last search and the choices, and may change the language. Formulas stay."},
	{"putFormula", "name expression", (*step).putFormula,
		"Defines a formula, which searches then use by name."},
	{"modifyFormula", "name expression newName", (*step).modifyFormula,
		"Changes a formula's expression or name."},
	{"deleteFormula", "name", (*step).deleteFormula,
		"Removes a formula that no other uses."},
	{"fnamecheck", "name", (*step).checkFormulaName,
		"Says whether a name is free for a formula."},
	{"disambiguite", "ambiguities", (*step).disambiguate,
		"Remembers choices, each {word, id}, and runs the last search again."},
	{"reDisambiguite", "word", (*step).askAgain,
		"Forgets a word's choice, or all, and runs the last search again, so that it asks anew."},
	{"clearDisambiguite", "word", (*step).forget,
		"Forgets a word's choice, or all."},
}

// Accepted says that a request is queued. Its frames carry RequestID.
type Accepted struct {
	Accepted  bool `json:"accepted"`
	RequestID int  `json:"requestId"`
}

// Request queues a message in a session.
func (s *Service) Request(caller engine.Caller, id string, sent Message) (Accepted, error) {
	open, err := s.session(caller, id)
	if err != nil {
		return Accepted{}, err
	}
	if _, _, err := s.openSource(caller, open.token); err != nil {
		return Accepted{}, err
	}
	c, datas, err := sent.decode()
	if err != nil {
		return Accepted{}, err
	}
	requestID, err := s.enqueue(caller, open, c, datas, len(sent.Datas))
	return Accepted{Accepted: true, RequestID: requestID}, err
}

// decode finds a message's command, and reads the fields that this command takes.
func (m Message) decode() (command, Datas, error) {
	if utf8.RuneCount(m.Datas)+len(m.Type) > MaxMessageChars {
		return command{}, Datas{}, message.Error(engine.CodeInvalidArgument, "search/message_too_long", MaxMessageChars)
	}
	names := engine.Map(commands, func(c command) string { return c.name })
	at := slices.Index(names, m.Type)
	if at < 0 {
		suggestion := message.Suggest(m.Type, names)
		return command{}, Datas{}, message.Error(engine.CodeInvalidArgument, "search/no_command", m.Type, suggestion)
	}
	c := commands[at]
	datas, err := c.decodeDatas(m.Datas)
	if err != nil {
		return c, datas, message.Error(engine.CodeInvalidArgument, "search/bad_datas", c.name, c.fields, err)
	}
	return c, datas, nil
}

func (c command) decodeDatas(raw jsontext.Value) (datas Datas, err error) {
	if len(raw) == 0 {
		return datas, nil
	}
	var given map[string]jsontext.Value
	if err := json.Unmarshal(raw, &given); err != nil {
		return datas, message.Error(engine.CodeInvalidArgument, "search/datas_are_no_object")
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(strings.Fields(c.fields), name) {
			return datas, message.Error(engine.CodeInvalidArgument, "search/unknown_datas_field", name)
		}
	}
	err = json.Unmarshal(raw, &datas, json.RejectUnknownMembers(true))
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		return datas, message.Error(engine.CodeInvalidArgument, "search/misshapen_datas_field", mismatch.JSONPointer)
	}
	return datas, err
}
