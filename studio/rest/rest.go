// Package rest serves metrics, dashboards, freshness and documents' files, read-only, under /api/v1/.
package rest

import (
	"cmp"
	_ "embed"
	"maps"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/meaning/dashboard"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/workspace"
)

//go:embed openapi.json
var openAPI []byte

// An Authenticator runs serve for the holder of a valid token, and answers everyone else itself.
type Authenticator func(serve func(http.ResponseWriter, *http.Request, engine.Caller)) http.Handler

// An api is the services that the routes call.
type api struct{ *workspace.Workspace }

// A route reads a call's parameters, and returns what answers it once they have all been accepted.
type route func(*call) (answer func() (any, error))

// Route adds the API to mux.
func Route(mux *http.ServeMux, opened *workspace.Workspace, authenticated Authenticator) {
	a := api{opened}
	routes := map[string]route{
		"/metrics":                a.listMetrics,
		"/metrics/{metric}":       a.queryMetric,
		"/dashboards":             a.listDashboards,
		"/dashboards/{dashboard}": a.readDashboard,
		"/freshness":              a.listFreshness,

		"/documents/{document}/original": a.readOriginal,
	}
	for path, read := range routes {
		mux.Handle("GET /api/v1"+path, authenticated(a.admitted(read).serve))
	}
	mux.HandleFunc("GET /api/v1/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(openAPI) // a client that has gone needs no answer
	})
}

// admitted has a route refuse, and log, the call of a suspended user.
func (a api) admitted(read route) route {
	return func(c *call) func() (any, error) {
		answer := read(c)
		return func() (any, error) {
			if _, err := a.Access.RightsAtDoor(c.caller); err != nil {
				return nil, err
			}
			return answer()
		}
	}
}

func (read route) serve(w http.ResponseWriter, r *http.Request, caller engine.Caller) {
	c := &call{Request: r, caller: caller, params: r.URL.Query()}
	c.ontology = engine.OntologyByIDOrName(c.text("ontologyId"))
	c.ontology.Name = cmp.Or(c.text("ontology"), c.ontology.Name)
	answer := read(c)
	if unknown := slices.Sorted(maps.Keys(c.params)); len(unknown) > 0 {
		c.refuse("rest/unknown_parameter", unknown[0])
	}
	if c.err != nil {
		write(w, nil, c.err)
		return
	}
	value, err := answer()
	if original, isFile := value.(knowledge.Original); isFile && err == nil {
		SendOriginal(w, r, original)
		return
	}
	write(w, value, err)
}

func (a api) listMetrics(c *call) func() (any, error) {
	search, paging := c.text("search"), c.paging()
	return func() (any, error) { return a.Metrics.List(c.caller, c.ontology, search, paging) }
}

func (a api) queryMetric(c *call) func() (any, error) {
	req := c.metricRequest()
	return func() (any, error) { return a.Metrics.Query(c.Context(), c.caller, c.ontology, req) }
}

func (a api) listDashboards(c *call) func() (any, error) {
	paging := c.paging()
	return func() (any, error) {
		view, err := a.Access.View(c.caller, c.ontology, query.Scopes...)
		if err != nil {
			return nil, err
		}
		boards, err := a.Dashboards.ListPinboards(view)
		return engine.Paginate(boards, paging), err
	}
}

func (a api) readDashboard(c *call) func() (any, error) {
	req := dashboard.Request{Dashboard: c.PathValue("dashboard"), Page: c.text("pageId"), Selection: c.selection()}
	return func() (any, error) { return a.Dashboards.Answer(c.Context(), c.caller, c.ontology, req) }
}

func (a api) listFreshness(c *call) func() (any, error) {
	paging := c.paging()
	return func() (any, error) { return a.Metrics.Freshness(c.caller, c.ontology, paging) }
}

func write(w http.ResponseWriter, value any, err error) {
	status := http.StatusOK
	if err != nil {
		known := message.Public(err)
		value, status = known, known.Class().HTTPStatus()
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, value, message.Agent.JSON()) // a client that has gone needs no answer
}
