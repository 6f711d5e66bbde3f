// Package metrics asks the real binary for metrics and dashboards, through MCP and REST.
package metrics
