package daemon

import (
	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/mcp"
	"github.com/otflash/flash/mcp/oauth"
	"github.com/otflash/flash/studio/web"
)

// StudioSettings are the [studio] section.
type StudioSettings struct {
	MaxUpload      Bytes    `toml:"max_upload"`
	FrameAncestors []Origin `toml:"frame_ancestors"`
}

func defaultStudio() StudioSettings {
	return StudioSettings{MaxUpload: 1 << 30, FrameAncestors: []Origin{}}
}

func (h *Host) pages(server *oauth.Server, site mcp.Site, anonymous *access.Limiter) *web.Studio {
	settings := h.Settings
	return &web.Studio{
		Workspace: h.Workspace, OAuth: server, Site: site, Anonymous: anonymous,
		SessionLifetime: settings.OAuth.SessionTTL.Duration,
		MaxUploadBytes:  int64(settings.Studio.MaxUpload),
		FrameAncestors:  engine.Map(settings.Studio.FrameAncestors, func(o Origin) string { return string(o) }),
	}
}
