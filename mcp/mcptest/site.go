package mcptest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// A Site is somewhere that answers HTTP.
type Site struct {
	T testing.TB
	// URL has no path.
	URL       string
	Transport http.RoundTripper
}

// InProcess returns a Site that hands each request to handler, with no socket between them.
func InProcess(t testing.TB, handler http.Handler) Site {
	return Site{T: t, URL: "http://localhost", Transport: roundTrip(func(req *http.Request) (*http.Response, error) {
		received := httptest.NewRequestWithContext(req.Context(), req.Method, req.URL.RequestURI(), req.Body)
		received.Header, received.RemoteAddr, received.Host = req.Header, "127.0.0.1:1", req.URL.Host
		if req.Host != "" {
			received.Host = req.Host
		}
		recorder := httptest.NewRecorder()
		handler.ServeHTTP(recorder, received)
		res := recorder.Result()
		res.Request = req
		return res, nil
	})}
}

type roundTrip func(*http.Request) (*http.Response, error)

func (send roundTrip) RoundTrip(req *http.Request) (*http.Response, error) { return send(req) }

// Agent connects the official client to an endpoint's path, with a Bearer token.
func (s Site) Agent(protocol, path, token string) *Agent {
	s.T.Helper()
	client := &http.Client{Transport: roundTrip(func(req *http.Request) (*http.Response, error) {
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+token)
		return s.Transport.RoundTrip(req)
	})}
	return Connect(s.T, &sdk.StreamableClientTransport{Endpoint: s.URL + path, HTTPClient: client}, protocol)
}

// A Response is an HTTP response, read to its end.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Do sends one raw request with MCP's content headers, and then the given names and values.
func (s Site) Do(method, path, body string, headers ...string) Response {
	s.T.Helper()
	req, err := http.NewRequestWithContext(s.T.Context(), method, s.URL+path, strings.NewReader(body))
	expect.OK(s.T, err)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	for ; len(headers) > 0; headers = headers[2:] {
		req.Header.Set(headers[0], headers[1])
	}
	req.Host = req.Header.Get("Host")
	res, err := s.Transport.RoundTrip(req)
	expect.OK(s.T, err)
	defer res.Body.Close()
	content, err := io.ReadAll(res.Body)
	expect.OK(s.T, err)
	return Response{Status: res.StatusCode, Header: res.Header, Body: string(content)}
}

// CallMessage returns a tools/call of the legacy era, which needs no handshake. Its id does not fit a float64.
func CallMessage(tool, arguments string) string {
	return `{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call",` +
		`"params":{"name":"` + tool + `","arguments":` + arguments + `}}`
}
