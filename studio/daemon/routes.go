package daemon

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/mcp"
	"github.com/otflash/flash/studio/rest"
)

// callerHeader carries a stdio client's Caller. Only the socket reads it.
const callerHeader = "Flash-Caller"

// publicRoutes is what the TCP listener serves.
func (w *Host) publicRoutes(options ServeOptions) http.Handler {
	mux := http.NewServeMux()
	settings := w.Settings.HTTP
	listener := mcp.Listener{
		Site: settings.site(), Authoring: options.Authoring,
		Calls: access.NewLimiter(settings.CallsPerSecond, time.Second, w.Now), Anonymous: access.NewLimiter(settings.AnonymousPerMinute, time.Minute, w.Now),
	}
	for endpoint, front := range w.fronts {
		mux.Handle(engine.EndpointPaths[endpoint], front.WithBearer(listener))
	}
	rest.Route(mux, w.Workspace, func(serve func(http.ResponseWriter, *http.Request, engine.Caller)) http.Handler {
		return w.fronts[engine.EndpointOntology].Authenticated(listener, serve)
	})
	w.routeSignIn(mux, listener.Site, listener.Anonymous)
	mux.Handle("GET /metrics", w.fronts[engine.EndpointOntology].Authenticated(listener, w.serveMetrics))
	mux.Handle("GET /healthz", staticJSON(map[string]string{"status": "ok"}))
	mux.Handle("GET /.well-known/flash-receipt-keys", staticJSON(w.Signer.Keys()))
	return settings.guard(options.host()).Wrap(mux)
}

func staticJSON(value any) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(value) // a client that has gone needs no answer
	})
}

// socketRoutes is what the owner serves to the workspace's other processes, which it trusts fully.
func (w *Host) socketRoutes() *http.ServeMux {
	mux := http.NewServeMux()
	for path, handle := range opHandlers {
		mux.HandleFunc("POST "+path, func(rw http.ResponseWriter, r *http.Request) { handle(w, rw, r) })
	}
	for endpoint, front := range w.fronts {
		mux.HandleFunc("POST "+engine.EndpointPaths[endpoint], func(rw http.ResponseWriter, r *http.Request) {
			var caller engine.Caller
			if err := json.Unmarshal([]byte(r.Header.Get(callerHeader)), &caller); err != nil {
				http.Error(rw, "The request names no caller.", http.StatusBadRequest)
				return
			}
			front.Serve(rw, r, caller)
		})
	}
	return mux
}
