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

func (s *Studio) showAudit(v *visit) error {
	search := audit.Search{Text: v.Value("q"), Before: idOf(v.Value("before")), Limit: engine.DefaultPageSize + 1}
	lines, err := s.Audit.Search(v.caller, search)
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
