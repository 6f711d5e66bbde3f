package daemon

import (
	"context"
	"os"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/mcp"
	"github.com/otflash/flash/mcp/oauth"
	"github.com/otflash/flash/studio"
)

// StudioSettings are the [studio] section.
type StudioSettings struct {
	MaxUpload      Bytes    `toml:"max_upload"`
	FrameAncestors []Origin `toml:"frame_ancestors"`
}

func defaultStudio() StudioSettings {
	return StudioSettings{MaxUpload: 1 << 30, FrameAncestors: []Origin{}}
}

func (w *Workspace) pages(server *oauth.Server, site mcp.Site, anonymous *engine.Limiter) *studio.Studio {
	settings := w.Settings
	return &studio.Studio{
		Core: w.Core, Query: w.Query, Metrics: w.Metrics, Keywords: w.Keywords, Analysis: w.Analysis, Authoring: w.Authoring,
		Ingest: w.Ingest, Intake: w.intake(), Knowledge: w.Knowledge, Plans: w.Plans, Artifacts: w.Artifacts, Business: w.Business,
		Agent: w.Agent, OAuth: server, Establish: w.establish,

		Site: site, Anonymous: anonymous, Features: settings.Features, SessionLifetime: settings.OAuth.SessionTTL.Duration,
		MaxUploadBytes: int64(settings.Studio.MaxUpload),
		FrameAncestors: engine.Map(settings.Studio.FrameAncestors, func(o Origin) string { return string(o) }),
	}
}

// establish makes the workspace that w stands in for, once a person has set its admin's password.
func (w *Workspace) establish(ctx context.Context) error {
	if !w.absent {
		return nil
	}
	if err := os.MkdirAll(w.Root, 0o755); err != nil {
		return err
	}
	return w.creating(func() error { return w.Ingest.Init(ctx) })
}
