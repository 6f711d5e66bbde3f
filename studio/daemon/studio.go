package daemon

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ingest"
	"github.com/otflash/flash/studio"
)

// studioServices hands the pages the services that the tools call, and the jobs that the commands run.
func (w *Workspace) studioServices() studio.Services {
	return studio.Services{
		Features: w.Settings.Features, Query: w.Query, Metrics: w.Metrics, Keywords: w.Keywords, Analysis: w.Analysis, Authoring: w.Authoring,
		Knowledge: w.Knowledge, Plans: w.Plans, Artifacts: w.Artifacts, Business: w.Business, Agent: w.Agent,
		Import: func(ctx context.Context, req ingest.ImportRequest, knowledgeBase string) (report studio.Report, err error) {
			done, err := importFiles(ctx, w, ImportRequest{req, knowledgeBase}, engine.Silent)
			return studio.Report(done), err
		},
		Run: func(ctx context.Context, req ingest.RunRequest) (studio.Report, error) {
			done, err := runSources(ctx, w, req, engine.Silent)
			return studio.Report(done), err
		},
		Remove: func(ctx context.Context, req ingest.RemoveRequest, knowledgeBase string) error {
			_, err := remove(ctx, w, RemoveRequest{req, knowledgeBase}, engine.Silent)
			return err
		},
	}
}
