package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/store"
)

var codeNoWorkspace = engine.NotFound.Code("WORKSPACE_NOT_FOUND")

// A Client reaches a workspace's owner, starting one if need be, and keeps it alive until Close.
type Client struct {
	root      string
	transport *http.Transport
	conns     connections

	mu sync.Mutex
	// lease ends when its owner stops; release gives it up.
	lease   context.Context
	release context.CancelFunc
	// silentAt is when the owner was last given up for silent.
	silentAt time.Time
}

// NewClient returns a client of the workspace at root. It connects on first use, and again after the owner changes.
func NewClient(root string) *Client {
	c := &Client{root: root}
	c.transport = newTransport(func(ctx context.Context) (net.Conn, error) { return c.conns.dial(ctx, root) })
	return c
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
	res, err := c.transport.RoundTrip(req)
	if errors.Is(err, fs.ErrNotExist) && !workspace.Exists(c.root) { // the socket went with its folder
		return nil, message.Candid(store.ErrMoved)
	}
	return res, err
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
	// The calls that were cut, or that waited behind the last try, are not each made to wait again.
	if time.Since(c.silentAt) < beatInterval {
		return unresponsive()
	}
	if err := workspace.CheckState(c.root); err != nil {
		return err
	}
	if !workspace.Exists(c.root) && c.lease != nil {
		return store.ErrMoved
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
	waiting, stopWaiting := context.WithTimeout(ctx, OwnerSilence)
	defer stopWaiting()
	defer context.AfterFunc(waiting, release)()

	req, err := http.NewRequestWithContext(lease, http.MethodGet, ownerURL+leasePath, nil)
	if err != nil {
		return false, err
	}
	req.Header.Set(buildHeader, buildID())
	res, err := c.transport.RoundTrip(req) //nolint:bodyclose // closed below, when the lease ends
	if err != nil && waiting.Err() != nil && ctx.Err() == nil {
		c.silentAt = time.Now()
		return false, unresponsive()
	}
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
		if fallsSilent(res.Body) {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.silentAt = time.Now()
			release()
			c.conns.cut()
		}
	}()
	return true, nil
}
