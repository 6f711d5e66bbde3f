package daemon

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace"
)

var codeNoWorkspace = engine.NotFound.Code("WORKSPACE_NOT_FOUND")

// A Client reaches a workspace's owner, starting one if need be, and keeps it alive until Close.
type Client struct {
	root      string
	transport *http.Transport

	mu sync.Mutex
	// lease ends when its owner stops; release gives it up.
	lease   context.Context
	release context.CancelFunc
}

// NewClient returns a client of the workspace at root. It connects on first use, and again after the owner changes.
func NewClient(root string) *Client {
	return &Client{
		root:      root,
		transport: newTransport(func(ctx context.Context) (net.Conn, error) { return dialSocket(ctx, root) }),
	}
}

func newTransport(dial func(context.Context) (net.Conn, error)) *http.Transport {
	return &http.Transport{
		DialContext:         func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) },
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     time.Minute,
		DisableCompression:  true,
	}
}

// RoundTrip sends a request to the owner. It returns an *engine.Error only if the request was not sent.
func (c *Client) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := c.connect(req.Context()); err != nil {
		return nil, message.Candid(err)
	}
	return c.transport.RoundTrip(req)
}

// Close lets a detached owner stop.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.release != nil {
		c.release()
	}
	c.transport.CloseIdleConnections()
}

func (c *Client) connect(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lease != nil && c.lease.Err() == nil {
		return nil
	}
	if !workspace.Exists(c.root) {
		return message.Error(codeNoWorkspace, "daemon/no_workspace", c.root)
	}
	if err := workspace.Create(c.root); err != nil {
		return err
	}
	c.transport.CloseIdleConnections()
	for deadline := time.Now().Add(ownerWait); time.Now().Before(deadline) && ctx.Err() == nil; {
		if leased, err := c.takeLease(ctx); leased || err != nil {
			return err
		}
		coming, err := anotherWillAnswer(ctx, c.root)
		if err == nil && !coming {
			err = spawnOwner(c.root)
		} else {
			time.Sleep(pollInterval)
		}
		if err != nil {
			return err
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return unresponsive()
}

func (c *Client) takeLease(ctx context.Context) (leased bool, err error) {
	lease, release := context.WithCancel(context.Background())
	defer func() {
		if !leased {
			release()
		}
	}()
	// The caller's patience bounds the wait for the lease, but not the lease.
	waiting, stopWaiting := context.WithTimeout(ctx, ownerWait)
	defer stopWaiting()
	defer context.AfterFunc(waiting, release)()

	req, err := http.NewRequestWithContext(lease, http.MethodGet, ownerURL+leasePath, nil)
	if err != nil {
		return false, err
	}
	req.Header.Set(buildHeader, buildID())
	res, err := c.transport.RoundTrip(req) //nolint:bodyclose // closed below, when the lease ends
	if err != nil {
		return false, nil //nolint:nilerr // nobody answers yet
	}
	if res.StatusCode != http.StatusOK {
		defer res.Body.Close()
		if refusal := new(engine.Error); json.NewDecoder(res.Body).Decode(refusal) == nil {
			return false, refusal
		}
		return false, nil
	}
	c.lease, c.release = lease, release
	go func() {
		defer release()
		defer res.Body.Close()
		_, _ = io.Copy(io.Discard, res.Body) // returns when the owner stops
	}()
	return true, nil
}
