package authoring

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/rows/duckdb"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

func TestADraftLastsAnHour(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	root, now := t.TempDir(), time.Unix(1e9, 0)
	must(os.Mkdir(filepath.Join(root, "data"), 0o755))
	must(os.WriteFile(filepath.Join(root, "data/a.csv"), []byte("n\n1\n"), 0o644))
	db, err := store.OpenScratch()
	must(err)
	defer db.Close()
	core, err := trust.NewCore(root, db, func() time.Time { return now })
	must(err)
	caller, err := core.Access.Local(access.LocalClient{User: access.AdminName, Endpoint: engine.EndpointOntology})
	must(err)
	caller.Authoring = true
	s := NewService(
		core,
		ingest.NewService(core, ingest.Options{DuckDB: duckdb.Options{MemoryBytes: 1 << 28, TimeZone: "UTC"}}),
		nil,
	)

	d, err := s.Create(t.Context(), caller, CreateRequest{Sample: Sample{Path: "data/a.csv"}})
	must(err)
	now = now.Add(time.Hour - time.Second)
	if d, err = s.Get(caller, d.DraftID); err != nil || d.ExpiresInSeconds != 1 {
		t.Fatalf("got %d seconds, %v", d.ExpiresInSeconds, err)
	}
	now = now.Add(time.Second)
	if _, err := s.Preview(t.Context(), caller, d.DraftID); !engine.HasCode(err, CodeDraftNotFound) {
		t.Fatalf("got %v", err)
	}
	_, err = s.Create(t.Context(), caller, CreateRequest{Sample: Sample{Path: "data/a.csv"}})
	if err != nil || len(s.drafts.List(caller.GrantID)) != 1 {
		t.Fatalf("%d drafts are held, %v", len(s.drafts.List(caller.GrantID)), err)
	}
}
