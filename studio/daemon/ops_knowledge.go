package daemon

import (
	"context"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ingest"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/index/extract"
)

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
	r.Documents, r.Removed = documents.Documents, append(r.Removed, documents.Removed...)
	for _, failure := range documents.Failures {
		r.Failures = append(r.Failures, ingest.Failure{Name: failure.Name, Error: failure.Error})
	}
}

// A SearchRequest is a knowledge search from the command line.
type SearchRequest struct {
	Actor
	knowledge.SearchRequest
}

// Search finds passages as a user.
var Search = defineOp("search", func(ctx context.Context, w *Workspace, req SearchRequest, _ engine.Reporter) (knowledge.SearchResult, error) {
	caller, ontology, err := w.actAs(req.Actor)
	if err == nil && req.Ontology == "" {
		ontology, err = w.Access.UsualKnowledge(caller)
	}
	if err != nil {
		return knowledge.SearchResult{}, err
	}
	return w.Knowledge.Search(ctx, caller, ontology, req.SearchRequest)
})

func importFiles(ctx context.Context, w *Workspace, req ImportRequest, progress engine.Reporter) (report Report, err error) {
	found, err := knowledge.Find(req.Paths)
	if err != nil || len(found.Documents) == 0 {
		// The table import has the messages for a path that is missing or holds nothing.
		report.Report, err = w.Ingest.Import(ctx, req.ImportRequest, progress)
		return report, err
	}
	if req.Name != "" && len(found.Documents)+len(found.Others) > 1 {
		return report, engine.Errorf(engine.CodeInvalidArgument, "--name gives one name to several files, with documents among them.").Remedy("Import them one by one.")
	}
	if req.Paths = found.Rest; len(found.Others) > 0 {
		report.Report, err = w.Ingest.Import(ctx, req.ImportRequest, progress)
		if engine.HasCode(err, ingest.CodeUnsupported) {
			report.Skipped, err = found.Others, nil
		}
		report.Skipped = slices.DeleteFunc(report.Skipped, extract.IsDocument)
	}
	if err != nil {
		return report, err
	}
	err = w.Ingest.Exclusive(ctx, func() error {
		documents, err := w.Knowledge.Import(ctx, knowledge.ImportRequest{
			Files: found.Documents, Ontology: req.Ontology, KnowledgeBase: req.KnowledgeBase, Name: req.Name, Encoding: req.Options.Encoding, Replace: req.Replace,
		}, progress)
		report.add(documents)
		return err
	})
	return report, err
}

func runSources(ctx context.Context, w *Workspace, req ingest.RunRequest, progress engine.Reporter) (report Report, err error) {
	var noTable error
	if report.Report, err = w.Ingest.Run(ctx, req, progress); engine.HasCode(err, ingest.CodeNoSource) {
		noTable = err
	} else if err != nil {
		return report, err
	}
	err = w.Ingest.Exclusive(ctx, func() error {
		if err := w.Ingest.Declare(); err != nil {
			return err
		}
		documents, matched, err := w.Knowledge.Run(ctx, knowledge.RunRequest{Only: req.Source, Ontology: req.Ontology, Force: req.Force}, progress)
		if report.add(documents); err == nil && !matched {
			return noTable
		}
		return err
	})
	return report, err
}

func remove(ctx context.Context, w *Workspace, req RemoveRequest, _ engine.Reporter) (removal ingest.Removal, err error) {
	if req.KnowledgeBase == "" {
		if removal, err = w.Ingest.Remove(ctx, req.RemoveRequest); !engine.HasCode(err, ingest.CodeNoSource) {
			return removal, err
		}
	}
	noTable := err
	err = w.Ingest.Exclusive(ctx, func() error {
		removed, file, err := w.Knowledge.Remove(knowledge.RemoveRequest{Name: req.Name, Ontology: req.Ontology, KnowledgeBase: req.KnowledgeBase})
		removal = ingest.Removal{Name: removed.Name, Ontology: removed.Ontology, KeptFiles: []string{file}}
		return err
	})
	if noTable != nil && engine.HasCode(err, knowledge.CodeDocumentNotFound) {
		return removal, engine.Errorf(ingest.CodeNoSource, "%v %v", noTable, err).Remedy("`flash status` lists the tables and documents.")
	}
	return removal, err
}
