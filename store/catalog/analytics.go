package catalog

// ProcessorsFile is processors.yaml.
type ProcessorsFile struct {
	Version    int        `json:"version"`
	Processors []struct{} `json:"processors"`
}

// MetricsFile is metrics.yaml.
type MetricsFile struct {
	Version int        `json:"version"`
	Metrics []struct{} `json:"metrics"`
}

// DashboardsFile is dashboards.yaml.
type DashboardsFile struct {
	Version    int        `json:"version"`
	Dashboards []struct{} `json:"dashboards"`
}
