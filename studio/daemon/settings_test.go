package daemon

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func settingsOf(t *testing.T, content string) (Settings, error) {
	root := t.TempDir()
	expect.OK(t, os.WriteFile(filepath.Join(root, SettingsFile), []byte(content), 0o600))
	return LoadSettings(root)
}

func TestAWrongSettingIsNamed(t *testing.T) {
	for content, want := range map[string]string{
		"query.timeuot = '1s'":                                             `"query.timeout"`,
		"query.timeout = 30":                                               "query.timeout",
		"query.timeout = '0s'":                                             "query.timeout",
		"query.max_concurrent = 0":                                         "max_concurrent",
		"import.memory_limit = '1 MiB'":                                    "memory_limit",
		"timezone = 'Mars/Olympus'":                                        "Mars/Olympus",
		"language = 'tlh'":                                                 "tlh",
		"plans.ttl = '1ms'":                                                "plans.ttl",
		"retention.table_versions = '1s'":                                  "table_versions",
		"log.format = 'xml'":                                               "log.format",
		"http.tls_cert = 'cert.pem'":                                       "tls_key",
		"http.public_url = 'https://a.example.com/x'":                      "no path",
		"http.trusted_proxies = ['proxy']":                                 "trusted_proxies",
		"oauth.redirect_schemes = ['cursor://']":                           "redirect_schemes",
		"oidc.client_id = 'flash'":                                         "oidc.issuer",
		"oidc = {issuer = 'http://id.example.com', client_id = 'f'}":       "HTTPS",
		"oidc = {issuer = 'https://accounts.google.com', client_id = 'f'}": "Anyone",
		"oidc.client_secret_env = 'Q~secret'":                              "not the secret itself",
		"oidc.max_grant_age = '0s'":                                        "max_grant_age",
		"model.name = 'm'":                                                 "base_url",
		"engine.backend = 'doris'":                                         "frontends",
		"doris.frontends = ['host']":                                       "port",
		"[query":                                                           "line 1",
	} {
		t.Run(content, func(t *testing.T) {
			expect.Contains(t, expect.Refused(t, codeSettings, expect.Failure(settingsOf(t, content))).Message, want)
		})
	}
}

func TestSizesAndDurationsReachTheEngine(t *testing.T) {
	settings := expect.Must(settingsOf(t, "[query]\ntimeout = '90s'\nmemory_limit = '2GB'\ncache_size = '1 MiB'"))
	options := settings.options("root")
	expect.Equal(t, options.Query.Timeout, 90*time.Second)
	expect.Equal(t, []int64{options.QueryMemory, options.Query.CacheBytes}, []int64{2_000_000_000, 1 << 20})
}

func TestFlashTOMLShowsTheDefaults(t *testing.T) {
	commented := expect.Must(os.ReadFile(expect.Path(SettingsFile)))
	uncommented := regexp.MustCompile(`(?m)^#(\w)`).ReplaceAllString(string(commented), "$1")
	want := DefaultSettings()
	want.Features.NeverPublishes = true // as the comment on features.artifacts says
	expect.Equal(t, expect.Must(settingsOf(t, uncommented)), want)
}
