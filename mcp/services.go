package mcp

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/agent"
	"github.com/otflash/flash/engine/analysis"
	"github.com/otflash/flash/engine/artifact"
	"github.com/otflash/flash/engine/authoring"
	"github.com/otflash/flash/engine/business"
	"github.com/otflash/flash/engine/keyword"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/metric"
	"github.com/otflash/flash/engine/model"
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
	Keywords  *keyword.Service
	Analysis  *analysis.Service
	Models    *model.Service
	Artifacts *artifact.Service
	Business  *business.Service
	// Agent is nil unless a model endpoint is set.
	Agent     *agent.Service
	Authoring *authoring.Service
	// Listers holds the sources of each resource type.
	Listers map[string][]engine.Lister
}

// tools lists an endpoint's tools. It must not call the services: the catalog is built without any.
func (s *Services) tools(endpoint engine.Endpoint) []*tool {
	if endpoint == engine.EndpointBusiness {
		return s.businessTools()
	}
	return slices.Concat(
		s.ontologyTools(),
		s.tableTools(),
		s.knowledgeTools(),
		s.metricTools(),
		s.searchTools(),
		s.analysisTools(),
		s.reportTools(),
		s.artifactTools(),
		s.modelTools(),
		s.agentTools(),
		s.catalogTools(),
		etlTools(),
	)
}

// everyTool lists an endpoint's tools with all of their actions, to be described and not run.
func everyTool(endpoint engine.Endpoint) []*tool {
	return (&Services{Features: Features{Analysis: true, Reports: true, Artifacts: true}}).tools(endpoint)
}
