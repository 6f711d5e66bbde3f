package release_test

import (
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/meaning/release"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func TestAMistakeInACandidateIsNamed(t *testing.T) {
	s := openShop(t)
	for _, c := range []struct{ name, old, changed, says string }{
		{"repeated key", `["number"]`, `["area"]`, "is not unique: values repeat, such as East (3 rows)."},
		{"key with gaps", `["id"]`, `["id", "level"]`, `has gaps in "tier", such as NULL (1 rows).`},
		{"no key", `["id"]`, `[]`, "has a key of 1 to"},
		{"unknown key", `["id"]`, `["no"]`, `no property of Customer named "no"`},
		{"cardinality", "many_to_one", "one_to_one", `is not one_to_one: values of "customer_id" repeat in "sales"`},
		{"unknown cardinality", "many_to_one", "some", "cardinality is one of"},
		{"orphans", `"property": "buyer"`, `"property": "area"`, "does not resolve"},
		{"link types", `"property": "buyer"`, `"property": "price"`, `"price" is a number and "id" is text`},
		{"bare decimal", `"amount"`, `"amount", "type": "DECIMAL"`, "precision and scale"},
		{"other type", `"amount"`, `"amount", "type": "BIGINT"`, "not the declared type"},
		{"unknown column", `"amount"`, `"amont"`, `Did you mean "amount"?`},
		{"fingerprint", `["id"]`, `["id"], "bindingFingerprint": "0"`, "fingerprint"},
		{"one table twice", s.source("customers"), s.source("sales"), `is the source of "Order" already`},
		{"no source", "table:", "view:", "is not a sourceAssetRef"},
		{"name twice", `"name": "buyers"`, `"name": "ORDER"`, "is used twice"},
		{"circular formula", "takings - buyers", "spread + 1", `no measure named "spread"`},
		{"constant formula", "takings - buyers", "1", "reads at least one measure"},
		{"two forms", `"formula"`, `"aggregate": "sum", "formula"`, "or else only a formula"},
	} {
		t.Run(c.name, func(t *testing.T) {
			proposal := s.Propose(s.ana, artifact.Model, strings.Replace(s.candidate, c.old, c.changed, 1))
			expect.Contains(t, issuesOf(proposal), c.says)
			expect.Refused(t, release.CodeUnsatisfied, expect.Failure(s.TryPlan(s.ana, proposal)))
		})
	}
}

func TestAKeyThatStopsBeingUniqueStopsTheApply(t *testing.T) {
	s := openShop(t)
	plan := s.Approved(s.ana, s.propose())
	s.Import("sales.csv", sales+"4,c3,East,5.00,completed,4\n")
	expect.Refused(t, release.CodeUnsatisfied, expect.Failure(s.TryApply(s.ana, plan)))
}

func TestAnAuthorWhoReadsSomeRowsCannotProveAKey(t *testing.T) {
	s := openShop(t)
	s.Allow("ana", access.Permission{Table: "sales", Rows: "region = 'East'"})
	_, err := s.TryPlan(s.ana, s.propose())
	expect.Equal(t, expect.Refused(t, release.CodeIncomplete, err).NextAction, "REQUEST_SOURCE_ACCESS")
}

func TestAFingerprintIgnoresTheOrderOfFields(t *testing.T) {
	s := openShop(t)
	bind := func(columns ...string) release.Binding {
		fields := engine.Map(columns, func(name string) store.Field { return store.Field{SourceField: name} })
		req := release.SchemaRequest{Source: s.source("sales"), Fields: fields}
		return expect.Must(s.Models.TableSchema(s.ana, enginetest.Only, req))
	}
	binding := bind("REGION", "amount")
	expect.Contains(t, asJSON(binding), `"bindingVersion":4`, `"sourceField":"region","type":"VARCHAR"}`, `"scale":2`)
	expect.Equal(t, bind("amount", "region", "amount").Fingerprint, binding.Fingerprint)
	expect.Equal(t, bind("amount").Fingerprint == binding.Fingerprint, false)
}
