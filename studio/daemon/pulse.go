package daemon

import (
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"time"
)

// An owner that was stopped, as by Ctrl-Z or a debugger, keeps its socket open and says nothing. So it writes a byte
// into each lease every beatInterval, and a client gives up its calls after missedBeats without one.
const (
	beatInterval = time.Second
	missedBeats  = 10
	// OwnerSilence is how long a client waits for any sign of life from an owner.
	OwnerSilence = missedBeats * beatInterval
)

// beat returns when the client has gone or the owner stops.
func beat(w http.ResponseWriter, gone, stopping <-chan struct{}) {
	ticker := time.NewTicker(beatInterval)
	defer ticker.Stop()
	for {
		_, _ = w.Write([]byte{'\n'}) // a client that has gone ends the request
		_ = http.NewResponseController(w).Flush()
		select {
		case <-ticker.C:
		case <-gone:
			return
		case <-stopping:
			return
		}
	}
}

// fallsSilent reads a lease until it ends, and then returns false, or until its beats do.
// It counts ticks and not time, so that a client that was stopped itself does not blame the owner.
func fallsSilent(lease io.Reader) bool {
	beats := make(chan struct{}, 1)
	go func() {
		defer close(beats)
		for buffer := make([]byte, 64); ; {
			if _, err := lease.Read(buffer); err != nil {
				return
			}
			select {
			case beats <- struct{}{}:
			default:
			}
		}
	}()
	ticker := time.NewTicker(beatInterval)
	defer ticker.Stop()
	for missed := 0; missed < missedBeats; {
		select {
		case _, isOpen := <-beats:
			if !isOpen {
				return false
			}
			missed = 0
		case <-ticker.C:
			missed++
		}
	}
	return true
}

// connections are a client's open ones, which it can all cut at once.
type connections struct{ open sync.Map }

type connection struct {
	net.Conn
	among *connections
}

func (c *connection) Close() error {
	c.among.open.Delete(c)
	return c.Conn.Close()
}

func (c *connections) dial(ctx context.Context, root string) (net.Conn, error) {
	conn, err := dialSocket(ctx, root)
	if err != nil {
		return nil, err
	}
	kept := &connection{Conn: conn, among: c}
	c.open.Store(kept, nil)
	return kept, nil
}

func (c *connections) cut() {
	for conn := range c.open.Range {
		_ = conn.(*connection).Close() // the call on it fails, which is the aim
	}
}
