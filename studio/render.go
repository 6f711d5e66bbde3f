package studio

import (
	"bytes"
	"html/template"
	"io/fs"
	"log/slog"
	"net/http"
	"path"
	"strings"
	"sync"
)

// basePolicy lets a page load its stylesheet and icon, and nothing else.
const basePolicy = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'"

var securityHeaders = map[string]string{
	"Content-Security-Policy": basePolicy + "; form-action 'self'",
	"Cache-Control":           "no-store",
	// Under no-referrer a browser would send our own forms with the Origin "null".
	"Referrer-Policy":        "same-origin",
	"X-Content-Type-Options": "nosniff",
	"X-Frame-Options":        "DENY",
}

// templates holds each file of pages/, which defines "title" and "main", within layout.html.
var templates = sync.OnceValue(func() map[string]*template.Template {
	names, _ := fs.Glob(files, "pages/*.html") // the pattern is valid
	parsed := map[string]*template.Template{}
	for _, name := range names {
		parsed[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(template.ParseFS(files, "pages/layout.html", name))
	}
	return parsed
})

// show renders pages/NAME.html, which finds its own data in .Page.
func (v *visit) show(status int, name string, data any) error {
	var html bytes.Buffer
	err := templates()[name].Execute(&html, struct {
		*visit
		Page any
	}{v, data})
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = html.WriteTo(v.w) // a client that has gone needs no answer
	return nil
}

func (v *visit) showProblem(p *problem) {
	if err := v.show(p.status, "problem", p); err != nil {
		slog.Error("the error page failed", "error", err)
		http.Error(v.w, http.StatusText(p.status), p.status)
	}
}
