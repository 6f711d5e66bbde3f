package studio

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
)

// auditWindow is how many of the latest entries a search reads.
const auditWindow = 20_000

func (s *Studio) audit(v *visit) error {
	var shown struct {
		Lines   []engine.AuditLine
		Pager   pager
		Window  int
		Chain   *engine.AuditCheck
		Checked *engine.TableResult
	}
	switch v.r.PostFormValue("check") {
	case "chain":
		if check, err := s.VerifyAudit(); !v.failed(err) {
			shown.Chain = &check
		}
	case "receipt":
		if result, err := engine.Verify([]byte(v.Value("saved")), s.Signer.Keys()); !v.failed(err) {
			shown.Checked = &result
		}
	}
	words := strings.Fields(strings.ToLower(v.Value("q")))
	limit := auditWindow
	if len(words) == 0 {
		limit = min(v.pageNumber(), auditWindow/engine.DefaultPageSize)*engine.DefaultPageSize + 1
	}
	lines, err := s.ReadAudit(engine.AuditRequest{User: v.Value("user"), Limit: limit})
	v.failed(err)
	lines = slices.DeleteFunc(lines, func(line engine.AuditLine) bool { return !mentions(line, words) })
	slices.Reverse(lines)
	page := engine.Paginate(lines, engine.Paging{Page: v.pageNumber()})
	shown.Lines, shown.Pager, shown.Window = page.Items, v.pager(page.HasMore), auditWindow
	return v.page("audit", shown)
}

func mentions(line engine.AuditLine, words []string) bool {
	parts := []string{line.User, line.Action, line.Subject, line.SQL, line.ErrorCode, line.GrantID}
	if line.Query != nil {
		parts = append(parts, line.Query.ReceiptID)
	}
	text := strings.ToLower(strings.Join(parts, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}
