package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/store"
)

const (
	maxCallsPerStep = 16
	maxResultBytes  = 64 << 10
)

const briefing = `You carry out one task in the ontology with id %s, using only the tools given. You cannot approve or confirm anything: a person does that.
End with your answer in plain text, and claim nothing that a tool result does not show.
`

var (
	errCancelled   = errors.New("cancelled")
	errInterrupted = errors.New("interrupted")
)

// A Call is one use of a tool, with the receipts that it gave.
type Call struct {
	Tool      string      `json:"tool"`
	Arguments string      `json:"arguments"`
	ErrorCode engine.Code `json:"errorCode,omitempty"`
	Receipts  []Receipt   `json:"receipts,omitempty"`
}

// A Receipt is the id of something that a tool's result vouches for. Kind is the field that held it.
type Receipt struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
}

var receiptKinds = []string{"receiptId", "contentSha256", "proposalId", "planId", "questionId"}

func receiptsIn(value any, found []Receipt) []Receipt {
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			if id, isText := inner.(string); isText && slices.Contains(receiptKinds, name) {
				found = append(found, Receipt{Kind: name, ID: id})
			}
			found = receiptsIn(inner, found)
		}
	case []any:
		for _, inner := range value {
			found = receiptsIn(inner, found)
		}
	}
	return found
}

// A worker takes one run on from its transcript, which it stores message by message.
type worker struct {
	*Service
	record
	caller   engine.Caller
	messages []Message
	savedAt  time.Time
}

func messageKey(run string, n int) string { return fmt.Sprintf("%s/%06d", run, n) }

// launch starts a run's worker. The caller holds mu.
func (s *Service) launch(caller engine.Caller, r record) {
	ctx, stop := context.WithCancelCause(context.Background())
	s.active[r.ID] = activity{grantID: r.GrantID, stop: stop}
	w := &worker{Service: s, record: r, savedAt: s.Now(), caller: engine.Caller{GrantID: caller.GrantID, UserID: caller.UserID, Only: r.Scopes, Ontology: r.OntologyID}}
	release := s.Hold()
	s.workers.Go(func() {
		defer release()
		defer stop(nil)
		budget, cancel := context.WithTimeoutCause(ctx, s.MaxTime-r.Spent, exhausted(s.MaxTime.String()))
		defer cancel()
		w.finish(ctx, w.work(budget))
	})
}

func exhausted(budget string) error {
	return engine.Errorf(CodeBudget, "The task used its budget of %s without finishing.", budget).Remedy("Start a smaller task with a new key.")
}

func (w *worker) finish(ctx context.Context, failure error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.active, w.ID)
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errCancelled):
		w.Run.Status, w.Answer = Cancelled, ""
	case failure == nil:
		w.Run.Status = Completed
	case errors.Is(cause, errInterrupted):
		w.Run.Status = Interrupted
	default:
		w.Run.Status, w.Error = Failed, engine.Public(failure)
	}
	err := w.DB.Update(func(tx *store.Tx) error {
		return errors.Join(w.put(tx), tx.Audit(w.caller.Audit(w.Now(), "agent.end", w.ID+" "+w.Run.Status)))
	})
	if err != nil {
		slog.Error("a task's end was not stored", "run", w.ID, "error", err)
	}
}

func (w *worker) put(tx *store.Tx) error {
	now := w.Now()
	w.Spent, w.savedAt = w.Spent+now.Sub(w.savedAt), now
	return runs.Put(tx, w.ID, w.record)
}

// add stores a message together with the record, whose status a cancellation may have changed.
func (w *worker) add(ctx context.Context, message Message) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if errors.Is(context.Cause(ctx), errCancelled) {
		w.Run.Status = CancelRequested
	}
	w.messages = append(w.messages, message)
	return w.DB.Update(func(tx *store.Tx) error {
		return errors.Join(w.put(tx), transcripts.Put(tx, messageKey(w.ID, len(w.messages)-1), message))
	})
}

// unanswered returns the calls of the last reply that have no result yet.
func (w *worker) unanswered() []ToolCall {
	last := len(w.messages) - 1
	for w.messages[last].Role == "tool" {
		last--
	}
	return w.messages[last].ToolCalls[len(w.messages)-1-last:]
}

