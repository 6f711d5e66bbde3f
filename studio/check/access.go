package check

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
)

func (r *run) status(method, path, token, body string) int {
	return r.http(method, path, token, body, nil).StatusCode //nolint:bodyclose // http has closed it
}

func (r *run) discovery() {
	var resource struct {
		Resource string   `json:"resource"`
		Servers  []string `json:"authorization_servers"`
	}
	var server struct {
		Issuer  string   `json:"issuer"`
		Methods []string `json:"code_challenge_methods_supported"`
	}
	documents := map[string]any{
		"oauth-protected-resource/mcp": &resource, "oauth-authorization-server": &server, "flash-receipt-keys": &r.keys,
	}
	for path, into := range documents {
		r.http(http.MethodGet, "/.well-known/"+path, "", "", into) //nolint:bodyclose // http has closed it
	}
	r.expect(server.Issuer != "" && slices.Contains(resource.Servers, server.Issuer) &&
		slices.Contains(server.Methods, "S256"),
		"The resource %s names the issuer %s, which offers PKCE.", resource.Resource, server.Issuer)
	r.expect(strings.EqualFold(server.Issuer, r.URL), "The issuer is the URL that was checked.")
	skipUnless(r.Token != "", "The rest needs a token: set FLASH_ACCESS_TOKEN.")

	legacy := r.connect("/mcp", r.Token, "2025-11-25")
	r.agent = r.connect("/mcp", r.Token, "2026-07-28")
	r.expect(slices.Equal(legacy.tools, r.agent.tools),
		"Version %s offers the same %d tools in protocols %s and %s.", r.agent.InitializeResult().ServerInfo.Version,
		len(r.agent.tools), r.agent.InitializeResult().ProtocolVersion, legacy.InitializeResult().ProtocolVersion)
	resources, err := r.agent.ListResources(r.ctx, nil)
	must(err)
	r.saw("It has %d built-in resources.", len(resources.Resources))
}

const tableCall = `{"jsonrpc":"2.0","id":1,"method":"tools/call",` +
	`"params":{"name":"dfc_table","arguments":{"action":"query","sql":"SELECT 1"}}}`

func (r *run) authorization() {
	anonymous := r.http(http.MethodPost, "/mcp", "", tableCall, nil) //nolint:bodyclose // http has closed it
	r.expect(anonymous.StatusCode == http.StatusUnauthorized &&
		strings.Contains(anonymous.Header.Get("WWW-Authenticate"), "resource_metadata"),
		"A call without a token gets 401, which leads to the metadata.")
	r.expect(r.status(http.MethodPost, "/mcp", engine.NewID("flash"), tableCall) == http.StatusUnauthorized,
		"An unknown token gets 401.")
	r.needs("dfc_ontologies")
	r.expect(r.status(http.MethodPost, "/mcp/business", r.Token, tableCall) == http.StatusUnauthorized,
		"This token gets 401 at /mcp/business.")
	if r.Narrow != "" {
		r.expect(r.status(http.MethodPost, "/mcp", r.Narrow, tableCall) == http.StatusForbidden,
			"A query without its scope gets 403.")
	}
	all := call[engine.List[engine.Resource]](r.agent, "dfc_ontologies", args{"pageSize": engine.MaxPageSize}).Items
	r.saw("The token reads the ontologies %q.", engine.Map(all, func(o engine.Resource) string { return o.Name }))
	r.refuses(r.agent, "An ontology outside the Grant",
		"dfc_ontology_resources", args{"ontologyId": "9007199254740993"})
	for _, ontology := range all {
		chosen := r.Ontology == "" || strings.EqualFold(ontology.Name, r.Ontology)
		if chosen && (r.ontology.ID == 0 || len(r.resources("tables")) == 0) {
			r.ontology = ontology
		}
	}
	r.expect(r.Ontology == "" || r.ontology.ID != 0, "The steps use %q.", cmp.Or(r.Ontology, r.ontology.Name))
}

func (r *run) resources(kind string) []engine.Resource {
	return call[map[string]engine.List[engine.Resource]](r.agent,
		"dfc_ontology_resources", r.in(args{"resourceTypes": []string{kind}}))[kind].Items
}
