package daemon

import (
	"net/url"
	"os"

	"github.com/otflash/flash/engine/change/agent"
)

// LLMSettings name the optional OpenAI-compatible endpoint, and the budget of a delegated task.
type LLMSettings struct {
	BaseURL  string   `toml:"base_url"`
	Name     string   `toml:"name"`
	KeyEnv   string   `toml:"api_key_env"`
	Timeout  Duration `toml:"timeout"`
	MaxSteps int      `toml:"max_steps"`
	MaxTime  Duration `toml:"max_time"`
}

func (m LLMSettings) check() error {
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
func (m LLMSettings) Client() *agent.Client {
	if m.BaseURL == "" {
		return nil
	}
	return &agent.Client{BaseURL: m.BaseURL, Model: m.Name, Key: os.Getenv(m.KeyEnv), Timeout: m.Timeout.Duration}
}