func (w *worker) work(ctx context.Context) error {
	err := w.DB.View(func(tx *store.Tx) (err error) {
		w.messages, err = transcripts.List(tx, w.ID+"/")
		return err
	})
	for resumed := true; err == nil; resumed = false {
		if last := w.messages[len(w.messages)-1]; last.Role == "assistant" && len(last.ToolCalls) == 0 {
			w.Answer = last.Content
			return nil
		}
		err = w.step(ctx, resumed)
	}
	return err
}

// step answers one call, or else asks the model. Rights are checked each time, as the transcript holds what was read under them.
func (w *worker) step(ctx context.Context, resumed bool) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	view, err := w.Access.View(w.caller, engine.OntologyRef{ID: w.OntologyID}, w.Scopes...)
	if err == nil && view.PolicyHash != w.PolicyHash {
		err = engine.Errorf(artifact.CodeRightsChanged, "Your permissions changed while the task ran.").Remedy("Start it again with a new key.")
	}
	if err != nil {
		return err
	}
	tools, instructions, err := w.Toolbox.Tools(w.caller)
	if err != nil {
		return err
	}
	tools = slices.DeleteFunc(tools, func(t Tool) bool { return t.Writes && w.Mode == modeQuery })
	if calls := w.unanswered(); len(calls) > 0 {
		return w.answer(ctx, tools, calls[0], resumed)
	}
	if w.Steps >= w.MaxSteps {
		return exhausted(fmt.Sprint(w.MaxSteps, " steps"))
	}
	system := Message{Role: "system", Content: fmt.Sprintf(briefing, w.OntologyID) + instructions}
	reply, err := w.Client.Complete(ctx, append([]Message{system}, w.messages...), tools)
	if err != nil {
		return err
	}
	if w.Steps++; len(reply.ToolCalls) == 0 && (reply.Cut || strings.TrimSpace(reply.Content) == "") {
		return engine.Errorf(CodeNoAnswer, "The model's answer was empty or cut short.").Retry().Remedy("Send start again with the same key to have it try once more.")
	}
	reply.ToolCalls = reply.ToolCalls[:min(len(reply.ToolCalls), maxCallsPerStep)]
	for i := range reply.ToolCalls {
		if call := &reply.ToolCalls[i]; call.ID == "" || call.Type == "" {
			call.ID, call.Type = fmt.Sprintf("call_%d_%d", w.Steps, i), "function"
		}
	}
	return w.add(ctx, reply)
}

// answer gives the model a call's result or, so that it can do better, the call's error.
func (w *worker) answer(ctx context.Context, tools []Tool, call ToolCall, resumed bool) error {
	name, arguments := call.Function.Name, string(call.Function.Arguments)
	noted := Call{Tool: fmt.Sprintf("%.80s", name), Arguments: fmt.Sprintf("%.2000s", arguments)}
	var result []byte
	var failure *engine.Error
	switch at := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == name }); {
	case at < 0:
		names := engine.Map(tools, func(t Tool) string { return t.Name })
		failure = engine.Errorf(engine.CodeInvalidArgument, "This task has no tool %.80q.%s", name, engine.Suggest(name, names)).Remedy("Use one of the tools given.")
	case resumed && tools[at].Writes:
		failure = engine.OutcomeUnknown("The task was interrupted during this call")
	default:
		var isError bool
		if result, isError = w.Toolbox.Call(ctx, w.caller, name, []byte(arguments)); isError && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		var value any
		if _ = json.Unmarshal(result, &value); isError { // a tool's result is always JSON
			_ = json.Unmarshal(result, &failure)
		}
		noted.Receipts = slices.Compact(slices.SortedFunc(slices.Values(receiptsIn(value, nil)), func(a, b Receipt) int { return strings.Compare(a.Kind+a.ID, b.Kind+b.ID) }))
		if len(result) > maxResultBytes {
			failure = engine.Errorf(engine.CodeInvalidArgument, "The call was made, but its result is larger than %d KiB.", maxResultBytes>>10).Remedy("Ask for less at once.")
		}
	}
	if failure != nil {
		noted.ErrorCode = failure.Code
		result, _ = json.Marshal(failure) // an Error always marshals
	}
	w.Calls = append(w.Calls, noted)
	return w.add(ctx, Message{Role: "tool", ToolCallID: call.ID, Content: string(result)})
}
