package web

import (
	"bytes"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
)

// basePolicy lets a page load and call this server alone, and run no inline script or style.
const (
	basePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; " +
		"img-src 'self'; connect-src 'self'; base-uri 'none'"
	ownForms = "; form-action 'self'"
	unframed = "; frame-ancestors 'none'"
)

var securityHeaders = map[string]string{
	"Content-Security-Policy": basePolicy + ownForms + unframed,
	"Cache-Control":           "no-store",
	// Under no-referrer a browser would send our own forms with the Origin "null".
	"Referrer-Policy":        "same-origin",
	"X-Content-Type-Options": "nosniff",
	"X-Frame-Options":        "DENY",
}

// parsedPages holds each file of pages/, which defines "title" and "main", with the files of pages/parts/.
// It is parsed on first use.
var parsedPages = sync.OnceValue(func() map[string]func() *template.Template {
	names, _ := fs.Glob(files, "pages/*.html") // the pattern is valid
	parsed := map[string]func() *template.Template{}
	for _, name := range names {
		parsed[strings.TrimSuffix(path.Base(name), ".html")] = sync.OnceValue(func() *template.Template {
			return template.Must(template.New("").Funcs(formats).ParseFS(files, "pages/parts/*.html", name))
		})
	}
	return parsed
})

// A templateData is what a template sees: the visit, and its own data in Page.
type templateData struct {
	*visit
	Page any
}

// With gives a nested template its data.
func (v *visit) With(data any) templateData { return templateData{v, data} }

// part renders one definition of pages/NAME.html.
func (v *visit) part(name, definition string, data any) (string, error) {
	var html bytes.Buffer
	err := parsedPages()[name]().ExecuteTemplate(&html, definition, v.With(data))
	return html.String(), err
}

// show renders pages/NAME.html within the layout.
func (v *visit) show(status int, name string, data any) error {
	html, err := v.part(name, "layout", data)
	if isRefused := status >= http.StatusBadRequest && len(v.r.PostForm) > 0; isRefused && err == nil {
		html, err = sentForm{v.r.URL.Path, v.r.PostForm, v.Say("form", "retype")}.refill(html)
	}
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = io.WriteString(v.w, html) // a client that has gone needs no answer
	return nil
}

// page is show with the status that the visit's Failure calls for.
func (v *visit) page(name string, data any) error {
	if v.Failure != nil {
		return v.show(v.Failure.Class().HTTPStatus(), name, data)
	}
	return v.show(http.StatusOK, name, data)
}

func (v *visit) answer(status int, value any) {
	v.w.Header().Set("Content-Type", "application/json")
	v.w.WriteHeader(status)
	_ = json.MarshalWrite(v.w, value, v.reader().JSON()) // a client that has gone needs no answer
}

// reply answers a script with a method's outcome.
func (v *visit) reply(value any, err error) error {
	if err == nil {
		v.answer(http.StatusOK, value)
	}
	return err
}

// decode reads what a script sent.
func (v *visit) decode(into any) error {
	body, err := io.ReadAll(http.MaxBytesReader(v.w, v.r.Body, maxFormBytes))
	if err != nil {
		return &problem{class: engine.TooLarge, Key: "problem.large"}
	}
	return engine.DecodeStrictly("body", body, into)
}
