package web

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func TestAScriptGetsAFailureInTheVisitorsLanguageWithItsClassesStatus(t *testing.T) {
	for _, c := range []struct {
		name   string
		err    error
		status int
		says   string
	}{
		{"the Studio's own", errSwitchedOff, 403, "此功能已在设置中关闭。"},
		{"invalid", message.Error(engine.CodeTimeout, "common/timeout"), 400, "请求超时。 请缩小单次请求的范围。"},
		{"not found", message.Error(engine.CodeTableNotFound, "access/no_table_with_id", 7), 404, "没有编号为 7"},
		{"unexpected", http.ErrBodyNotAllowed, 500, "Flash 发生了意外故障。"},
	} {
		t.Run(c.name, func(t *testing.T) {
			response := httptest.NewRecorder()
			v := &visit{w: response, Language: "zh", script: true}
			v.showProblem(v.problemOf(c.err))
			expect.Equal(t, response.Code, c.status)
			expect.Contains(t, response.Body.String(), c.says)
		})
	}
}

func TestTheNextPageIsNeverOnAnotherSite(t *testing.T) {
	for next, want := range map[string]string{
		"/audit?q=a":            "/audit?q=a",
		"":                      "/",
		"https://other.example": "/",
		"//other.example":       "/",
		`/\other.example`:       "/",
		"/\t/other.example":     "/",
	} {
		v := &visit{r: httptest.NewRequest(http.MethodGet, "/signin?next="+url.QueryEscape(next), nil)}
		expect.Equal(t, v.next(), want)
	}
}
