// Package metrics tests transforms, rollups, metrics, dashboards and catalog authoring.
package metrics
