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
		return invalidSettings("daemon/model_base_url")
	case m.BaseURL != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		return invalidSettings("daemon/model_base_url_2")
	case m.MaxSteps < 1 || min(m.Timeout.Duration, m.MaxTime.Duration) <= 0:
		return invalidSettings("daemon/model_max_steps")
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
