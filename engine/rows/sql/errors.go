// Package sql reads Doris SQL, resolves it against a caller's view and writes it
// anew for a backend. The grammar and the function table are closed: what they do
// not know is refused, and no text of the caller's reaches an engine.
package sql

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/otflash/flash/engine"
)

// The ways in which a query is refused.
const (
	CodeSyntax             engine.Code = "SQL_SYNTAX_ERROR"
	CodeWildcard           engine.Code = "SQL_WILDCARD_NOT_ALLOWED"
	CodeJoinNeedsOn        engine.Code = "SQL_JOIN_NEEDS_ON"
	CodeMultipleStatements engine.Code = "SQL_MULTIPLE_STATEMENTS"
	CodeNotReadOnly        engine.Code = "SQL_NOT_READ_ONLY"
	CodeFileAccess         engine.Code = "SQL_FILE_ACCESS_NOT_ALLOWED"
	CodeUnsupported        engine.Code = "SQL_UNSUPPORTED"
	CodeUnknownTable       engine.Code = "SQL_UNKNOWN_TABLE"
	CodeUnknownColumn      engine.Code = "SQL_UNKNOWN_COLUMN"
	CodeUnknownFunction    engine.Code = "SQL_UNKNOWN_FUNCTION"
	CodeAmbiguous          engine.Code = "SQL_AMBIGUOUS_NAME"
	CodeType               engine.Code = "SQL_TYPE_MISMATCH"
	CodeGrouping           engine.Code = "SQL_INVALID_GROUPING"
	CodeTooComplex         engine.Code = "SQL_TOO_COMPLEX"
)

// The limits on a query.
const (
	MaxQueryBytes   = 64 << 10
	MaxDepth        = 128
	MaxTables       = 64
	MaxGroupingSets = 256
	// MaxTextBytes bounds a text that a function builds.
	MaxTextBytes    = 64 << 10
	maxEmittedBytes = 2 << 20
	maxExpressions  = 100_000
)

// A Pos is a byte offset into a query's text, plus one. Trees built in code leave it zero.
type Pos int

// A refusal unwinds the recursive descent of the parser, resolver or emitter.
// catch turns it into an error at the package's edge.
type refusal struct {
	at  Pos
	err *engine.Error
}

func refuse(at Pos, code engine.Code, remedy, format string, args ...any) refusal {
	return refusal{at: at, err: engine.Errorf(code, format, args...).Remedy("%s", remedy)}
}

func catch(text string, err *error) {
	switch r := recover().(type) {
	case nil:
	case refusal:
		if r.at > 0 && int(r.at) <= len(text)+1 {
			before := text[:r.at-1]
			position := engine.Position{
				Line:   strings.Count(before, "\n") + 1,
				Column: utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1,
			}
			r.err.Position = &position
			r.err.Message = fmt.Sprintf("Line %d, column %d: %s", position.Line, position.Column, r.err.Message)
		}
		*err = r.err
	default:
		panic(r)
	}
}

// A depth counts how far a recursion has gone.
type depth int

func (d *depth) enter(at Pos) {
	if *d++; *d > MaxDepth {
		panic(refuse(at, CodeTooComplex, "Flatten the expression, or split the query.", "The query nests more than %d levels deep.", MaxDepth))
	}
}

func (d *depth) leave() { *d-- }
