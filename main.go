// Flash puts a team's tables and documents behind MCP.
package main

import (
	"embed"
	"os"

	"github.com/otflash/flash/studio/cli"
)

//go:embed testdata/top3 examples/*.sql
var files embed.FS

//go:embed flash.toml
var settings []byte

func main() {
	os.Exit(cli.Main(cli.Assets{Files: files, Settings: settings}))
}
