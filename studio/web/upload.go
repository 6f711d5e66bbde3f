package web

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

const (
	// uploadPatience is how long an upload may stand still.
	uploadPatience   = time.Minute
	progressInterval = 150 * time.Millisecond
)

type uploadPage struct {
	Accept   string
	MaxBytes int64
	Options  catalog.ReadOptions
	// Empty are the ontologies that can be removed.
	Empty []store.Ontology
}

func (s *Studio) showUpload(v *visit) error {
	empty, err := s.emptyOntologies(v)
	if err != nil {
		return err
	}
	return v.page("upload", uploadPage{
		Accept: strings.Join(load.Extensions(), ","), MaxBytes: s.MaxUploadBytes, Empty: empty,
	})
}

// An uploadEvent is one line of an upload's response: any number with progress, then one with the outcome as HTML.
type uploadEvent struct {
	Progress *engine.Progress `json:"progress,omitzero"`
	HTML     string           `json:"html,omitempty"`
	Failed   bool             `json:"failed,omitzero"`
}

// An outcome is what became of an upload or a run.
type outcome struct {
	load.Report
	// Sample is the path of a file that was only kept.
	Sample string
	Error  *engine.Error
	// IfReplaced is what a replace would make of the table whose name is taken.
	IfReplaced []ingest.TableReport
	// IsDocument and CanAppend say which ways lead past a name that is taken.
	IsDocument, CanAppend bool
	ontologies            []store.Ontology
}

// NameTaken reports a refusal that replacing or appending would get past.
func (o outcome) NameTaken() bool { return o.Error != nil && o.Error.Code == engine.CodeNameTaken }

// In is the path of a page of the named ontology.
func (o outcome) In(ontology, page string) string {
	for _, known := range o.ontologies {
		if strings.EqualFold(known.Name, ontology) {
			return pathIn(known.ID, page)
		}
	}
	return "/"
}

func (s *Studio) outcomeOf(v *visit, action, subject string, report load.Report, failure error) (outcome, error) {
	result, entry := outcome{Report: report}, v.caller.Audit(s.Now(), action, subject)
	if failure != nil {
		result.Error = v.Worded(failure)
		entry.ErrorCode = string(result.Error.Code)
	}
	rights, err := s.Access.Rights(v.caller)
	if err != nil {
		return result, err
	}
	result.ontologies = rights.Ontologies()
	return result, s.Audit.Record(entry)
}

// upload takes one file as the request's body, and its choices in the query.
func (s *Studio) upload(v *visit) error {
	v.r.Form = v.r.URL.Query() // the body is no form, whatever its type
	options, err := v.readOptions()
	if err != nil {
		return err
	}
	ontology, err := v.chosenOntology()
	if err != nil {
		return err
	}
	detail, err := v.T("upload.large", humanize.IBytes(uint64(s.MaxUploadBytes)))
	if err != nil {
		return err
	}
	tooLarge := &problem{class: engine.TooLarge, Detail: detail}
	if v.r.ContentLength > s.MaxUploadBytes {
		return tooLarge
	}
	response := http.NewResponseController(v.w)
	body := patientReader{http.MaxBytesReader(v.w, v.r.Body, s.MaxUploadBytes), response}
	file, err := s.Load.Receive(v.Value("file"), body)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge
	} else if err != nil {
		return err
	}
	defer file.Discard()

	events := &eventStream{w: v.w, reader: v.reader()}
	req := load.ImportRequest{
		ImportRequest: ingest.ImportRequest{
			Ontology: ontology,
			Name:     v.trimmed("name"),
			Options:  options,
			Replace:  v.Value("taken") == "replace",
			Append:   v.Value("taken") == "append",
		},
		KnowledgeBase: v.trimmed("knowledge_base"),
	}
	var report load.Report
	var sample string
	if v.Value("purpose") == "sample" {
		sample, err = s.Load.KeepSample(file)
	} else {
		report, err = s.Load.ImportUpload(v.r.Context(), file, req, events.report)
	}
	canAppend := ingest.WouldAppend(err)
	result, err := s.outcomeOf(v, "data.upload", v.Value("file"), report, err)
	if err != nil {
		return err
	}
	result.Sample, result.IsDocument, result.CanAppend = sample, file.IsDocument(), canAppend
	if result.NameTaken() && !file.IsDocument() {
		req.Replace, req.Append, req.DryRun = true, false, true
		// A file that cannot be read is refused when it is chosen.
		trial, _ := s.Load.ImportUpload(v.r.Context(), file, req, events.report)
		result.IfReplaced = trial.Tables
	}
	html, err := v.part("upload", "outcome", result)
	if err == nil {
		events.send(uploadEvent{HTML: html, Failed: result.Error != nil})
	}
	return err
}

// A patientReader lets a body take as long as it needs, provided that it keeps coming.
type patientReader struct {
	body     io.Reader
	response *http.ResponseController
}

func (p patientReader) Read(into []byte) (int, error) {
	if err := p.response.SetReadDeadline(time.Now().Add(uploadPatience)); err != nil {
		return 0, err
	}
	n, err := p.body.Read(into)
	if err == io.EOF {
		// A deadline that passed later would cancel the import.
		_ = p.response.SetReadDeadline(time.Time{}) // it has just worked
	}
	return n, err
}

// An eventStream sends an upload's events as they come.
type eventStream struct {
	w      http.ResponseWriter
	reader *message.Reader

	mu     sync.Mutex
	lastAt time.Time
}

func (e *eventStream) report(progress engine.Progress) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if time.Since(e.lastAt) >= progressInterval {
		e.lastAt = time.Now()
		e.send(uploadEvent{Progress: &progress})
	}
}

// send ignores a client that has gone, which cancels the request.
func (e *eventStream) send(event uploadEvent) {
	e.w.Header().Set("Content-Type", "application/x-ndjson")
	line, _ := json.Marshal(event, e.reader.JSON()) // plain data always marshals
	_, _ = e.w.Write(append(line, '\n'))
	_ = http.NewResponseController(e.w).Flush()
}

// run ingests what has changed.
func (s *Studio) run(v *visit) error {
	report, err := s.Load.Run(v.r.Context(), ingest.RunRequest{}, engine.Silent)
	result, err := s.outcomeOf(v, "data.run", "", report, err)
	if err != nil {
		return err
	}
	return v.page("run", result)
}
