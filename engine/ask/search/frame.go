package search

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
)

// A Frame is one message from a session. Each request ends in exactly one that is terminal.
type Frame struct {
	Seq       int            `json:"seq"`
	RequestID int            `json:"requestId"`
	Type      string         `json:"type"`
	Terminal  bool           `json:"terminal"`
	Datas     jsontext.Value `json:"datas"`

	// stamp is nil on a frame that was made without a view, and so shows nothing of one.
	stamp *job.Stamp
}

func newFrame(kind string, datas any, stamp *job.Stamp) Frame {
	// Frames hold plain structs, which always marshal.
	data, _ := json.Marshal(datas, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), message.Agent.JSON())
	return Frame{Type: kind, Datas: data, stamp: stamp}
}

// shownTo returns the frame, or an error in its place if the reader has lost something that it shows.
func (f Frame) shownTo(view *access.View) Frame {
	if f.stamp != nil && !f.stamp.Holds(view) {
		withheld := newFrame("error", message.Error(engine.CodePermissionsChanged, "search/withheld"), nil)
		f.Type, f.Datas = withheld.Type, withheld.Datas
	}
	return f
}

// A frameBuffer holds the frames that have not been polled. Beyond MaxFrames or MaxBufferBytes it drops the oldest.
type frameBuffer struct {
	held       []Frame
	bytes      int
	lastSeq    int
	overflowed bool
	// arrived is closed, and replaced, whenever frames are added.
	arrived chan struct{}
}

func newFrameBuffer() frameBuffer { return frameBuffer{arrived: make(chan struct{})} }

// add numbers the frames of one request, and marks the last as terminal.
func (b *frameBuffer) add(requestID int, frames []Frame) {
	for i, frame := range frames {
		b.lastSeq++
		frame.Seq, frame.RequestID, frame.Terminal = b.lastSeq, requestID, i == len(frames)-1
		b.held = append(b.held, frame)
		b.bytes += len(frame.Datas)
	}
	for len(b.held) > MaxFrames || b.bytes > MaxBufferBytes {
		b.bytes -= len(b.held[0].Datas)
		b.held = slices.Delete(b.held, 0, 1)
		b.overflowed = true
	}
	close(b.arrived)
	b.arrived = make(chan struct{})
}

// take empties the buffer.
func (b *frameBuffer) take() (frames []Frame, overflowed bool) {
	frames, overflowed = b.held, b.overflowed
	b.held, b.bytes, b.overflowed = nil, 0, false
	return frames, overflowed
}
