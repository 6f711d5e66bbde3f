package servers

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// A Postgres lets its superuser in through a socket, and anyone else by password.
type Postgres struct{ *Process }

// postgresProgram also looks where Debian keeps the server's programs.
func postgresProgram(t testing.TB, name string) string {
	onPath, _ := exec.LookPath(name)
	installed, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name)
	return expect.Program(t, cmp.Or(onPath, cmp.Or(installed...), name))
}

// StartPostgres starts a server, or calls expect.Missing if it is not installed.
func StartPostgres(t testing.TB) *Postgres {
	initdb, server := postgresProgram(t, "initdb"), postgresProgram(t, "postgres")
	isReady := postgresProgram(t, "pg_isready")
	var account *syscall.Credential
	if os.Getuid() == 0 { // it refuses to run as root
		const nobody = 65534
		account = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	p := &Postgres{newProcess(t, account)}
	p.prepare(t, initdb, "--pgdata=data", "--username=postgres", "--auth-local=trust", "--auth-host=scram-sha-256",
		"--encoding=UTF8", "--locale=C", "--no-sync")
	// QUIT ends the processes of its sessions too, which KILL would leave running.
	p.start(t, "QUIT", server, "-D", "data", "-F", "-h", "127.0.0.1", "-p", p.port, "-k", p.dir,
		"--ssl=on", "--ssl_cert_file="+p.CAFile, "--ssl_key_file="+p.keyFile)
	expect.Eventually(t, "PostgreSQL answers", func() bool {
		return exec.Command(isReady, "--dbname", p.SuperuserURL("postgres")).Run() == nil
	})
	return p
}

// SuperuserURL leads to a database, with no need of a password.
func (p *Postgres) SuperuserURL(database string) string {
	return "postgres://postgres@/" + database + "?host=" + p.dir + "&port=" + p.port
}

// Psql returns the command that runs statements in a database as the superuser.
func (p *Postgres) Psql(t testing.TB, database string, statements ...string) *exec.Cmd {
	args := []string{"--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--dbname", p.SuperuserURL(database)}
	for _, statement := range statements {
		args = append(args, "--command", statement)
	}
	return exec.Command(postgresProgram(t, "psql"), args...)
}

// Do runs statements in a database as the superuser.
func (p *Postgres) Do(t testing.TB, database string, statements ...string) {
	t.Helper()
	if out, err := p.Psql(t, database, statements...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
