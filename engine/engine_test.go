package engine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func TestACodesClassGivesItsHTTPStatus(t *testing.T) {
	for code, want := range map[engine.Code]int{
		engine.CodeInvalidArgument:   400,
		engine.CodeQueryTimeout:      400,
		engine.CodeUnauthenticated:   401,
		engine.CodeInsufficientScope: 403,
		engine.CodeTableNotFound:     404,
		engine.CodeTooLarge:          413,
		engine.CodeInternal:          500,
		engine.CodeDiskFull:          503,
		"NEVER_DECLARED":             500,
	} {
		t.Run(string(code), func(t *testing.T) { expect.Equal(t, code.Class().HTTPStatus(), want) })
	}
}

func TestACodeCannotBeDeclaredTwice(t *testing.T) {
	defer func() {
		expect.Contains(t, fmt.Sprint(recover()), "declared twice")
		expect.Equal(t, engine.CodeTableNotFound.Class(), engine.NotFound)
	}()
	engine.Invalid.Code("TABLE_NOT_FOUND")
}

func TestPagesCoverAListOnceAndInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		items, size := random.Perm(random.IntN(250)), 1+random.IntN(engine.MaxPageSize)
		read := []int{}
		for page, more := 1, true; more; page++ {
			list := engine.Paginate(items, engine.Paging{Page: page, PageSize: size})
			read, more = append(read, list.Items...), list.HasMore
			if list.Total != len(items) || more && len(list.Items) != size {
				t.Fatalf("page %d of %d items by %d: %+v", page, len(items), size, list)
			}
		}
		expect.Equal(t, read, items)
	}
}

func TestAPageBeyondTheEndIsEmpty(t *testing.T) {
	list := engine.Paginate([]int{1, 2}, engine.Paging{Page: math.MaxInt})
	expect.Equal(t, list, engine.List[int]{Items: []int{}, Total: 2})
}

func TestNearestNames(t *testing.T) {
	candidates := []string{"Region", "regions_old", "amount", "销售金额"}
	for name, want := range map[string][]string{
		"regoin":                   {"Region"},
		"REGION":                   {"Region", "regions_old"},
		"金额":                       {"销售金额"},
		"weather":                  nil,
		"":                         nil,
		strings.Repeat("a", 10000): nil,
	} {
		t.Run(fmt.Sprintf("%.10s", name), func(t *testing.T) {
			expect.Equal(t, engine.Nearest(name, candidates), want)
		})
	}
}

func TestUniqueNamesDifferInMoreThanCase(t *testing.T) {
	taken := map[string]bool{}
	names := engine.Map([]string{"a", "A", "a_2", "b"}, func(name string) string {
		return engine.UniqueName(name, taken)
	})
	expect.Equal(t, names, []string{"a", "A_2", "a_2_2", "b"})
}

func TestStrictDecodingNamesTheField(t *testing.T) {
	var into struct {
		Size int `json:"size"`
	}
	for text, want := range map[string]string{
		`{"sise": 1}`:   "body/sise is not a known field.",
		`{"size": "1"}`: "body/size has the wrong type.",
	} {
		refusal := expect.Refused(t, engine.CodeInvalidArgument, engine.DecodeStrictly("body", []byte(text), &into))
		expect.Equal(t, refusal.Message, want)
	}
}

func TestCanonicalJSONSortsKeysAndEscapesLittle(t *testing.T) {
	value := map[string]any{"b": engine.Rows{{"<é>", true, nil}}, "a": 1.50}
	expect.Equal(t, string(expect.Must(engine.Canonical(value))), `{"a":1.5,"b":[["<é>",true,null]]}`)
}

func TestARoleDelegatesOnlyItsOwnScopes(t *testing.T) {
	mayDelegate := func(role store.Role, scope engine.Scope) bool {
		return slices.Contains(engine.ScopesOf(role, engine.EndpointOntology), scope)
	}
	expect.Equal(t, mayDelegate(store.RoleReader, engine.ScopeArtifactWrite), false)
	expect.Equal(t, mayDelegate(store.RoleAuthor, engine.ScopeArtifactWrite), true)
	expect.Equal(t, mayDelegate(store.RoleAuthor, engine.ScopeCatalogWrite), false)
	expect.Equal(t, mayDelegate(store.RoleAdmin, engine.ScopeCatalogWrite), true)
	expect.Equal(t, mayDelegate(store.RoleAdmin, engine.ScopeBusinessRead), false)
}
