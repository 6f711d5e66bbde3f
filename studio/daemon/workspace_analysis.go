package daemon

import (
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/analysis"
	"github.com/otflash/flash/engine/keyword"
	"github.com/otflash/flash/engine/model"
	"github.com/otflash/flash/mcp"
	"github.com/otflash/flash/store/catalog"
)

func (w *Workspace) wireAnalysis(services *mcp.Services) {
	w.Keywords = keyword.NewService(w.Core, w.Query, w.Metrics, w.Settings.Language)
	w.Keywords.Extras = func(view *engine.View) keyword.Extras {
		terms, links := model.Published(view)
		return keyword.Extras{Measures: engine.Map(terms, func(t model.Term) []catalog.Measure { return t.Parts }), Links: links}
	}
	w.onClose(w.Keywords.Close)
	w.Analysis = analysis.NewService(w.Core, w.Keywords, w.Query, w.Metrics, w.Knowledge)
	w.onClose(w.Analysis.Close)
	services.Keywords, services.Analysis = w.Keywords, w.Analysis
}

func (s *Settings) checkLanguage() error {
	if _, err := keyword.FindLocale(s.Language); err != nil && strings.TrimSpace(s.Language) != "" {
		return invalidSettings("language %q is not one that Flash reads, such as en-US or zh-CN.", s.Language)
	}
	return nil
}
