// Package mcptest holds the clients that tests speak to Flash with, in process or over a real transport.
package mcptest

import (
	"context"
	"encoding/json"
	"reflect"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// The protocol versions of the two eras.
const (
	Modern = "2026-07-28"
	Legacy = "2025-11-25"
)

// Args are a tool's arguments.
type Args = map[string]any

// An Agent is the official MCP client, connected to flash.
type Agent struct {
	*sdk.ClientSession
	T testing.TB
}

// Connect connects the official client over any transport, until the test ends.
func Connect(t testing.TB, transport sdk.Transport, protocol string) *Agent {
	t.Helper()
	client := sdk.NewClient(&sdk.Implementation{Name: "mcptest", Version: "1"}, nil)
	session, err := client.Connect(context.Background(), transport,
		&sdk.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return &Agent{ClientSession: session, T: t}
}

// Try calls a tool and returns its JSON, having checked that both channels carry the same.
func (a *Agent) Try(tool string, args Args) (text string, isError bool) {
	a.T.Helper()
	result, err := a.CallTool(a.T.Context(), &sdk.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		a.T.Fatalf("%s %v: %v", tool, args, err)
	}
	text = result.Content[0].(*sdk.TextContent).Text
	structured, _ := json.Marshal(result.StructuredContent) // it was just unmarshalled
	agree := reflect.DeepEqual(expect.Decode[any](a.T, text), expect.Decode[any](a.T, string(structured)))
	if len(result.Content) != 1 || !agree {
		a.T.Fatalf("%s: the text %s differs from structuredContent %s", tool, text, structured)
	}
	expect.Worded(a.T, text)
	return text, result.IsError
}

// Call calls a tool that must succeed, and decodes its result.
func Call[T any](a *Agent, tool string, args Args) T {
	a.T.Helper()
	text, isError := a.Try(tool, args)
	if isError {
		a.T.Fatalf("%s %v: %s", tool, args, text)
	}
	return expect.Decode[T](a.T, text)
}

// Refused calls a tool that must fail with the code, and returns its error.
func (a *Agent) Refused(code engine.Code, tool string, args Args) *engine.Error {
	a.T.Helper()
	text, isError := a.Try(tool, args)
	refusal := expect.Decode[*engine.Error](a.T, text)
	if !isError || refusal.Code != code || refusal.Remediation == "" {
		a.T.Fatalf("%s %v: want %s with a remedy, got %s", tool, args, code, text)
	}
	return refusal
}

// SQL returns the arguments of dfc_table for a query.
func SQL(sql string) Args { return Args{"action": "query", "sql": sql} }

// Query runs SQL that must succeed.
func (a *Agent) Query(sql string) engine.TableResult {
	a.T.Helper()
	return Call[engine.TableResult](a, "dfc_table", SQL(sql))
}

// ToolNames lists the tools that the agent is offered.
func (a *Agent) ToolNames() []string {
	a.T.Helper()
	list, err := a.ListTools(a.T.Context(), nil)
	if err != nil {
		a.T.Fatal(err)
	}
	return engine.Map(list.Tools, func(tool *sdk.Tool) string { return tool.Name })
}
