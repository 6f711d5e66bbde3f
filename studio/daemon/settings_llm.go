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
	address, err := url.Parse(m.BaseURL)
	isWebAddress := err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
	switch {
	case (m.BaseURL == "") != (m.Name == ""):
		return invalidSettings("daemon/llm_url_without_name")
	case m.BaseURL != "" && !isWebAddress:
		return invalidSettings("daemon/bad_llm_url")
	case m.MaxSteps < 1 || min(m.Timeout.Duration, m.MaxTime.Duration) <= 0:
		return invalidSettings("daemon/bad_llm_budget")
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
