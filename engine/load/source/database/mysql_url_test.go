package database

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store/catalog"
)

func TestTLSFollowsTheURL(t *testing.T) {
	for query, want := range map[string]string{
		"":                         "if offered",
		"ssl-mode=DISABLED":        "off",
		"sslmode=require":          "unchecked",
		"tls=skip-verify":          "unchecked",
		"ssl-mode=VERIFY_CA":       "signer checked",
		"ssl-mode=VERIFY_IDENTITY": "name checked",
		"tls=true&charset=latin1":  "name checked",
	} {
		config := expect.Must(mySQLConfig("", catalog.Connection{URL: "mysql://ana@localhost/shop?" + query}))
		got := "unchecked"
		switch {
		case config.TLS == nil:
			got = "off"
		case config.AllowFallbackToPlaintext:
			got = "if offered"
		case !config.TLS.InsecureSkipVerify:
			got = "name checked"
		case config.TLS.VerifyConnection != nil:
			got = "signer checked"
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", query, got, want)
		}
	}
}

func TestADemandThatIsNotUnderstoodIsRefused(t *testing.T) {
	for query, named := range map[string]string{"useSSL=true": "useSSL", "ssl-mode=strict": "strict"} {
		_, err := mySQLConfig("", catalog.Connection{URL: "mysql://ana@localhost/shop?" + query})
		expect.Contains(t, expect.Refused(t, engine.CodeInvalidArgument, err).Message, named)
	}
}
