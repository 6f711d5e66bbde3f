package ingest_test

import (
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/engine/workspace/enginetest/servers"
	"github.com/otflash/flash/store/catalog"
)

func TestALoginsPasswordIsNeitherStoredNorFoundElsewhere(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]opener{"postgres": openPostgres, "mariadb": openMariaDB} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := open(t)
			r.do("CREATE TABLE items (id INT PRIMARY KEY)")
			address := expect.Must(url.Parse(r.url))
			login := ingest.Login{
				Driver: catalog.DriverOf(r.url), Host: address.Hostname(), Port: address.Port(), TLS: "prefer",
				Database: address.Path[1:], User: address.User.Username(),
				Secret: source.Secret{Password: servers.Password},
			}
			expect.Equal(t, expect.Must(r.Ingest.ConnectByLogin(t.Context(), login)).Tables[0].Name, "items")
			declared := string(expect.Must(os.ReadFile(r.In("catalog/pipelines.yaml"))))
			expect.Contains(t, declared, "password_env: FLASH_PASSWORD_")
			expect.Equal(t, strings.Contains(declared, servers.Password), false)
			expect.Refused(t, engine.CodeNameTaken, expect.Failure(r.Ingest.ConnectByLogin(t.Context(), login)))

			r.Run()
			r.Restart(withDrivers)
			expect.Contains(t, expect.Refused(t, source.CodeSignIn, expect.Failure(r.TryRun())).Message, "is not set")
		})
	}
}

func TestALoginNamesNoFileSocketOrParameter(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t) // it has no drivers, so nothing can be dialled
	for name, spoil := range map[string]func(*ingest.Login){
		"a file":      func(l *ingest.Login) { l.Driver = catalog.SQLite },
		"a socket":    func(l *ingest.Login) { l.Host = w.In("state") },
		"a whole URL": func(l *ingest.Login) { l.Host = "postgres://ana:hunter2@localhost/shop" },
		"a parameter": func(l *ingest.Login) { l.TLS = "prefer&passfile=x" },
		"a bad port":  func(l *ingest.Login) { l.Port = "1?passfile=x" },
		"no password": func(l *ingest.Login) { l.Secret.Password = "" },
	} {
		login := ingest.Login{
			Driver: catalog.Postgres, Host: "localhost", Database: "shop", User: "ana", TLS: "prefer",
			Secret: source.Secret{Password: "hunter2"},
		}
		spoil(&login)
		_, err := w.Ingest.ConnectByLogin(t.Context(), login)
		refusal := expect.Refused(t, engine.CodeInvalidArgument, err)
		if strings.Contains(refusal.Message, "hunter2") {
			t.Errorf("%s: the password is in %q", name, refusal.Message)
		}
	}
}
