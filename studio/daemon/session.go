package daemon

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"sync"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace"
)

// A Session sends the MCP requests of one local client, under one Grant. While there is no
// workspace it answers them in this process, and it moves over once there is one.
type Session struct {
	root      string
	local     access.LocalClient
	authoring bool

	mu     sync.Mutex
	client *Client
	caller string
	// closeAbsent is set while the session runs without a workspace.
	closeAbsent func() error
}

// OpenSession connects a local client to the workspace at root.
func OpenSession(ctx context.Context, root string, local access.LocalClient, authoring bool) (*Session, error) {
	s := &Session{root: root, local: local, authoring: authoring}
	client := NewClient(root)
	if !workspace.Exists(root) {
		if err := workspace.CheckState(root); err != nil {
			return nil, err
		}
		host, err := openAbsent(root)
		if err != nil {
			return nil, err
		}
		client, s.closeAbsent = inProcessClient(host)
	}
	if err := s.use(ctx, client); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Session) use(ctx context.Context, client *Client) error {
	caller, err := localCaller.Call(ctx, client, s.local, engine.Silent)
	if err != nil {
		client.Close()
		return err
	}
	caller.Authoring = s.authoring
	header, err := json.Marshal(caller)
	s.client, s.caller = client, string(header)
	return err
}

// RoundTrip is an mcp.Sender.
func (s *Session) RoundTrip(req *http.Request) (*http.Response, error) {
	client, caller, err := s.current(req.Context())
	if err != nil {
		return nil, message.Candid(err)
	}
	req = req.Clone(req.Context())
	req.Header.Set(callerHeader, caller)
	return client.RoundTrip(req)
}

func (s *Session) current(ctx context.Context) (*Client, string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closeAbsent != nil && workspace.Exists(s.root) {
		if err := s.use(ctx, NewClient(s.root)); err != nil {
			return nil, "", err
		}
		go func(closeAbsent func() error) { _ = closeAbsent() }(s.closeAbsent) // it holds nothing that could be lost
		s.closeAbsent = nil
	}
	return s.client, s.caller, nil
}

// Close ends the session.
func (s *Session) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client != nil {
		s.client.Close()
	}
	if s.closeAbsent != nil {
		_ = s.closeAbsent() // it holds nothing that could be lost
	}
}

// inProcessClient serves a workspace's socket routes over pipes.
func inProcessClient(host *Host) (client *Client, closeWorkspace func() error) {
	pipes := &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
	server := listen(pipes, host.socketRoutes())
	return &Client{transport: newTransport(pipes.dial), lease: context.Background()}, func() error {
		if err := server.drain(); err != nil {
			return err
		}
		return host.Close()
	}
}

type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
}

func (l *pipeListener) dial(context.Context) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case l.conns <- far:
		return near, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// Close is called once: net/http sees to that.
func (l *pipeListener) Close() error {
	close(l.closed)
	return nil
}

func (l *pipeListener) Addr() net.Addr { return &net.UnixAddr{Name: "pipe", Net: "unix"} }
