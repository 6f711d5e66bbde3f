package access_test

import (
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func TestATokenThatReadsNothingSaysSo(t *testing.T) {
	w, _ := openShop(t, access.Permission{})
	w.AddUser("bo", store.RoleReader)
	warnings := func(req access.TokenRequest) string {
		issued := expect.Must(w.Access.CreateToken(req))
		codes := engine.Map(issued.Warnings, func(w engine.Warning) string { return string(w.Code) })
		return strings.Join(codes, " ")
	}
	expect.Equal(t, warnings(access.TokenRequest{User: "ana"}), "")
	expect.Equal(t, warnings(access.TokenRequest{User: "bo"}), "TOKEN_READS_NOTHING")
	expect.Equal(t, warnings(access.TokenRequest{User: "ana", Scopes: []engine.Scope{engine.ScopeTableQuery}}),
		"TOKEN_READS_NO_TABLE")

	w.Allow("bo", access.Permission{})
	grants := expect.Must(w.Access.Grants(access.GrantFilter{User: "bo"}))
	for _, grant := range grants {
		expect.Equal(t, grant.ReadsNothing, !grant.Local)
	}
	expect.Equal(t, len(grants), 2)
}

func TestATokenIsListedWithItsNameAndExpiry(t *testing.T) {
	w, _ := openShop(t, access.Permission{})
	w.Clock.Advance(time.Hour)
	expect.Must(w.Access.CreateToken(access.TokenRequest{User: "ana", Name: " nightly 报表 ", TTL: day}))
	grants := expect.Must(w.Access.Grants(access.GrantFilter{User: "ana"}))
	last := grants[len(grants)-1]
	expect.Equal(t, last.Client+": "+last.Name, "token: nightly 报表")
	expect.Equal(t, last.ExpiresAt.Sub(enginetest.Start), 25*time.Hour)

	for _, name := range []string{"two\nlines", strings.Repeat("名", 101)} {
		_, err := w.Access.CreateToken(access.TokenRequest{User: "ana", Name: name})
		expect.Refused(t, engine.CodeInvalidArgument, err)
	}
}

func TestATokenSaysWhatItsUserLacks(t *testing.T) {
	w, _ := openShop(t)
	req := access.TokenRequest{
		User: "ana", Ontologies: []string{"default"}, Scopes: []engine.Scope{engine.ScopeKnowledge},
	}
	refusal := expect.Refused(t, engine.CodeOntologyNotFound, expect.Failure(w.Access.CreateToken(req)))
	expect.Contains(t, refusal.Message, "ana may read no ontology")
	w.Allow("ana", access.Permission{})
	expect.Contains(t, expect.Must(w.Access.CreateToken(req)).Warnings[0].Message, "no knowledge base")
}
