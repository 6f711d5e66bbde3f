package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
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
			options.Ready = func(url string, host *daemon.Host, absent bool) error {
				if err := a.announce(url, host, absent); err != nil || !absent {
					return err
				}
				a.say("There is no workspace there yet, and nothing is written until one is made.")
				if !options.Authoring {
					return nil
				}
				return a.sayToken(host, engine.ScopesOf("admin", engine.EndpointOntology))
			}
			return daemon.Serve(ctx, a.root(), options)
		}),
	}
	listenFlag(cmd, &options)
	cmd.Flags().BoolVar(&options.Authoring, "enable-authoring", false, authoringHelp)
	return cmd
}

func listenFlag(cmd *cobra.Command, options *daemon.ServeOptions) {
	cmd.Flags().StringVar(&options.Listen, "listen", "",
		"host:port to listen on (default: the http.listen setting, 127.0.0.1:8750)")
}

// announce says everything in one write, so that a script which waits for the first line finds the rest.
func (a *app) announce(url string, host *daemon.Host, absent bool) error {
	text := fmt.Sprintf("Serving %s at %s/mcp", host.Root, url)
	link, err := host.SetupLink()
	if err != nil {
		return err
	}
	if !absent {
		text += fmt.Sprintf("\nThe Studio is at %s/", host.URL())
		text += fmt.Sprintf("\nTo connect, paste %s/mcp into an MCP client and sign in; "+
			"`flash connect CLIENT` prints its configuration.", host.URL())
	}
	if host.OIDC != nil {
		text += fmt.Sprintf("\nPeople can sign in at %s, which must know the redirect URI %s",
			host.OIDC.Issuer(), host.CallbackURL())
	}
	if link != "" {
		text += "\nNo admin has a password yet. Set it with this link, which works once:\n  " + link
	}
	a.say("%s", text)
	return nil
}

func (a *app) sayToken(host *daemon.Host, scopes []engine.Scope) error {
	issued, err := host.Access.CreateToken(access.TokenRequest{User: access.AdminName, Scopes: scopes})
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
		RunE: does(func(ctx context.Context, _ []string) error {
			return daemon.RunDetached(ctx, a.root(), a.stdout)
		}),
	}
}
