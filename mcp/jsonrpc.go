package mcp

import (
	"errors"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/otflash/flash/engine"
)

// MaxRequestBytes is the largest message that either transport accepts.
const MaxRequestBytes = 1 << 20

const (
	codeMalformed engine.Code = "MALFORMED_MESSAGE"
	codeForbidden engine.Code = "FORBIDDEN_ORIGIN"

	// rpcRefused is the JSON-RPC code of a request that Flash turned away before any tool saw it.
	rpcRefused = -32000
)

// A rpcMessage is the part of a JSON-RPC message that routing and authorization read.
type rpcMessage struct {
	JSONRPC string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Method  string         `json:"method"`
	Params  struct {
		Name      string         `json:"name"`
		URI       string         `json:"uri"`
		Arguments jsontext.Value `json:"arguments"`
		RequestID jsontext.Value `json:"requestId"`
		Meta      struct {
			ProtocolVersion string         `json:"io.modelcontextprotocol/protocolVersion"`
			Capabilities    jsontext.Value `json:"io.modelcontextprotocol/clientCapabilities"`
			Client          jsontext.Value `json:"io.modelcontextprotocol/clientInfo"`
		} `json:"_meta"`
	} `json:"params"`
}

// A rejection is a JSON-RPC error together with its HTTP status.
type rejection struct {
	status int
	code   int
	err    *engine.Error
}

var tooLarge = &rejection{http.StatusRequestEntityTooLarge, jsonrpc.CodeInvalidRequest,
	engine.Errorf(engine.CodeTooLarge, "The message is larger than 1 MiB.").Remedy("Send less in one call.")}

// parseMessage refuses batches and repeated keys, which two parsers could read differently.
func parseMessage(body []byte) (rpcMessage, *rejection) {
	var m rpcMessage
	err := json.Unmarshal(body, &m)
	if err == nil {
		return m, nil
	}
	reject := func(code int, format string, args ...any) *rejection {
		return &rejection{http.StatusBadRequest, code, engine.Errorf(codeMalformed, format, args...).Remedy("Send one JSON-RPC 2.0 object, with each key once.")}
	}
	// Recover the id if at all possible, or a stdio client would wait for ever.
	var lenient struct {
		ID jsontext.Value `json:"id"`
	}
	_ = json.Unmarshal(body, &lenient, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	m = rpcMessage{ID: lenient.ID}
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, jsontext.ErrDuplicateName):
		return m, reject(jsonrpc.CodeInvalidRequest, "The key %.200s is repeated.", syntax.JSONPointer)
	case isSyntax:
		return m, reject(jsonrpc.CodeParseError, "The message is not valid JSON, at byte %d.", syntax.ByteOffset)
	case jsontext.Value(body).Kind() == '[':
		return m, reject(jsonrpc.CodeInvalidRequest, "Batches are not accepted.")
	}
	return m, reject(jsonrpc.CodeInvalidRequest, "The message is not a JSON-RPC request.")
}

// rejectionOf gives an engine's refusal its HTTP status.
func rejectionOf(err error) *rejection {
	known, status := engine.Public(err), http.StatusInternalServerError
	switch known.Code {
	case engine.CodeUnauthenticated:
		status = http.StatusUnauthorized
	case engine.CodeInsufficientScope, codeForbidden:
		status = http.StatusForbidden
	}
	return &rejection{status, rpcRefused, known}
}

func (r *rejection) response(id jsontext.Value) []byte {
	type rpcError struct {
		Code    int           `json:"code"`
		Message string        `json:"message"`
		Data    *engine.Error `json:"data"`
	}
	if kind := id.Kind(); kind != '"' && kind != '0' {
		id = jsontext.Value("null")
	}
	data, _ := json.Marshal(struct { // plain data always marshals
		JSONRPC string         `json:"jsonrpc"`
		ID      jsontext.Value `json:"id"`
		Error   rpcError       `json:"error"`
	}{"2.0", id, rpcError{r.code, r.err.Message + " " + r.err.Remediation, r.err}}, jsontext.AllowInvalidUTF8(true))
	return data
}

func (r *rejection) write(w http.ResponseWriter, id jsontext.Value) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	_, _ = w.Write(r.response(id)) // a client that has gone needs no answer
}
