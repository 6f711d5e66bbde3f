package mcp

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/metric"
	"github.com/otflash/flash/engine/query"
)

// Features are the families of tools that the settings switch on and off.
type Features struct {
	Analysis  bool `toml:"analysis"`
	Reports   bool `toml:"reports"`
	Artifacts bool `toml:"artifacts"`
}

// Services are the parts of the engine that the tools call.
type Services struct {
	Features  Features
	Access    *engine.Access
	Query     *query.Service
	Knowledge *knowledge.Service
	Metrics   *metric.Service
	// Listers holds the sources of each resource type.
	Listers map[string][]engine.Lister
}

// tools lists an endpoint's tools. It must not call the services: the catalog is built without any.
func (s *Services) tools(endpoint engine.Endpoint) []*tool {
	if endpoint == engine.EndpointBusiness {
		return nil
	}
	return slices.Concat(
		s.ontologyTools(),
		s.tableTools(),
		s.knowledgeTools(),
		s.metricTools(),
		etlTools(),
	)
}
