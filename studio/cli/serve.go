package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/studio/daemon"
)

const authoringHelp = "offer the catalog_* tools, which can read sample files, to admins"

func (a *app) serveCommand() *cobra.Command {
	var options daemon.ServeOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve MCP over HTTP",
		Args:  cobra.NoArgs,
		RunE: does(func(ctx context.Context, _ []string) error {
			options.Ready = func(url string, workspace *daemon.Workspace, absent bool) error {
				a.announce(url, workspace)
				if !absent {
					return nil
				}
				a.say("There is no workspace there yet, and nothing is written until one is made.")
				if !options.Authoring {
					return nil
				}
				return a.sayToken(workspace, engine.ScopesOf("admin", engine.EndpointOntology))
			}
			return daemon.Serve(ctx, a.root(), options)
		}),
	}
	listenFlag(cmd, &options)
	cmd.Flags().BoolVar(&options.Authoring, "enable-authoring", false, authoringHelp)
	return cmd
}

func listenFlag(cmd *cobra.Command, options *daemon.ServeOptions) {
	cmd.Flags().StringVar(&options.Listen, "listen", "", "host:port to listen on (default: the http.listen setting, 127.0.0.1:8750)")
}

func (a *app) announce(url string, workspace *daemon.Workspace) {
	a.say("Serving %s at %s/mcp", workspace.Root, url)
}

func (a *app) sayToken(workspace *daemon.Workspace, scopes []engine.Scope) error {
	issued, err := workspace.Access.CreateToken(engine.TokenRequest{User: engine.AdminName, Scopes: scopes})
	if err == nil {
		a.say("Bearer token for admin: %s", issued.Token)
	}
	return err
}

func (a *app) ownerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    daemon.OwnerCommand,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   does(func(ctx context.Context, _ []string) error { return daemon.RunDetached(ctx, a.root(), a.stdout) }),
	}
}
