package access

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/renameio/v2"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

type claims = map[string]any

// A provider is npm's oidc-provider, as testdata/provider.mjs sets it up. It sees changes once they are saved.
type provider struct {
	RedirectURI string            `json:"redirectURI"`
	Secret      string            `json:"secret"`
	People      map[string]claims `json:"people"`
	Forged      claims            `json:"forged,omitempty"`

	issuer, file string
}

func startProvider(t *testing.T) *provider {
	folder := os.Getenv("FLASH_OIDC_PROVIDER")
	if _, err := os.Stat(folder); err != nil {
		expect.Missing(t, "npm's oidc-provider, in the folder that FLASH_OIDC_PROVIDER names,")
	}
	p := &provider{Secret: "s3cret+of/the~client", file: filepath.Join(t.TempDir(), "provider.json")}
	node := exec.Command(expect.Program(t, "node"), "testdata/provider.mjs", folder, p.file)
	var log strings.Builder
	node.Stderr = &log
	stdin, stdout := expect.Must(node.StdinPipe()), expect.Must(node.StdoutPipe())
	expect.OK(t, node.Start())
	t.Cleanup(func() {
		expect.OK(t, stdin.Close())
		if err := node.Wait(); err != nil {
			t.Errorf("the provider: %v\n%s", err, &log)
		}
	})
	issuer, err := bufio.NewReader(stdout).ReadString('\n')
	expect.OK(t, err)
	p.issuer = strings.TrimSpace(issuer)
	return p
}

func (p *provider) save(t *testing.T) {
	expect.OK(t, renameio.WriteFile(p.file, expect.Must(json.Marshal(p)), 0o600))
}
