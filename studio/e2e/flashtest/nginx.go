package flashtest

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// ServeBehindNginx serves the workspace over HTTPS through the example's nginx, with settings added to those that the
// example asks for. It returns the public URL, and a client that trusts its certificate.
func (w *Workspace) ServeBehindNginx(settings string) (url string, client *http.Client) {
	w.T.Helper()
	nginx := expect.Program(w.T, "nginx")
	// httptest has a certificate for 127.0.0.1, and a client that trusts it.
	lender := httptest.NewTLSServer(nil)
	address := lender.Listener.Addr().String()
	w.Write(w.In("flash.toml"),
		fmt.Sprintf("http.public_url = 'https://%s'\nhttp.trusted_proxies = ['127.0.0.1']\n%s", address, settings))
	server := w.Serve()

	key := expect.Must(x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey))
	writePEM := func(name, kind string, content []byte) string {
		return w.Write(name, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content})))
	}
	site := strings.NewReplacer(
		"127.0.0.1:8750", strings.TrimPrefix(server.URL, "http://"), "listen 443", "listen "+address,
		"/etc/ssl/flash/fullchain.pem", writePEM("cert.pem", "CERTIFICATE", lender.Certificate().Raw),
		"/etc/ssl/flash/privkey.pem", writePEM("key.pem", "PRIVATE KEY", key),
	).Replace(w.ReadFile(expect.Path("examples/deploy/nginx.conf")))
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		site += kind + "_temp_path " + kind + ";\n"
	}
	proxy := exec.Command(nginx, "-p", w.Outside, "-e", "stderr", "-c", w.Write("nginx.conf",
		"daemon off; master_process off; pid nginx.pid; events {}\nhttp {\naccess_log off;\n"+site+"}"))
	proxy.Stderr = os.Stderr
	lender.Close() // only now, so that no other test takes the port meanwhile
	expect.OK(w.T, proxy.Start())
	w.T.Cleanup(func() { _, _ = proxy.Process.Signal(syscall.SIGTERM), proxy.Wait() })
	expect.Eventually(w.T, "nginx listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return "https://" + address, lender.Client()
}
