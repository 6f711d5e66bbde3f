package studio

import (
	"io/fs"
	"net/http"

	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/plan"
	"github.com/otflash/flash/mcp/app"
	"github.com/otflash/flash/mcp/oauth"
)

// Route adds the pages.
func (s *Studio) Route(mux *http.ServeMux) {
	mux.Handle("GET /assets/{name}", serveAssets(files, "assets/"))
	mux.Handle("GET /assets/charts/{name}", serveAssets(app.Assets, ""))
	const approval, confirmation = plan.ApprovalPath + "{id}", knowledge.ConfirmationPath + "{id}"
	for pattern, handle := range map[string]page{
		"GET /language":               chooseLanguage,
		"GET " + signInPath:           showSignIn,
		"POST " + signInPath:          s.signIn,
		"GET " + SetupPath:            s.showSetup,
		"POST " + SetupPath:           s.finishSetup,
		"GET " + oauth.AuthorizePath:  s.authorize,
		"POST " + oauth.AuthorizePath: s.authorize,
		"GET /uc/status":              s.signInStatus,
		"GET /{tenant}/{$}":           s.embedded,

		"GET /{$}":                 signedIn(s.home),
		"POST /signout":            signedIn(s.signOut),
		"POST /grants/{id}/revoke": signedIn(s.revokeGrant),
		"GET /data":                s.inOntology(s.data),
		"GET /data/tables/{id}":    s.inOntology(s.table),
		"GET /data/documents/{id}": s.inOntology(s.document),
		"GET /data/search":         s.inOntology(s.search),
		"GET /data/graph":          s.inOntology(s.graph),
		"GET /data/sql":            s.inOntology(s.sql),
		"POST /data/sql":           s.inOntology(s.sql),
		"POST /data/export":        s.inOntology(s.export),
		"GET /dashboards":          s.inOntology(s.dashboards),
		"GET /dashboards/{id}":     s.inOntology(s.dashboard),
		"GET /answers/{id}":        s.inOntology(s.answer),
		"POST /reports":            s.inOntology(s.createReport),
		"GET /reports/{id}":        s.inOntology(s.report),
		"GET /ask":                 s.inOntology(s.conversation),
		"POST /ask/{action}":       signedIn(s.converse),
		"GET /approvals":           signedIn(s.approvals),
		"GET " + approval:          signedIn(s.approval),
		"POST " + approval:         signedIn(change(s.withPassword(s.decide), s.approval)),
		"GET " + confirmation:      signedIn(s.confirmation),
		"POST " + confirmation:     signedIn(change(s.withPassword(s.confirm), s.confirmation)),
		"GET /business":            signedIn(s.records),
		"GET /business/{id}":       signedIn(s.record),

		"GET /data/upload":                adminOnly(s.showUpload),
		"POST /data/run":                  adminOnly(s.run),
		"POST /data/reread":               adminOnly(s.reread),
		"POST /data/remove":               adminOnly(change(s.remove, s.inOntology(s.data))),
		"GET /config":                     adminOnly(s.samples),
		"GET /config/sample":              adminOnly(s.sample),
		"POST /config/sample":             adminOnly(s.createDraft),
		"GET /config/drafts/{id}":         adminOnly(s.draft),
		"GET /access":                     adminOnly(s.access),
		"POST /access/users":              adminOnly(change(s.withPassword(s.addUser), s.access)),
		"POST /access/policy":             adminOnly(change(s.withPassword(s.setPolicy), s.access)),
		"POST /access/grants/{id}/revoke": adminOnly(change(s.revokeAnyGrant, s.access)),
		"GET /access/users/{id}":          adminOnly(s.user),
		"POST /access/users/{id}":         adminOnly(change(s.withPassword(s.changeUser), s.user)),
		"POST /access/users/{id}/rules":   adminOnly(change(s.changeRule, s.user)),
		"POST /access/users/{id}/roles":   adminOnly(change(s.withPassword(s.giveSystemRole), s.user)),
		"POST /access/users/{id}/view-as": adminOnly(s.viewAs),
		"GET /audit":                      adminOnly(s.audit),
	} {
		mux.Handle(pattern, s.serve(handle, maxFormBytes))
	}
	mux.Handle("POST /audit", s.serve(adminOnly(s.audit), maxDraftBytes))
	mux.Handle("POST /config/drafts/{id}", s.serve(adminOnly(s.editDraft), maxDraftBytes))
	mux.Handle("POST /config", s.serve(adminOnly(s.uploadSample), maxUploadBytes))
	mux.Handle("POST /data/upload", s.serve(adminOnly(s.upload), maxUploadBytes))
}

func serveAssets(from fs.FS, folder string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=300")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		http.ServeFileFS(w, r, from, folder+r.PathValue("name"))
	}
}
