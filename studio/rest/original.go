package rest

import (
	"bytes"
	"mime"
	"net/http"
	"time"

	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/store"
)

func (a api) readOriginal(c *call) func() (any, error) {
	id, _ := store.ParseID(c.PathValue("document")) // what is no id names no document
	version := store.ID(c.number("version"))
	return func() (any, error) { return a.Knowledge.Original(c.caller, c.ontology, id, version) }
}

// SendOriginal sends a PDF to be shown, and any other file to be saved: a web page would run with the Studio's cookies.
func SendOriginal(w http.ResponseWriter, r *http.Request, original knowledge.Original) {
	kind, disposition := "application/octet-stream", "attachment"
	if original.IsPDF() {
		kind, disposition = "application/pdf", "inline"
	}
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Content-Disposition",
		mime.FormatMediaType(disposition, map[string]string{"filename": original.Name}))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(original.Data))
}
