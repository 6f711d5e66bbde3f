// Package load imports, runs and removes tables and documents alike.
package load

import (
	"context"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/index/extract"
)

// A Service hands each file to the part that reads its kind. Its callers are the workspace's operators and admins.
type Service struct {
	Ingest    *ingest.Service
	Knowledge *knowledge.Service
}

// An ImportRequest is for tables and documents alike.
type ImportRequest struct {
	ingest.ImportRequest
	KnowledgeBase string `json:"knowledgeBase,omitempty"`
}

// A RemoveRequest names a table or a document. With KnowledgeBase it is a document.
type RemoveRequest struct {
	ingest.RemoveRequest
	KnowledgeBase string `json:"knowledgeBase,omitempty"`
}

// A Report tells what an import or a run did to tables and documents.
type Report struct {
	ingest.Report
	Documents []knowledge.DocumentReport `json:"documents"`
}

func (r *Report) add(documents knowledge.Report) {
	r.Documents = append(r.Documents, documents.Documents...)
	r.Removed = append(r.Removed, documents.Removed...)
	for _, failure := range documents.Failures {
		r.Failures = append(r.Failures, ingest.Failure{Name: failure.Name, Error: failure.Error})
	}
}

// Import imports files and folders, as tables or documents by their extensions.
func (s Service) Import(ctx context.Context, req ImportRequest, progress engine.Reporter) (report Report, err error) {
	found, err := knowledge.Find(req.Paths)
	// A README beside a table's files does not keep them from being that table.
	isOneTable := req.IsOneFolder() && len(found.Documents) == 1 && slices.ContainsFunc(found.Others, isTable)
	if err != nil || len(found.Documents) == 0 || isOneTable {
		// The table import has the messages for a path that is missing or holds nothing.
		report.Report, err = s.Ingest.Import(ctx, req.ImportRequest, progress)
		return report, err
	}
	if req.DryRun || req.File != "" {
		return report, message.Error(engine.CodeInvalidArgument, "parts/only_for_tables")
	}
	if req.Name != "" && len(found.Documents)+len(found.Others) > 1 {
		return report, message.Error(engine.CodeInvalidArgument, "load/one_name_for_many")
	}
	req.Paths = found.Rest
	if len(found.Others) > 0 {
		report.Report, err = s.Ingest.Import(ctx, req.ImportRequest, progress)
		if engine.HasCode(err, ingest.CodeUnsupported) {
			report.Skipped, err = found.Others, nil
		}
		report.Skipped = slices.DeleteFunc(report.Skipped, extract.IsDocument)
	}
	if err != nil {
		return report, err
	}
	err = s.Ingest.Exclusive(ctx, func() error {
		documents, err := s.Knowledge.Import(ctx, knowledge.ImportRequest{
			Files:         found.Documents,
			Ontology:      req.Ontology,
			KnowledgeBase: req.KnowledgeBase,
			Name:          req.Name,
			Encoding:      req.Options.Encoding,
			Replace:       req.Replace,
		}, progress)
		report.add(documents)
		return err
	})
	return report, err
}

// Connect imports a database, or the tables and documents of a bucket.
func (s Service) Connect(
	ctx context.Context, req ingest.ConnectRequest, progress engine.Reporter,
) (report Report, err error) {
	report.Report, err = s.Ingest.Connect(ctx, req, progress)
	if err == nil && len(report.Mirrored) > 0 {
		_, err = s.runDocuments(ctx, report.mirroredBases(false), &report, progress)
	}
	return report, err
}

// Run brings tables and documents in line with the catalog and their sources.
func (s Service) Run(ctx context.Context, req ingest.RunRequest, progress engine.Reporter) (report Report, err error) {
	var noTable error
	report.Report, err = s.Ingest.Run(ctx, req, progress)
	if engine.HasCode(err, ingest.CodeNoSource) {
		noTable = err
	} else if err != nil {
		return report, err
	}
	requests := report.mirroredBases(req.Force)
	if req.Connection == "" && (req.Source == "" || len(requests) == 0) {
		requests = []knowledge.RunRequest{{Only: req.Source, Ontology: req.Ontology, Force: req.Force}}
	}
	matched, err := s.runDocuments(ctx, requests, &report, progress)
	if err == nil && !matched {
		return report, noTable
	}
	return report, err
}

func (r Report) mirroredBases(force bool) []knowledge.RunRequest {
	return engine.Map(r.Mirrored, func(base ingest.BaseName) knowledge.RunRequest {
		return knowledge.RunRequest{Only: base.Name, Ontology: base.Ontology, Force: force}
	})
}

// runDocuments reports whether one of the requests named anything.
func (s Service) runDocuments(
	ctx context.Context, requests []knowledge.RunRequest, report *Report, progress engine.Reporter,
) (matched bool, err error) {
	err = s.Ingest.Exclusive(ctx, func() error {
		err := s.Ingest.Declare()
		for i := 0; i < len(requests) && err == nil; i++ {
			documents, found, failure := s.Knowledge.Run(ctx, requests[i], progress)
			report.add(documents)
			matched, err = matched || found, failure
		}
		return err
	})
	return matched, err
}

// Refresh runs each source and connection that has a refresh interval, until ctx ends.
func (s Service) Refresh(ctx context.Context) {
	s.Ingest.Refresh(ctx, func(ctx context.Context, req ingest.RunRequest) (ingest.Report, error) {
		if req.Connection == "" {
			return s.Ingest.Run(ctx, req, engine.Silent)
		}
		report, err := s.Run(ctx, req, engine.Silent)
		return report.Report, err
	})
}

// Remove stops serving a table or a document. Its files stay.
func (s Service) Remove(ctx context.Context, req RemoveRequest) (removal ingest.Removal, err error) {
	if req.KnowledgeBase == "" {
		removal, err = s.Ingest.Remove(ctx, req.RemoveRequest)
		if !engine.HasCode(err, ingest.CodeNoSource) {
			return removal, err
		}
	}
	noTable := err
	err = s.Ingest.Exclusive(ctx, func() error {
		request := knowledge.RemoveRequest{Name: req.Name, Ontology: req.Ontology, KnowledgeBase: req.KnowledgeBase}
		removed, file, err := s.Knowledge.Remove(request, engine.ActorOf(ctx))
		removal = ingest.Removal{Name: removed.Name, Ontology: removed.Ontology, KeptFiles: []string{file}}
		return err
	})
	if noTable != nil && engine.HasCode(err, knowledge.CodeDocumentNotFound) {
		return removal, message.Error(ingest.CodeNoSource, "load/no_table_or_document", noTable, err)
	}
	return removal, err
}
