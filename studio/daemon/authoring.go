package daemon

import (
	"net/url"
	"os"
	"time"

	"github.com/otflash/flash/engine/agent"
	"github.com/otflash/flash/engine/artifact"
	"github.com/otflash/flash/engine/business"
	"github.com/otflash/flash/engine/model"
	"github.com/otflash/flash/mcp"
)

// ModelSettings name the optional OpenAI-compatible endpoint, and the budget of a delegated task.
type ModelSettings struct {
	BaseURL  string   `toml:"base_url"`
	Name     string   `toml:"name"`
	KeyEnv   string   `toml:"api_key_env"`
	Timeout  Duration `toml:"timeout"`
	MaxSteps int      `toml:"max_steps"`
	MaxTime  Duration `toml:"max_time"`
}

func defaultModel() ModelSettings {
	return ModelSettings{Timeout: Duration{time.Minute}, MaxSteps: 20, MaxTime: Duration{10 * time.Minute}}
}

func (m ModelSettings) check() error {
	switch address, err := url.Parse(m.BaseURL); {
	case (m.BaseURL == "") != (m.Name == ""):
		return invalidSettings("model.base_url and model.name go together.")
	case m.BaseURL != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		return invalidSettings(`model.base_url is an address such as "http://127.0.0.1:11434/v1".`)
	case m.MaxSteps < 1 || min(m.Timeout.Duration, m.MaxTime.Duration) <= 0:
		return invalidSettings("model.max_steps, model.timeout and model.max_time must be more than zero.")
	}
	return nil
}

// Client returns the endpoint's client, or nil if none is named.
func (m ModelSettings) Client() *agent.Client {
	if m.BaseURL == "" {
		return nil
	}
	return &agent.Client{BaseURL: m.BaseURL, Model: m.Name, Key: os.Getenv(m.KeyEnv), Timeout: m.Timeout.Duration}
}

// wireAuthoring builds the services through which agents propose, and hands them to the tools.
func (w *Workspace) wireAuthoring(services *mcp.Services) {
	w.Models = model.NewService(w.Core, w.Query)
	w.Models.HasSystem = business.HasSystem
	w.Artifacts = artifact.NewService(w.Core, w.Plans, w.Metrics, w.Models)
	w.Metrics.Pinboards = w.Artifacts.Pinboards
	if settings := w.Settings.Model; settings.Client() != nil {
		w.Agent = agent.NewService(w.Core, agent.Options{Client: settings.Client(), MaxSteps: settings.MaxSteps, MaxTime: settings.MaxTime.Duration, Hold: w.hold})
		w.onClose(w.Agent.Close)
	}
	services.Models, services.Artifacts, services.Agent = w.Models, w.Artifacts, w.Agent
	services.Listers["answers"] = append(services.Listers["answers"], w.Artifacts.ListAnswers)
}

// hold keeps a detached owner alive for work that outlasts its request.
func (w *Workspace) hold() (release func()) {
	if w.countJobs == nil {
		return func() {}
	}
	w.countJobs(1)
	return func() { w.countJobs(-1) }
}
