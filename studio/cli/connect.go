package cli

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/studio/daemon"
)

// A clientFormat is how one client is told of a server.
type clientFormat struct {
	file, key string
	// typed clients want the transport named. Those that are stdioOnly take no URL in their file.
	typed, stdioOnly bool
}

var clientFormats = map[string]clientFormat{
	"claude":         {file: ".mcp.json in your project, for Claude Code", key: "mcpServers", typed: true},
	"claude-desktop": {file: "claude_desktop_config.json", key: "mcpServers", stdioOnly: true},
	"cursor":         {file: "~/.cursor/mcp.json, or .cursor/mcp.json in your project", key: "mcpServers"},
	"vscode":         {file: ".vscode/mcp.json in your project", key: "servers", typed: true},
	"generic":        {file: "your client's MCP configuration", key: "mcpServers"},
}

var clientAliases = map[string]string{"claude-code": "claude", "vs-code": "vscode"}

type serverEntry struct {
	Type    string   `json:"type,omitempty"`
	URL     string   `json:"url,omitempty"`
	Command string   `json:"command,omitempty"`
	Args    []string `json:"args,omitempty"`
}

func (a *app) connectCommand() *cobra.Command {
	var url, user string
	var stdio bool
	clients := slices.Sorted(maps.Keys(clientFormats))
	names := strings.Join(clients, ", ")
	cmd := &cobra.Command{
		Use:       "connect CLIENT",
		Short:     "Print the configuration for a client: " + names,
		Args:      cobra.ExactArgs(1),
		ValidArgs: clients,
		RunE: does(func(ctx context.Context, args []string) (err error) {
			name := strings.ReplaceAll(strings.ToLower(args[0]), " ", "-")
			if alias, found := clientAliases[name]; found {
				name = alias
			}
			format, known := clientFormats[name]
			var entry serverEntry
			switch {
			case !known:
				return usageError("CLIENT is one of " + names)
			case format.stdioOnly && url != "":
				return usageError(name + " takes a URL in its settings, as a custom connector, and not in its file")
			case stdio || format.stdioOnly || user != "":
				entry, err = a.stdioEntry(name, user)
			default:
				entry, err = a.httpEntry(ctx, url)
			}
			if err != nil {
				return err
			}
			if !format.typed {
				entry.Type = ""
			}
			a.say("Put this in %s.", format.file)
			if entry.URL != "" {
				a.say("With `flash serve` running, the client opens a browser for you to sign in. " +
					"For one without a server, add --stdio.")
			}
			return a.printJSON(map[string]map[string]serverEntry{format.key: {"flash": entry}})
		}),
	}
	cmd.Flags().StringVar(&url, "url", "",
		"the server's address (default: http.public_url, or where the server listens)")
	cmd.Flags().BoolVar(&stdio, "stdio", false, "have the client start Flash itself, on this computer")
	cmd.Flags().StringVar(&user, "user", "", "as --stdio, with this user's permissions and not the admin's")
	cmd.MarkFlagsMutuallyExclusive("url", "stdio")
	cmd.MarkFlagsMutuallyExclusive("url", "user")
	return cmd
}

// stdioEntry has absolute paths, as a desktop client has its own PATH and working folder.
func (a *app) stdioEntry(client, user string) (serverEntry, error) {
	binary, err := os.Executable()
	entry := serverEntry{Type: "stdio", Command: binary, Args: []string{"stdio", "-w", a.root(), "--client", client}}
	if user != "" {
		entry.Args = append(entry.Args, "--user", user)
	}
	return entry, err
}

func (a *app) httpEntry(ctx context.Context, given string) (serverEntry, error) {
	if given == "" && !workspace.Exists(a.root()) {
		given = "http://" + daemon.DefaultSettings().HTTP.Listen
	} else if given == "" {
		origin, err := ask(ctx, a, daemon.ServerURL, daemon.None{})
		return serverEntry{Type: "http", URL: origin + "/mcp"}, err
	}
	var origin daemon.Origin
	base, path, _ := strings.Cut(strings.TrimSuffix(given, "/")+"/", "/mcp/")
	if err := origin.UnmarshalText([]byte(base)); err != nil || origin == "" || path != "" && path != "business/" {
		return serverEntry{}, usageError(
			"--url is the server's address, such as https://flash.example.com or https://flash.example.com/mcp")
	}
	return serverEntry{Type: "http", URL: string(origin) + strings.TrimSuffix("/mcp/"+path, "/")}, nil
}
