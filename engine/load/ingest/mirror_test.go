package ingest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/engine/workspace/enginetest/servers"
	"github.com/otflash/flash/store/catalog"
)

type mirrored struct {
	*remote
	*servers.S3
}

func openBucket(t *testing.T) mirrored {
	t.Parallel()
	return mirrored{&remote{Workspace: enginetest.Open(t, withDrivers)}, servers.StartS3(t)}
}

func (s mirrored) tryImport(url, name string, keys map[string]string) (load.Report, error) {
	return s.Load.Connect(s.T.Context(), ingest.ConnectRequest{
		Connection: catalog.Connection{URL: url, Endpoint: s.Endpoint}, Name: name,
		Secret: source.Secret{Environment: keys},
	}, s.tell)
}

func TestATableFollowsTheObjectsUnderItsPrefix(t *testing.T) {
	s := openBucket(t)
	s.Put(t, "lake/sales/year=2030/a.csv", "n\n1\n")
	s.Put(t, "lake/sales/year=2030/_SUCCESS", "")
	s.Put(t, "lake/sales/_temporary/b.csv", "n\n500\n")
	s.Put(t, "lake/sales_old/c.csv", "n\n900\n")
	expect.Must(s.tryImport("s3://lake/sales", "t", servers.Keys()))
	expect.Equal(t, s.rows("SELECT year, n FROM t"), "2030|1")
	s.Run()
	expect.Equal(t, s.versions(), "t 1 fresh")

	// An object of another kind, and one that changes with neither its size nor its time.
	first := filepath.Join(s.Buckets, "lake/sales/year=2030/a.csv")
	before := expect.Must(os.Stat(first)).ModTime()
	s.Put(t, "lake/sales/year=2030/a.csv", "n\n2\n")
	expect.OK(t, os.Chtimes(first, before, before.Add(-1e9)))
	s.Put(t, "lake/sales/year=2031/b.jsonl", `{"n": 30}`)
	s.Run()
	expect.Equal(t, s.rows("SELECT year, n FROM t ORDER BY n"), "2030|2; 2031|30")

	expect.OK(t, os.Remove(first))
	s.Run()
	expect.Equal(t, s.rows("SELECT n FROM t"), "30")
	expect.Equal(t, s.holds("s3cret"), false)

	// A listing that fails deletes nothing.
	s.Kill()
	s.failedRun(source.CodeUnavailable)
	expect.Equal(t, s.rows("SELECT n FROM t")+" "+s.versions(), "30 t 3 stale")
	expect.Must(os.Stat(s.In("data/s3/sales/year=2031/b.jsonl")))
}

func TestAnObjectThatChangesOrBreaksOffChangesNothing(t *testing.T) {
	s := openBucket(t)
	s.Put(t, "lake/a.csv", "n\n1\n")
	s.Put(t, "lake/b.csv", "n\n2\n")
	expect.Must(s.tryImport("s3://lake", "", servers.Keys()))
	s.Put(t, "lake/a.csv", "n\n3\n")
	s.Put(t, "lake/b.csv", "n\n"+strings.Repeat("1234567\n", 4<<20))

	s.whenCopying("lake", 0, func() { s.Put(t, "lake/a.csv", "n\n4\n") })
	expect.Contains(t, s.failedRun(source.CodeUnavailable), "a.csv", "changed")
	s.whenCopying("lake", 1000, s.Kill)
	s.failedRun(source.CodeUnavailable)
	expect.Equal(t, s.rows("SELECT a.n, b.n FROM a, b")+" "+s.versions(), "1|2 a 1 stale, b 1 stale")
	expect.Equal(t, string(expect.Must(os.ReadFile(s.In("data/s3/lake/a.csv")))), "n\n1\n")
}

func TestDocumentsFollowTheirObjects(t *testing.T) {
	s := openBucket(t)
	found := func() string {
		result := expect.Must(s.Knowledge.Search(t.Context(), s.Admin, enginetest.Only,
			knowledge.SearchRequest{Query: "refunds"}))
		told := engine.Map(result.Hits, func(hit knowledge.Hit) string { return hit.DocumentName })
		for _, warning := range result.Warnings {
			told = append(told, string(warning.Code))
		}
		return strings.Join(told, ", ")
	}
	s.Put(t, "lake/docs/shop/terms.md", "Refunds take a week.")
	expect.Must(s.tryImport("s3://lake/docs/", "policies", servers.Keys()))
	expect.Equal(t, found(), "shop/terms")
	for i, req := range []ingest.RunRequest{{}, {Source: "policies"}, {Source: "docs"}, {Connection: "docs"}} {
		expect.OK(t, os.RemoveAll(filepath.Join(s.Buckets, "lake/docs")))
		s.Put(t, fmt.Sprintf("lake/docs/%d.txt", i), "Refunds take a day.")
		expect.Must(s.Load.Run(t.Context(), req, engine.Silent))
		expect.Equal(t, found(), fmt.Sprint(i))
	}
	s.Kill()
	s.failedRun(source.CodeUnavailable)
	expect.Equal(t, found(), "3, STALE_DATA")
}

func TestWhatABucketCannotGiveLeavesNothingBehind(t *testing.T) {
	s := openBucket(t)
	s.Put(t, "lake/in/sales-1.csv", "n\n1\n")
	s.Put(t, "lake/in/broken.csv", "a,b\n1,2\n3,4,5,6\n7,8\n")
	s.Put(t, "lake/delta/_delta_log/0.json", "{}")
	wrongKeys := map[string]string{"AWS_ACCESS_KEY_ID": servers.AccessKey, "AWS_SECRET_ACCESS_KEY": "wrong"}
	expect.Refused(t, source.CodeSignIn, expect.Failure(s.tryImport("s3://lake/in", "t", wrongKeys)))
	for url, says := range map[string]string{
		"s3://pond/in": "bucket", "s3://lake/out": "No table or document", "s3://lake/delta": "Delta Lake",
		"s3://lake/in": "broken.csv",
	} {
		expect.Contains(t, fmt.Sprint(expect.Failure(s.tryImport(url, "t", servers.Keys()))), says)
	}
	expect.Equal(t, []any{s.versions(), s.holds("lake/in"), s.holds("3,4,5,6")}, []any{"", false, false})

	profile := s.Write("credentials",
		"[work]\naws_access_key_id = "+servers.AccessKey+"\naws_secret_access_key = "+servers.Password)
	expect.Must(s.tryImport("s3://lake/in/sales-*.csv", "t", map[string]string{
		"AWS_SHARED_CREDENTIALS_FILE": profile, "AWS_PROFILE": "work",
	}))
	expect.Equal(t, s.rows("SELECT n FROM t"), "1")
}
