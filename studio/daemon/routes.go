package daemon

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/mcp"
	"github.com/otflash/flash/studio/rest"
)

// callerHeader carries a stdio client's Caller. Only the socket reads it.
const callerHeader = "Flash-Caller"

// publicRoutes is what the TCP listener serves.
func (h *Host) publicRoutes(options ServeOptions) http.Handler {
	mux := http.NewServeMux()
	settings := h.Settings.HTTP
	listener := mcp.Listener{
		Site: settings.site(), Authoring: options.Authoring,
		Calls:     access.NewLimiter(settings.CallsPerSecond, time.Second, h.Now),
		Anonymous: access.NewLimiter(settings.AnonymousPerMinute, time.Minute, h.Now),
	}
	for endpoint, front := range h.fronts {
		mux.Handle(engine.EndpointPaths[endpoint], front.WithBearer(listener))
	}
	rest.Route(mux, h.Workspace, func(serve func(http.ResponseWriter, *http.Request, engine.Caller)) http.Handler {
		return h.fronts[engine.EndpointOntology].Authenticated(listener, serve)
	})
	h.routeSignIn(mux, listener.Site, listener.Anonymous)
	mux.Handle("GET /metrics", h.fronts[engine.EndpointOntology].Authenticated(listener, h.serveMetrics))
	mux.HandleFunc("GET /healthz", h.serveHealth)
	mux.Handle("GET /.well-known/flash-receipt-keys", staticJSON(h.Signer.Keys()))
	return settings.guard(options.host()).Wrap(mux)
}

// serveHealth is open to all, so it names a fault only by its code.
func (h *Host) serveHealth(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	health := map[string]string{"status": "ok"}
	if err := h.DB.InPlace(); err != nil {
		health = map[string]string{"status": "failing", "errorCode": string(message.Candid(err).Code)}
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_ = json.NewEncoder(w).Encode(health) // a client that has gone needs no answer
}

func staticJSON(value any) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(value) // a client that has gone needs no answer
	})
}

// socketRoutes is what the owner serves to the workspace's other processes, which it trusts fully.
func (h *Host) socketRoutes() *http.ServeMux {
	mux := http.NewServeMux()
	for path, handle := range opHandlers {
		mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) { handle(h, w, r) })
	}
	for endpoint, front := range h.fronts {
		mux.HandleFunc("POST "+engine.EndpointPaths[endpoint], func(w http.ResponseWriter, r *http.Request) {
			var caller engine.Caller
			if err := json.Unmarshal([]byte(r.Header.Get(callerHeader)), &caller); err != nil {
				http.Error(w, "The request names no caller.", http.StatusBadRequest)
				return
			}
			front.Serve(w, r, caller)
		})
	}
	return mux
}
