package bucket

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store/catalog"
)

func TestWhereAnObjectGoesInTheCopy(t *testing.T) {
	for _, c := range []struct{ wanted, key, want string }{
		{"", "sales/a.csv", "sales/a.csv"},
		{"sales", "sales/a.csv", "a.csv"},
		{"sales/", "sales/old/a.csv", "old/a.csv"},
		{"sales/a.csv", "sales/a.csv", "a.csv"},
		{"sales/year=2030", "sales/year=2030/a.csv", "year=2030/a.csv"},
		{"sales/20*/*.csv", "sales/2030/a.csv", "2030/a.csv"},
		{"sales/*.csv", "sales/a.json", ""},
		{"sales", "sales_old/a.csv", ""},
		{"sales", "sales/old/", ""},
	} {
		if got := (&bucket{wanted: c.wanted}).pathOf(c.key); got != c.want {
			t.Errorf("%s under %q: got %q, want %q", c.key, c.wanted, got, c.want)
		}
	}
}

func TestAnEndpointIsAWebHostWithoutAPath(t *testing.T) {
	for _, endpoint := range []string{"ftp://127.0.0.1", "http://127.0.0.1/lake"} {
		_, err := Open(t.Context(), catalog.Connection{URL: "s3://lake", Endpoint: endpoint}, source.Secret{})
		expect.Contains(t, expect.Refused(t, engine.CodeInvalidArgument, err).Message, endpoint)
	}
}
