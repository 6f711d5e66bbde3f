package studio

import (
	"bytes"
	"fmt"
	"html/template"
	"io/fs"
	"log/slog"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/store/catalog"
)

const (
	// sourcePolicy lets a page load only from this server. ECharts sets style attributes on the SVG that it draws.
	sourcePolicy = "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; img-src 'self'; base-uri 'none'"
	basePolicy   = sourcePolicy + "; frame-ancestors 'none'"
)

var templateFunctions = template.FuncMap{
	"json": func(value any) (string, error) {
		text, err := json.Marshal(value)
		return string(text), err
	},
	"yaml":    func(value any) string { return string(catalog.Render(value)) },
	"size":    func(bytes int64) string { return humanize.IBytes(uint64(bytes)) },
	"when":    func(at time.Time) string { return at.Format("2006-01-02 15:04") },
	"join":    strings.Join,
	"has":     slices.Contains[[]string],
	"list":    func(items ...string) []string { return items },
	"add":     func(a, b int) int { return a + b },
	"numeric": regexp.MustCompile("INT|DECIMAL|DOUBLE|FLOAT").MatchString,
	"cell": func(value any) string {
		if value == nil {
			return "—"
		}
		return fmt.Sprint(value)
	},
}

// A part is the data of a template in parts.html, with the visit that it is shown in.
type part struct {
	*visit
	Part any
}

// With hands data to a template in parts.html.
func (v *visit) With(data any) part { return part{v, data} }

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
		parsed[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(template.New("layout.html").Funcs(templateFunctions).ParseFS(files, "pages/layout.html", "pages/parts.html", name))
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

// page is show with the status that follows from the visit's Failure.
func (v *visit) page(name string, data any) error {
	if v.Failure != nil {
		return v.show(http.StatusBadRequest, name, data)
	}
	return v.show(http.StatusOK, name, data)
}

// reply answers a script with a value, or with {error}.
func (v *visit) reply(value any, err error) error {
	v.w.Header().Set("Content-Type", "application/json")
	if v.failed(err) {
		v.w.WriteHeader(http.StatusBadRequest)
		value = map[string]any{"error": v.Failure}
	}
	return json.MarshalWrite(v.w, value)
}

func (v *visit) showProblem(p *problem) {
	if err := v.show(p.status, "problem", p); err != nil {
		slog.Error("the error page failed", "error", err)
		http.Error(v.w, http.StatusText(p.status), p.status)
	}
}
