// Package daemon wires a workspace together and runs the one process that owns it.
// Every other process is a Client of that owner, over a Unix socket.
package daemon

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"reflect"
	"time"
	_ "time/tzdata" // the timezone setting must work on hosts without a zone database

	"github.com/BurntSushi/toml"
	"github.com/dustin/go-humanize"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/mcp"
	"github.com/otflash/flash/store"
)

// SettingsFile is the name of a workspace's optional settings.
const SettingsFile = store.SettingsFile

const codeSettings engine.Code = "SETTINGS_INVALID"

// Settings are the content of flash.toml, which documents each. They are read when an owner starts.
type Settings struct {
	Timezone string         `toml:"timezone"`
	Language string         `toml:"language"`
	HTTP     HTTPSettings   `toml:"http"`
	OAuth    OAuthSettings  `toml:"oauth"`
	Studio   StudioSettings `toml:"studio"`
	Engine   EngineSettings `toml:"engine"`
	Doris    DorisSettings  `toml:"doris"`
	Query    struct {
		Timeout       Duration `toml:"timeout"`
		MemoryLimit   Bytes    `toml:"memory_limit"`
		MaxConcurrent int      `toml:"max_concurrent"`
		CacheSize     Bytes    `toml:"cache_size"`
	} `toml:"query"`
	Features mcp.Features  `toml:"features"`
	Model    ModelSettings `toml:"model"`
	Plans    struct {
		TTL Duration `toml:"ttl"`
	} `toml:"plans"`
	Import struct {
		MemoryLimit Bytes `toml:"memory_limit"`
	} `toml:"import"`
	Retention RetentionSettings `toml:"retention"`
	Log       LogSettings       `toml:"log"`
}

// DefaultSettings returns the settings of a workspace without flash.toml.
func DefaultSettings() Settings {
	var s Settings
	s.Timezone = "UTC"
	s.HTTP, s.OAuth, s.Studio = defaultHTTP(), defaultOAuth(), defaultStudio()
	s.Query.Timeout, s.Query.MemoryLimit, s.Query.MaxConcurrent, s.Query.CacheSize = Duration{30 * time.Second}, 2<<30, 4, 64<<20
	s.Features, s.Plans.TTL = mcp.Features{Analysis: true, Reports: true}, Duration{24 * time.Hour}
	s.Model = defaultModel()
	s.Engine.Backend, s.Doris = backendDuckDB, defaultDoris()
	s.Import.MemoryLimit = 768 << 20
	const day = 24 * time.Hour
	s.Retention, s.Log.Format = RetentionSettings{TableVersions: Duration{7 * day}, Plans: Duration{30 * day}, Audit: Duration{365 * day}}, "text"
	return s
}

// LoadSettings reads the settings of the workspace at root. An unknown key is an error.
func LoadSettings(root string) (Settings, error) {
	s := DefaultSettings()
	meta, err := toml.DecodeFile(filepath.Join(root, SettingsFile), &s)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s, invalidSettings("%v", err)
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		key := unknown[len(unknown)-1].String()
		return s, invalidSettings("%s is not a setting.%s", key, engine.Suggest(key, settingKeys(reflect.TypeOf(s), "")))
	}
	return s, cmp.Or(s.check(), s.checkLanguage(), s.checkAccess(), s.Model.check(), s.checkBackend())
}

func (s *Settings) check() error {
	if _, err := time.LoadLocation(s.Timezone); err != nil || s.Timezone == "" || s.Timezone == "Local" {
		return invalidSettings("timezone %q is not a zone name such as UTC or Asia/Shanghai.", s.Timezone)
	}
	switch {
	case s.Query.Timeout.Duration <= 0:
		return invalidSettings("query.timeout must be longer than zero.")
	case s.Plans.TTL.Duration < time.Second:
		return invalidSettings("plans.ttl must be at least a second.")
	case min(s.Retention.Plans.Duration, s.Retention.Audit.Duration) < time.Second:
		return invalidSettings("a retention must be at least a second.")
	case s.Log.Format != "text" && s.Log.Format != "json":
		return invalidSettings(`log.format is "text" or "json".`)
	case s.Query.MaxConcurrent < 1:
		return invalidSettings("query.max_concurrent must be at least 1.")
	case min(s.Query.MemoryLimit, s.Import.MemoryLimit) < 16<<20:
		return invalidSettings(`a memory_limit must be at least "16 MiB".`)
	case s.Retention.TableVersions.Duration < s.Query.Timeout.Duration:
		return invalidSettings("retention.table_versions must be at least query.timeout, so that a version outlives the queries that read it.")
	}
	return nil
}

func invalidSettings(format string, args ...any) error {
	return engine.Errorf(codeSettings, SettingsFile+": "+format, args...).Remedy("Correct flash.toml; docs/settings.md lists every setting.")
}

func settingKeys(section reflect.Type, prefix string) []string {
	var keys []string
	for field := range section.Fields() {
		key := prefix + field.Tag.Get("toml")
		if field.Type.Kind() == reflect.Struct && field.Type != reflect.TypeFor[Duration]() {
			keys = append(keys, settingKeys(field.Type, key+".")...)
		} else {
			keys = append(keys, key)
		}
	}
	return keys
}

// A Duration is written with its unit, as "30s" or "168h". A bare number is refused.
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	d.Duration, err = time.ParseDuration(string(text))
	return err
}

// Bytes is a size written as "512 MiB" or "2GB".
type Bytes int64

// UnmarshalText implements encoding.TextUnmarshaler.
func (b *Bytes) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	*b = Bytes(min(size, 1<<62))
	return err
}
