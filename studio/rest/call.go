package rest

import (
	_ "embed"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// A call is one request's caller and parameters. Reading a parameter takes it, so those left over are unknown.
type call struct {
	*http.Request
	caller   engine.Caller
	ontology engine.OntologyRef
	params   url.Values
	err      error
}

func (c *call) refuse(id phrase.ID, args ...any) {
	c.err = message.Error(engine.CodeInvalidArgument, id, args...)
}

func (c *call) list(name string) []string {
	defer delete(c.params, name)
	return c.params[name]
}

func (c *call) text(name string) string {
	values := c.list(name)
	if len(values) > 1 {
		c.refuse("rest/repeated_parameter", name)
	}
	return strings.Join(values, "")
}

func (c *call) number(name string) int {
	text := c.text(name)
	n, err := strconv.Atoi(text)
	if text != "" && (err != nil || n < 1) {
		c.refuse("rest/not_a_number", name)
	}
	return n
}

func (c *call) paging() engine.Paging {
	paging := engine.Paging{Page: c.number("page"), PageSize: c.number("pageSize")}
	if paging.PageSize > engine.MaxPageSize {
		c.refuse("rest/page_too_large", "pageSize", engine.MaxPageSize)
	}
	return paging
}

func (c *call) decode(name string, into any) {
	text := c.text(name)
	if text != "" && json.Unmarshal([]byte(text), into, json.RejectUnknownMembers(true)) != nil {
		c.refuse("rest/not_a_list", name)
	}
}

func (c *call) selection() metric.Selection {
	selection := metric.Selection{Start: c.text("start"), End: c.text("end")}
	c.decode("filters", &selection.Filters)
	return selection
}

func (c *call) metricRequest() metric.Request {
	req := metric.Request{
		Metrics: append([]string{c.PathValue("metric")}, c.list("metric")...),
		GroupBy: c.list("groupBy"), Grain: c.text("grain"),
		Selection: c.selection(), Compare: c.text("compare"), MaxRows: c.number("maxRows"),
	}
	c.decode("has", &req.Has)
	c.decode("having", &req.Having)
	c.decode("orderBy", &req.OrderBy)
	if top := (catalog.Top{N: c.number("topN"), Per: c.list("topNPer")}); top.N > 0 || top.Per != nil {
		req.Top = &top
	}
	return req
}
