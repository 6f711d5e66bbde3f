package sql

import (
	"strings"
	"unicode/utf8"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/phrase"
)

// The ways in which a query is refused.
var (
	CodeSyntax             = engine.Invalid.Code("SQL_SYNTAX_ERROR")
	CodeWildcard           = engine.Invalid.Code("SQL_WILDCARD_NOT_ALLOWED")
	CodeJoinNeedsOn        = engine.Invalid.Code("SQL_JOIN_NEEDS_ON")
	CodeMultipleStatements = engine.Invalid.Code("SQL_MULTIPLE_STATEMENTS")
	CodeNotReadOnly        = engine.Invalid.Code("SQL_NOT_READ_ONLY")
	CodeFileAccess         = engine.Invalid.Code("SQL_FILE_ACCESS_NOT_ALLOWED")
	CodeUnsupported        = engine.Invalid.Code("SQL_UNSUPPORTED")
	CodeUnknownTable       = engine.Invalid.Code("SQL_UNKNOWN_TABLE")
	CodeUnknownColumn      = engine.Invalid.Code("SQL_UNKNOWN_COLUMN")
	CodeUnknownFunction    = engine.Invalid.Code("SQL_UNKNOWN_FUNCTION")
	CodeAmbiguous          = engine.Invalid.Code("SQL_AMBIGUOUS_NAME")
	CodeType               = engine.Invalid.Code("SQL_TYPE_MISMATCH")
	CodeGrouping           = engine.Invalid.Code("SQL_INVALID_GROUPING")
	CodeTooComplex         = engine.Invalid.Code("SQL_TOO_COMPLEX")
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

func refuse(at Pos, code engine.Code, id phrase.ID, args ...any) refusal {
	return refusal{at: at, err: message.Error(code, id, args...)}
}

// catch, when deferred, turns a refusal into an error that says where in text it is.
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
			r.err = message.At(r.err, position)
		}
		*err = r.err
	default:
		panic(r)
	}
}

// A depth counts how far a recursion has gone.
type depth int

func (d *depth) enter(at Pos) {
	*d++
	if *d > MaxDepth {
		panic(refuse(at, CodeTooComplex, "sql/too_deep", MaxDepth))
	}
}

func (d *depth) leave() { *d-- }
