package message_test

import (
	"context"
	stdjson "encoding/json"
	"fmt"
	"io/fs"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

func TestEachReaderGetsTheirOwnRemedy(t *testing.T) {
	issue := catalog.Issue{File: "catalog/metrics.yaml", Line: 3, Message: phrase.From("x")}
	failure := message.Public(&catalog.Error{Issues: []catalog.Issue{issue}})
	for name, c := range map[string]struct {
		reader *message.Reader
		want   string
	}{
		"terminal": {
			message.Terminal, "catalog/metrics.yaml:3: x | Correct the catalog, then check it with `flash validate`.",
		},
		"English": {
			message.StudioEnglish,
			"catalog/metrics.yaml:3: x | An admin needs to correct the catalog, or the data that no longer fits it.",
		},
		"Chinese": {message.StudioChinese, "catalog/metrics.yaml:3：x | 需要由管理员修正目录配置，或修正与它不符的数据。"},
	} {
		t.Run(name, func(t *testing.T) {
			worded := c.reader.Error(failure)
			expect.Equal(t, worded.Message+" | "+worded.Remediation, c.want)
			expect.Equal(t, worded.Code, engine.CodeCatalogInvalid)
		})
	}
}

func TestAnArgumentStaysText(t *testing.T) {
	said := message.Agent.Say(phrase.Of("common/at_place", "{2} %s %d", "common/timeout"))
	expect.Equal(t, said, "{2} %s %d: common/timeout")
}

func TestAnArgumentIsQuotedAndCut(t *testing.T) {
	said := message.Agent.Say(phrase.Of("job/bad_key", "\n"+strings.Repeat("长", 500)))
	expect.Equal(t, said, `"\n`+strings.Repeat("长", 139)+`" cannot be an idempotency key.`)
}

func TestSuggestions(t *testing.T) {
	many := strings.Split("abcdefghijklmnopqrstuvwxyz", "")
	expect.Equal(t, message.Agent.Say(message.Suggest("sale", []string{"sales", "tale", "x"})),
		` Did you mean "sales" or "tale"?`)
	expect.Equal(t, message.StudioChinese.Say(message.Suggest("zzz", []string{"a", "b"})), `可用的有："a"、"b"。`)
	expect.Contains(t, message.Agent.Say(message.Suggest("12345", many)), `"s", "t" and more.`)
	expect.Equal(t, message.Agent.Say(message.Suggest("sale", nil)), "")
}

func TestAPositionIsAddedAndTakenAway(t *testing.T) {
	placed := message.At(message.Error(engine.CodeTimeout, "common/timeout"), engine.Position{Line: 2, Column: 7})
	expect.Equal(t, placed.Message, "Line 2, column 7: The call ran out of time.")
	expect.Equal(t, message.StudioChinese.Error(placed).Message, "第 2 行第 7 列：请求超时。")
	plain := message.Public(message.WithoutPosition(placed))
	expect.Equal(t, plain.Message, "The call ran out of time.")
	expect.Equal(t, plain.Position, nil)
}

func TestAStoredErrorCanStillBeWordedForAnyone(t *testing.T) {
	stored := expect.Must(stdjson.Marshal(message.Error(job.CodeKeyReused, "job/key_reused", "k1")))
	loaded := expect.Decode[*engine.Error](t, string(stored))
	expect.Equal(t, message.StudioChinese.Error(loaded).Message, `键 "k1" 已用于另一个请求。`)
}

func TestAnErrorThatAnotherBuildStoredKeepsItsWords(t *testing.T) {
	for name, phrases := range map[string]string{
		"without a phrase":       ``,
		"with an unknown id":     `,"phrase":{"id":"job/gone"},"remedy":{"id":"job/gone.remedy"}`,
		"with too few arguments": `,"phrase":{"id":"job/key_reused"}`,
	} {
		t.Run(name, func(t *testing.T) {
			stored := expect.Decode[*engine.Error](t,
				`{"message":"As it was.","remediation":"Call dfc_table."`+phrases+`}`)
			forAgent, forPerson := message.Agent.Error(stored), message.StudioChinese.Error(stored)
			expect.Equal(t, forAgent.Message+" "+forAgent.Remediation, "As it was. Call dfc_table.")
			expect.Equal(t, forPerson.Message+forPerson.Remediation, "As it was.")
		})
	}
}

func TestADoorWordsEverythingButWhatIsSigned(t *testing.T) {
	warning := message.Warning("NO_ROWS", "analysis/no_rows")
	sent := struct {
		Error  *engine.Error
		Notes  []engine.Warning
		Notice phrase.Phrase
		Result engine.TableResult
	}{
		message.Error(engine.CodeTimeout, "common/timeout"), []engine.Warning{warning},
		phrase.Of("common/cancelled"), engine.TableResult{Warnings: []engine.Warning{warning}},
	}
	text := string(expect.Must(json.Marshal(sent, message.StudioChinese.JSON())))
	expect.Contains(t, text,
		`"Error":{"errorCode":"TIMEOUT","message":"请求超时。","retryable":false,"remediation":"请缩小单次请求的范围。"}`,
		`"Notes":[{"code":"NO_ROWS","message":"没有符合条件的行。"}]`,
		`"Notice":"请求已取消。"`,
		`"warnings":[{"code":"NO_ROWS","message":"No row matches."}]`)
}

func TestAnUnexpectedCauseIsOnlyForTheOperator(t *testing.T) {
	cause := fmt.Errorf("read a part: %w", &fs.PathError{Op: "open", Path: "/secret/place", Err: fs.ErrPermission})
	public, candid := message.Public(cause), message.Candid(cause)
	expect.Equal(t, public.Code, engine.CodeInternal)
	expect.Contains(t, public.Remediation, public.CorrelationID)
	if sent := string(expect.Must(stdjson.Marshal(public))); strings.Contains(sent, "secret") {
		t.Errorf("the cause is in %s", sent)
	}
	expect.Equal(t, candid.Code, engine.CodeFileUnavailable)
	expect.Contains(t, candid.Message, "read a part: open /secret/place")
}

func TestKnownCausesAreRecognizedThroughWrapping(t *testing.T) {
	for cause, want := range map[error]engine.Code{
		syscall.ENOSPC:           engine.CodeDiskFull,
		context.DeadlineExceeded: engine.CodeTimeout,
		job.ErrCancelled:         engine.CodeCancelled,
		catalog.ErrChanged:       engine.CodeCatalogChanged,
	} {
		expect.Refused(t, want, fmt.Errorf("while working: %w", cause))
	}
}
