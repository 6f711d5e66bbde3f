package knowledge_test

import (
	"os"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func importWith(w *enginetest.Workspace, req knowledge.ImportRequest, path string) (knowledge.Report, error) {
	req.Files = []knowledge.File{{Path: path}}
	report, err := w.Knowledge.Import(w.T.Context(), req, engine.Silent)
	if err == nil && len(report.Failures) > 0 {
		return report, report.Failures[0].Error
	}
	return report, err
}

func importInto(w *enginetest.Workspace, base, name, content string) (knowledge.Report, error) {
	return importWith(w, knowledge.ImportRequest{KnowledgeBase: base}, w.Write(name, content))
}

func TestOnlyNewContentMakesANewVersion(t *testing.T) {
	w := withPolicy(t)
	same := w.Import("policy.md", policy).Documents[0]
	expect.Equal(t, same.Unchanged, true)
	changed := w.Import("policy.md", "Nothing comes back.").Documents[0]
	expect.Equal(t, changed.ID, same.ID)
	expect.Equal(t, changed.Version, 2)
	expect.Equal(t, len(search(w, "refunds")), 0)
}

func TestAnotherFileTakesADocumentsNameOnlyWithReplace(t *testing.T) {
	w := withPolicy(t)
	other := w.Write("other/policy.txt", "Nothing.")
	expect.Refused(t, engine.CodeNameTaken, expect.Failure(importWith(w, knowledge.ImportRequest{}, other)))
	expect.Equal(t, expect.Must(importWith(w, knowledge.ImportRequest{Replace: true}, other)).Documents[0].Version, 2)
	// The first file stays in data/, and is no longer read.
	expect.Equal(t, len(w.Run().Documents), 1)
	expect.Equal(t, contentOf(w.In("data/documents/policy.md")), policy)
}

func TestAnImportOverwritesNoCopyThatWasEdited(t *testing.T) {
	w := withPolicy(t)
	edited := w.Write(w.In("data/documents/policy.md"), "Mine.")
	expect.Refused(t, engine.CodeNameTaken, expect.Failure(importInto(w, "", "policy.md", "Theirs.")))
	expect.Equal(t, contentOf(edited), "Mine.")
}

func TestAnImportPutsNothingWhereAnotherKnowledgeBaseReads(t *testing.T) {
	w := enginetest.Open(t)
	w.Write(w.In("data/open.md"), "Open.")
	w.Declare(map[string]string{
		"ontologies": `ontologies: [{id: default, knowledge_bases: [{id: all, files: "data/**/*.md"}]}]`,
	})
	refused := expect.Refused(t, engine.CodeNameTaken, expect.Failure(importInto(w, "secret", "plans.md", "Secret.")))
	expect.Contains(t, refused.Message, `"all" would also read`)
}

func TestBadNamesAreRefused(t *testing.T) {
	w := enginetest.Open(t)
	for says, req := range map[string]knowledge.ImportRequest{
		`name "../a" is no plain relative path`:     {Name: "../a"},
		`ontology "a " begins or ends with a space`: {Ontology: "a "},
		`knowledge base "a\n" holds a control`:      {KnowledgeBase: "a\n"},
	} {
		err := expect.Failure(importWith(w, req, w.Write("a.md", "Text.")))
		expect.Contains(t, expect.Refused(t, engine.CodeInvalidArgument, err).Message, says)
	}
}

func TestARemovedDocumentKeepsItsFileAndStaysRemoved(t *testing.T) {
	w := withPolicy(t)
	_, file, err := w.Knowledge.Remove(knowledge.RemoveRequest{Name: "POLICY"}, engine.Actor{})
	expect.OK(t, err)
	w.Run()
	expect.Equal(t, len(search(w, "refunds")), 0)
	expect.Equal(t, contentOf(w.In(file)), policy)
}

func TestADocumentInTwoKnowledgeBasesIsRemovedFromTheOneNamed(t *testing.T) {
	w := withPolicy(t)
	expect.Must(importInto(w, "old", "old/policy.md", "Once, nothing came back."))
	_, _, err := w.Knowledge.Remove(knowledge.RemoveRequest{Name: "policy"}, engine.Actor{})
	expect.Contains(t, expect.Refused(t, engine.CodeInvalidArgument, err).Message,
		"documents in default and old in default")
	_, file, err := w.Knowledge.Remove(knowledge.RemoveRequest{Name: "policy", KnowledgeBase: "old"}, engine.Actor{})
	expect.OK(t, err)
	expect.Equal(t, file, "data/old/policy.md")
}

func TestStatusAndRunsFollowTheFiles(t *testing.T) {
	w := withPolicy(t)
	w.Import("gone.md", "Soon gone.")
	w.Import("same.md", "The same.")
	statuses := func() []string {
		_, documents, err := w.Knowledge.Status()
		expect.OK(t, err)
		return engine.Map(documents, func(d knowledge.DocumentStatus) string { return d.Name + " " + d.Freshness })
	}
	w.Write(w.In("data/documents/policy.md"), "Changed.")
	w.Write(w.In("data/documents/new.md"), "New.")
	expect.OK(t, os.Remove(w.In("data/documents/gone.md")))
	expect.Equal(t, statuses(), []string{"policy stale", "gone files missing", "same fresh", "new not ingested"})
	expect.Equal(t, w.Run().Removed, []string{"gone"})
	expect.Equal(t, statuses(), []string{"policy fresh", "same fresh", "new fresh"})
}

func TestAGapThatFormatOneStoredAsASentenceIsStillRead(t *testing.T) {
	doc := expect.Decode[knowledge.Document](t, `{"gaps": ["Pages [2] have no text layer and were not read."]}`)
	expect.Equal(t, message.StudioChinese.Say(doc.Gaps[0]), "Pages [2] have no text layer and were not read.")
}
