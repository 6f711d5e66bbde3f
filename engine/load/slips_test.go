package load_test

import (
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store/catalog"
)

func TestAnUploadedDocumentIsOfferedAsItsNamesakesNewVersion(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	upload := func(name, text, base string, replace bool) (load.Report, error) {
		req := load.ImportRequest{ImportRequest: ingest.ImportRequest{Replace: replace}, KnowledgeBase: base}
		return w.Load.ImportUpload(t.Context(), receive(t, w, name, text), req, engine.Silent)
	}
	refusal := func(code engine.Code) string {
		return expect.Refused(t, code, expect.Failure(upload("tax.md", "Other.", "", false))).Message
	}
	first := expect.Must(upload("tax.md", "Ten percent.", "policies", false)).Documents[0]
	expect.Contains(t, refusal(engine.CodeNameTaken), `"policies" has a document "tax"`)
	second := expect.Must(upload("Tax.txt", "Twelve percent.", "", true)).Documents[0]
	expect.Equal(t, []any{second.ID, second.Version.String()}, []any{first.ID, "2"})

	expect.Must(w.Load.Remove(t.Context(), load.RemoveRequest{RemoveRequest: ingest.RemoveRequest{Name: "tax"}}))
	expect.Contains(t, refusal(engine.CodeNameTaken), "was removed from")
	expect.Equal(t, expect.Must(upload("tax.md", "None.", "", true)).Documents[0].KnowledgeBase, "policies")
	expect.Equal(t, len(w.Run().Documents), 1)

	expect.Must(upload("tax.md", "A twin, on purpose.", "drafts", false))
	expect.Contains(t, refusal(engine.CodeInvalidArgument), "policies and drafts")
}

func TestOnlyAnEmptyOntologyIsRemovedAndNeverTheLast(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	remove := func(name string) error {
		view := expect.Must(w.Access.View(w.Admin, engine.OntologyRef{Name: name}))
		return w.Load.RemoveOntology(t.Context(), view, w.Listers)
	}
	for _, file := range []string{"typo.csv", "typo.md"} {
		expect.Must(w.TryImport(ingest.ImportRequest{Paths: []string{w.Write(file, "a\n1\n")}, Ontology: "retial"}))
		expect.Contains(t, expect.Refused(t, engine.CodeInvalidArgument, remove("retial")).Message, "not empty")
		expect.Must(w.Load.Remove(t.Context(), load.RemoveRequest{RemoveRequest: ingest.RemoveRequest{Name: "typo"}}))
		expect.OK(t, remove("retial"))
	}
	expect.Equal(t, len(expect.Must(w.DB.Directory()).Ontologies), 1)
	expect.Contains(t, expect.Refused(t, engine.CodeInvalidArgument, remove("default")).Message, "only ontology")
}

func TestAnUndoThatIsSentTwiceGoesBackOnce(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	req := ingest.TableRequest{Name: "t"}
	w.Import("t.csv", "a\n1\n")
	expect.Equal(t, expect.Must(w.Ingest.UndoOffer(req)).Earlier, nil)
	w.Import("t.csv", "a\n1\n2\n")
	w.Import("t.csv", "a\n1\n2\n3\n")
	offer := expect.Must(w.Ingest.UndoOffer(req))
	expect.Equal(t, offer.Earlier.Rows, 2)
	req.IfVersion = offer.Current
	expect.Must(w.Ingest.Undo(t.Context(), req, engine.Silent))
	expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(w.Ingest.Undo(t.Context(), req, engine.Silent)))
	expect.Equal(t, w.Rows(w.Admin, "SELECT COUNT(*) FROM t"), "2")
}

func TestAFilterIsWarnedOfAValueThatTheDataLacks(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("t.csv", "status,n\npaid,1\nopen,2\n")
	warnings := func(filter string, transforms ...catalog.Transform) string {
		c := expect.Must(catalog.Load(w.Root)).Catalog
		c.Pipelines.Sources[0].Transforms = transforms
		c.Metrics.Metrics = []catalog.Metric{{ID: "m", Source: "t", Expression: "SUM(n)", Filter: filter}}
		say := func(warning catalog.Issue) string { return message.Terminal.Say(warning.Message) }
		return strings.Join(engine.Map(expect.Must(w.Ingest.Warnings(t.Context(), &c, "")), say), "\n")
	}
	for filter, want := range map[string]string{
		"status = 'Paid'":                      "status holds 'paid', which does not match 'Paid'",
		"n > 0 AND 'payed' = t.Status":         "No stored row has 'payed'",
		"status IN ('paid', 'void')":           "No stored row has 'void'",
		"status NOT IN ('void', 'Open ')":      "status holds 'open'",
		"status <> 'PAID'":                     "status holds 'paid'",
		"status = 'paid' AND status <> 'void'": "",
		"UPPER(status) = 'PAID' OR n = '7'":    "",
	} {
		got := warnings(filter)
		if !strings.HasPrefix(got, want) || strings.Contains(got, "\n") || want == "" && got != "" {
			t.Errorf("%s: got %q", filter, got)
		}
	}
	// Rows that were stored under other transforms prove nothing, so the file is read.
	loud := catalog.Transform{Kind: "derive", Name: "loud", Expression: "UPPER(status)"}
	expect.Equal(t, warnings("loud = 'PAID'", loud), "")
	expect.Contains(t, warnings("loud = 'VOID'", loud), "None of the first 2 rows has 'VOID'")
}
