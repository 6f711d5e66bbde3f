package mcp

import (
	"fmt"
	"io"
	"net/http"
	"testing"
	"testing/synctest"

	"github.com/otflash/flash/engine"
)

func TestACancellationIsReadBehindMoreCallsThanMayRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const calls = 3 * maxInFlight
		sent, ended := make(chan bool, calls), make(chan bool, calls)
		in, client := io.Pipe()
		hang := func(r *http.Request) (*http.Response, error) {
			sent <- true
			<-r.Context().Done()
			ended <- true
			return nil, r.Context().Err()
		}
		go func() { _ = Bridge(t.Context(), in, io.Discard, engine.EndpointOntology, hang) }()
		defer client.Close()
		for id := range calls {
			_, _ = fmt.Fprintf(client, `{"jsonrpc":"2.0","id":%d,"method":"tools/list"}`+"\n", id)
			synctest.Wait()
		}
		// The last call only waits, so cancelling it sends nothing. Cancelling the first makes room for one.
		for _, id := range []int{calls - 1, 0} {
			const cancel = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}` + "\n"
			_, _ = fmt.Fprintf(client, cancel, id)
		}
		synctest.Wait()
		if len(sent) != maxInFlight+1 || len(ended) != 1 {
			t.Errorf("%d calls were sent, and %d ended", len(sent), len(ended))
		}
	})
}
