package mcp

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/mcp/tools"
)

// The SDK builds a session for each stateless request and encodes its result several times, which
// costs more than a cached answer does. So a tool call with nothing unusual about it is answered
// here, and every other message, with all that can be wrong with it, is left to the SDK.

const modernVersion = "2026-07-28"

var legacyVersions = []string{"", "2025-11-25", "2025-06-18", "2025-03-26"}

// plainCall returns the tool that a well-formed call asks for and that its caller is offered, or nil.
func (s *servers) plainCall(header http.Header, m rpcMessage, c *call) *tools.Tool {
	accept, version, meta := header.Get("Accept"), header.Get("Mcp-Protocol-Version"), m.Params.Meta
	_, notInteger := strconv.ParseInt(string(m.ID), 10, 64)
	if m.JSONRPC != "2.0" || m.Method != "tools/call" || notInteger != nil && m.ID.Kind() != '"' || header.Get("Last-Event-Id") != "" ||
		header.Get("Content-Type") != "application/json" || !strings.Contains(accept, "application/json") || !strings.Contains(accept, "text/event-stream") {
		return nil
	}
	legacy := slices.Contains(legacyVersions, version) && meta.ProtocolVersion == ""
	modern := version == modernVersion && meta.ProtocolVersion == version && header.Get("Mcp-Method") == m.Method && header.Get("Mcp-Name") == m.Params.Name &&
		meta.Capabilities.Kind() == '{' && (meta.Client == nil || meta.Client.Kind() == '{')
	if t := s.offered.Find(m.Params.Name); (legacy || modern) && t != nil && t.IsOffered(c.Caller) && t.HasAction(c.Arguments) {
		return t
	}
	return nil
}

func (s *servers) answerDirectly(w http.ResponseWriter, m rpcMessage, t *tools.Tool, c *call) {
	data, isError := s.offered.Run(c.request, t, c.Call)
	body := append(make([]byte, 0, len(data)*5/2+256), `{"jsonrpc":"2.0","id":`...)
	body = append(append(body, m.ID...), `,"result":{"content":[{"type":"text","text":`...)
	body, _ = jsontext.AppendQuote(body, data) // data is valid UTF-8
	body = append(append(body, `}],"structuredContent":`...), data...)
	if isError {
		body = append(body, `,"isError":true`...)
	}
	if m.Params.Meta.ProtocolVersion != "" {
		info, _ := json.Marshal(s.implementation()) // plain data always marshals
		body = append(append(append(body, `,"resultType":"complete","_meta":{"io.modelcontextprotocol/serverInfo":`...), info...), '}')
	}
	body = append(body, "}}"...)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-cache, no-transform")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body) // a client that has gone needs no answer
}
