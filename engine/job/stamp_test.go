package job_test

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func TestAStampHoldsUntilItsReaderLosesSomething(t *testing.T) {
	stamp := job.Stamp{
		PolicyHash: "policy", Scopes: []engine.Scope{engine.ScopeKnowledge},
		Tables: []store.ID{7}, KnowledgeBases: []store.ID{9},
	}
	for name, c := range map[string]struct {
		change func(*access.View)
		holds  bool
	}{
		"nothing changed":        {func(*access.View) {}, true},
		"another table appeared": {func(v *access.View) { v.Tables = append(v.Tables, access.Table{ID: 8}) }, true},
		"other rules":            {func(v *access.View) { v.PolicyHash = "another" }, false},
		"a scope lost":           {func(v *access.View) { v.Scopes = []engine.Scope{engine.ScopeMetadata} }, false},
		"a table lost":           {func(v *access.View) { v.Tables = nil }, false},
		"a knowledge base lost":  {func(v *access.View) { v.KnowledgeBases = nil }, false},
	} {
		t.Run(name, func(t *testing.T) {
			view := &access.View{
				PolicyHash: "policy", Scopes: []engine.Scope{engine.ScopeMetadata, engine.ScopeKnowledge},
				Tables: []access.Table{{ID: 7}}, KnowledgeBases: []store.KnowledgeBase{{ID: 9}},
			}
			c.change(view)
			expect.Equal(t, stamp.Holds(view), c.holds)
		})
	}
}
