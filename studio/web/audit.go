package web

import (
	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/audit"
	"github.com/otflash/flash/engine/trust/receipt"
	"github.com/otflash/flash/store"
)

type auditPage struct {
	Lines []audit.Line
	// Older is the number from which the next page goes on, if there is one.
	Older store.ID
}

func (v *visit) auditFilter() audit.Filter {
	return audit.Filter{
		Text: v.text("q"), User: v.trimmed("user"), Client: v.trimmed("client"), Table: v.trimmed("table"),
		Since: v.trimmed("since"), Until: v.trimmed("until"), InLocalTime: true,
	}
}

// exportAudit sends every entry that the search would find.
func (s *Studio) exportAudit(v *visit) error {
	req := audit.Export{Filter: v.auditFilter(), Format: audit.Format(v.Value("format"))}
	file := &download{w: v.w, name: "audit." + string(req.Format)}
	_, err := s.Audit.ExportAs(v.r.Context(), v.caller, req, file)
	return file.end(v, s.showAudit, err)
}

func (s *Studio) showAudit(v *visit) error {
	search := audit.Request{Filter: v.auditFilter(), Before: idOf(v.Value("before")), Limit: engine.DefaultPageSize + 1}
	lines, err := s.Audit.Search(v.caller, search)
	if engine.HasCode(err, engine.CodeInvalidArgument) || engine.HasCode(err, engine.CodeUserNotFound) {
		v.Failure, err = v.Worded(err), nil
	}
	if err != nil {
		return err
	}
	p := auditPage{Lines: lines[:min(len(lines), engine.DefaultPageSize)]}
	if len(lines) > len(p.Lines) {
		p.Older = p.Lines[len(p.Lines)-1].Seq
	}
	return v.page("audit", p)
}

type checksPage struct {
	Chain    *audit.Check
	Result   *engine.TableResult
	Replayed bool
	// Uncovered names the fields that were saved beside the result.
	Uncovered []string
}

func (s *Studio) showChecks(v *visit) error { return v.page("checks", checksPage{}) }

// check verifies the audit chain, or a saved result against its receipt.
func (s *Studio) check(v *visit) error {
	if v.Value("do") == "chain" {
		chain, err := s.Audit.Verify()
		if err != nil {
			return v.again(s.showChecks, err)
		}
		return v.page("checks", checksPage{Chain: &chain})
	}
	saved, replay := []byte(v.Value("saved")), v.Value("replay") != ""
	result, err := receipt.Verify(saved, s.Signer.Keys())
	if err == nil && replay {
		err = s.Query.Replay(v.r.Context(), result)
	}
	if err != nil {
		return v.again(s.showChecks, err)
	}
	return v.page("checks", checksPage{Result: &result, Replayed: replay, Uncovered: receipt.Uncovered(saved)})
}
