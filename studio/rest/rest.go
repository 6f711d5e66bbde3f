// Package rest serves metrics, dashboards and freshness, read-only, under /api/v1/.
package rest

import (
	_ "embed"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/dashboard"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

//go:embed openapi.json
var openAPI []byte

// An Authenticator runs serve for the holder of a valid token, and answers everyone else itself.
type Authenticator func(serve func(http.ResponseWriter, *http.Request, engine.Caller)) http.Handler

// A call is one request's caller and parameters. Reading a parameter takes it, so those left over are unknown.
type call struct {
	*http.Request
	caller   engine.Caller
	ontology engine.OntologyRef
	params   url.Values
	err      error
}

// Route adds the API to mux.
func Route(mux *http.ServeMux, opened *workspace.Workspace, authenticated Authenticator) {
	metrics, dashboards := opened.Metrics, opened.Dashboards
	get := func(path string, parse func(*call) func() (any, error)) {
		mux.Handle("GET /api/v1"+path, authenticated(func(w http.ResponseWriter, r *http.Request, caller engine.Caller) {
			c := &call{Request: r, caller: caller, params: r.URL.Query()}
			c.ontology = engine.OntologyRef{ID: store.ID(c.number("ontologyId")), Name: c.text("ontology")}
			answer := parse(c)
			if unknown := slices.Sorted(maps.Keys(c.params)); len(unknown) > 0 {
				c.refuse(unknown[0], "is not a parameter here")
			}
			if c.err != nil {
				write(w, nil, c.err)
				return
			}
			value, err := answer()
			write(w, value, err)
		}))
	}
	get("/metrics", func(c *call) func() (any, error) {
		search, paging := c.text("search"), c.paging()
		return func() (any, error) { return metrics.List(c.caller, c.ontology, search, paging) }
	})
	get("/metrics/{metric}", func(c *call) func() (any, error) {
		req := c.metricRequest()
		return func() (any, error) { return metrics.Query(c.Context(), c.caller, c.ontology, req) }
	})
	get("/dashboards", func(c *call) func() (any, error) {
		paging := c.paging()
		return func() (any, error) {
			view, err := metrics.Access.View(c.caller, c.ontology, query.Scopes...)
			if err != nil {
				return nil, err
			}
			boards, err := dashboards.ListPinboards(view)
			return engine.Paginate(boards, paging), err
		}
	})
	get("/dashboards/{dashboard}", func(c *call) func() (any, error) {
		req := dashboard.Request{Dashboard: c.PathValue("dashboard"), Page: c.text("pageId"), Selection: c.selection()}
		return func() (any, error) { return dashboards.Answer(c.Context(), c.caller, c.ontology, req) }
	})
	get("/freshness", func(c *call) func() (any, error) {
		paging := c.paging()
		return func() (any, error) { return metrics.Freshness(c.caller, c.ontology, paging) }
	})
	mux.HandleFunc("GET /api/v1/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(openAPI) // a client that has gone needs no answer
	})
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

func (c *call) refuse(name, why string) {
	c.err = message.Error(engine.CodeInvalidArgument, "rest/unnamed", name, why)
}

func (c *call) list(name string) []string {
	defer delete(c.params, name)
	return c.params[name]
}

func (c *call) text(name string) string {
	values := c.list(name)
	if len(values) > 1 {
		c.refuse(name, "is repeated")
	}
	return strings.Join(values, "")
}

func (c *call) number(name string) int {
	text := c.text(name)
	n, err := strconv.Atoi(text)
	if text != "" && (err != nil || n < 1) {
		c.refuse(name, "is not a whole number above zero")
	}
	return n
}

func (c *call) paging() engine.Paging {
	paging := engine.Paging{Page: c.number("page"), PageSize: c.number("pageSize")}
	if paging.PageSize > engine.MaxPageSize {
		c.refuse("pageSize", "is above 100")
	}
	return paging
}

func (c *call) decode(name string, into any) {
	if text := c.text(name); text != "" && json.Unmarshal([]byte(text), into, json.RejectUnknownMembers(true)) != nil {
		c.refuse(name, "is not a JSON list as metric_query takes it")
	}
}

func (c *call) selection() metric.Selection {
	selection := metric.Selection{Start: c.text("start"), End: c.text("end")}
	c.decode("filters", &selection.Filters)
	return selection
}

func (c *call) metricRequest() metric.Request {
	req := metric.Request{
		Metrics: append([]string{c.PathValue("metric")}, c.list("metric")...), GroupBy: c.list("groupBy"), Grain: c.text("grain"),
		Selection: c.selection(), Compare: c.text("compare"), MaxRows: c.number("maxRows"),
	}
	c.decode("having", &req.Having)
	c.decode("orderBy", &req.OrderBy)
	if top := (catalog.Top{N: c.number("topN"), Per: c.list("topNPer")}); top.N > 0 || top.Per != nil {
		req.Top = &top
	}
	return req
}
