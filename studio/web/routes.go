package web

import (
	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/knowledge/confirm"
	"github.com/otflash/flash/mcp/oauth"
	"github.com/otflash/flash/store"
)

// A page answers a visit, which has passed the checks of its route.
type page func(*visit) error

// A route is a page with the least role that may open it, and its section of the navigation.
type route struct {
	pattern string
	role    store.Role
	section string
	handle  page
}

const (
	anyone store.Role = ""
	reader            = store.RoleReader
	author            = store.RoleAuthor
	admin             = store.RoleAdmin
)

// forScript is the section of the routes that answer a script, in JSON.
const forScript = "script"

// Patterns lists the routes of the pages.
func Patterns() []string {
	return engine.Map(new(Studio).routes(), func(r route) string { return r.pattern })
}

func (s *Studio) routes() []route {
	return []route{
		{"GET /language", anyone, "", chooseLanguage},
		{"GET /theme", anyone, "", chooseTheme},
		{"GET " + signInPath, anyone, "", showSignIn},
		{"POST " + signInPath, anyone, "", s.signIn},
		{"GET " + providerPath, anyone, "", s.signInAtProvider},
		{"GET " + CallbackPath, anyone, "", s.returnFromProvider},
		{"GET " + SetupPath, anyone, "", s.showSetup},
		{"POST " + SetupPath, anyone, "", s.finishSetup},
		{"GET " + oauth.AuthorizePath, anyone, "", s.authorize},
		{"POST " + oauth.AuthorizePath, anyone, "", s.authorize},
		{"POST /signout", reader, "", s.signOut},
		{"GET /session", reader, forScript, tellSession},
		{"GET /account", reader, "", showAccount},
		{"POST /account", reader, "", s.vouched(s.changePassword, showAccount)},
		{"POST /account/link", reader, "", s.vouched(s.linkOwnAccount, showAccount)},

		{"GET /{$}", reader, "home", s.showHome},
		{"POST /grants/{id}/revoke", reader, "home", s.revokeGrant},

		{"GET /{tenant}/{$}", anyone, "", s.showEmbedded},
		{"GET /uc/status", anyone, forScript, s.tellStatus},
		{"GET /o/{ontology}/ask", reader, "ask", s.showAsk},
		{"POST /o/{ontology}/ask/suggest", reader, forScript, s.suggest},
		{"POST /o/{ontology}/ask/analyses", reader, forScript, s.startAnalysis},
		{"GET /o/{ontology}/ask/analyses/{id}", reader, forScript, s.readAnalysis},
		{"POST /o/{ontology}/ask/analyses/{id}", reader, forScript, s.refineAnalysis},
		{"POST /o/{ontology}/ask/analyses/{id}/adjust", reader, forScript, s.adjustAnalysis},
		{"POST /o/{ontology}/ask/analyses/{id}/keep", reader, forScript, s.keepInPlace},
		{"GET /o/{ontology}/ask/starters", reader, forScript, s.listStarters},
		{"POST /o/{ontology}/ask/tasks", reader, forScript, s.startTask},
		{"GET /o/{ontology}/ask/tasks/{id}", reader, forScript, s.readTask},
		{"POST /o/{ontology}/ask/tasks/{id}/cancel", reader, forScript, s.cancelTask},

		{"GET /o/{ontology}/explore", reader, "explore", s.showExplore},

		{"GET /o/{ontology}/dashboards", reader, "dashboards", s.showBoards},
		{"GET /o/{ontology}/dashboards/{id}", reader, "dashboards", s.showDashboard},
		{"GET /o/{ontology}/dashboards/{id}/values", reader, forScript, s.searchValues},
		{"GET /o/{ontology}/dashboards/{id}/edit", author, "dashboards", s.showArrange},
		{"POST /o/{ontology}/dashboards/{id}/edit", author, "dashboards", s.arrange},
		{"POST /o/{ontology}/pin", author, "dashboards", s.pin},
		{"GET /o/{ontology}/metric", reader, "dashboards", s.showMetric},
		{"GET /o/{ontology}/answers/{id}", reader, "dashboards", s.showAnswer},
		{"POST /o/{ontology}/answers", author, "dashboards", s.keepByForm(true)},
		{"POST /o/{ontology}/published/{id}", author, "dashboards", s.changePublished},
		{"POST /o/{ontology}/saved", reader, "dashboards", s.keepByForm(false)},
		{"POST /o/{ontology}/saved/{id}", reader, "dashboards", s.changeSaved},
		{"GET /o/{ontology}/reports/{id}", reader, "dashboards", s.showReport},
		{"POST /o/{ontology}/reports", reader, "dashboards", s.createReport},

		{"GET /o/{ontology}/data", reader, "data", s.showData},
		{"GET /o/{ontology}/graph", reader, "data", s.showGraph},
		{"GET /o/{ontology}/search", reader, "data", s.showSearch},
		{"GET /o/{ontology}/tables/{id}", reader, "data", s.showTable},
		{"GET /o/{ontology}/documents/{id}", reader, "data", s.showDocument},
		{"GET /o/{ontology}/documents/{id}/original", reader, "data", s.sendOriginal},
		{"GET /o/{ontology}/sql", reader, "data", s.showSQL},
		{"POST /o/{ontology}/sql", reader, "data", s.runSQL},
		{"POST /o/{ontology}/export", reader, "data", s.export},
		{"GET /o/{ontology}/reading", admin, "data", s.showReading},
		{"POST /o/{ontology}/reading", admin, "data", s.reread},
		{"POST /o/{ontology}/reading/files", admin, "data", s.changeFiles},
		{"GET /o/{ontology}/meaning", admin, "data", s.showMeaning},
		{"POST /o/{ontology}/meaning", admin, "data", s.changeMeaning},
		{"GET /o/{ontology}/meaning/table", admin, "data", s.showTableMeaning},
		{"POST /o/{ontology}/meaning/table", admin, "data", s.changeTableMeaning},
		{"GET /o/{ontology}/metrics", admin, "data", s.showMetrics},
		{"GET /o/{ontology}/metrics/form", admin, "data", s.showMetricForm},
		{"POST /o/{ontology}/metrics/form", admin, "data", s.changeMetric},
		{"POST /o/{ontology}/remove", admin, "data", s.remove},
		{"POST /o/{ontology}/discard", admin, "upload", s.removeOntology},
		{"GET /upload", admin, "upload", s.showUpload},
		{"POST /upload", admin, forScript, s.upload},
		{"POST /run", admin, "upload", s.run},
		{"GET /sources", admin, "sources", s.showSources},
		{"POST /sources", admin, "sources", s.runSource},
		{"GET /sources/new", admin, "sources", showLogin},
		{"POST /sources/new", admin, "sources", s.vouched(s.addDatabase, showLogin)},

		{"GET /configure", admin, "configure", s.showSamples},
		{"GET /configure/fields", admin, "configure", s.showFields},
		{"POST /configure/fields", admin, "configure", s.chooseFields},
		{"GET /configure/drafts/{id}", admin, "configure", s.showDraft},
		{"POST /configure/drafts/{id}", admin, "configure", s.editDraft},
		{"POST /configure/drafts/{id}/propose", admin, "configure", s.propose},
		{"GET /configure/drafts/{id}/review", admin, "configure", s.showReview},
		{"POST /configure/drafts/{id}/apply", admin, "configure", s.applyDraft},
		{"POST /configure/drafts/{id}/discard", admin, "configure", s.discardDraft},

		{"GET /approvals", reader, "approvals", s.showApprovals},
		{"GET /approvals/decided", reader, "approvals", s.showDecided},
		{"POST " + approval.ApprovalPath + "{id}/dismiss", reader, "approvals", s.dismissNotice},
		{"GET " + approval.ApprovalPath + "{id}", reader, "approvals", s.showPlan},
		{"POST " + approval.ApprovalPath + "{id}", reader, "approvals", s.decide},
		{"GET " + confirm.ConfirmationPath + "{id}", admin, "approvals", s.showQuestion},
		{"POST " + confirm.ConfirmationPath + "{id}", admin, "approvals", s.vouched(s.confirm, s.showQuestion)},
		{"POST " + confirm.ConfirmationPath + "{id}/reject", admin, "approvals", s.rejectQuestion},
		{"GET /business", reader, "business", s.showSystem},
		{"GET /business/record", reader, "business", s.showRecord},
		{"GET /business/command", reader, "business", s.showCommand},
		{"POST /business/command", reader, "business", s.runCommand},

		{"GET /access", admin, "access", s.showUsers},
		{"POST /access", admin, "access", s.vouched(s.addUser, s.showUsers)},
		{"GET /access/users/{id}", admin, "access", s.showUser},
		{"POST /access/users/{id}", admin, "access", s.changeUser},
		{"POST /access/users/{id}/link", admin, "access", s.vouched(s.linkUser, s.showUser)},
		{"GET /access/users/{id}/view", admin, "access", s.viewAs},
		{"GET /access/groups", admin, "access", s.showGroups},
		{"POST /access/groups", admin, "access", s.addGroup},
		{"GET /access/groups/{id}", admin, "access", s.showGroup},
		{"POST /access/groups/{id}", admin, "access", s.changeGroup},
		{"GET /access/grants", admin, "access", s.showGrants},
		{"POST /access/grants", admin, "access", s.vouched(s.createToken, s.showGrants)},
		{"GET /access/policy", admin, "access", s.showPolicies},
		{"POST /access/policy", admin, "access", s.vouched(s.setPolicy, s.showPolicies)},
		{"GET /audit", admin, "audit", s.showAudit},
		{"POST /audit/export", admin, "audit", s.exportAudit},
		{"GET /audit/checks", admin, "audit", s.showChecks},
		{"POST /audit/checks", admin, "audit", s.check},
	}
}
