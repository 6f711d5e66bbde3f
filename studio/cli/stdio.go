package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/mcp"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) stdioCommand() *cobra.Command {
	var local access.LocalClient
	var scopes []string
	var authoring bool
	cmd := &cobra.Command{
		Use:   "stdio",
		Short: "Serve MCP on standard input and output, for an editor or desktop client",
		Args:  cobra.NoArgs,
		RunE: does(func(ctx context.Context, _ []string) error {
			if _, known := engine.EndpointPaths[local.Endpoint]; !known {
				return usageError("--endpoint is ontology or business")
			}
			if local.Name == access.StudioClient {
				return usageError("--client " + local.Name + " names people in the browser; choose another name")
			}
			local.Scopes = parseScopes(scopes)
			session, err := daemon.OpenSession(ctx, a.root(), local, authoring)
			if err != nil {
				return err
			}
			defer session.Close()
			return mcp.Bridge(ctx, a.stdin, a.stdout, local.Endpoint, session.RoundTrip)
		}),
	}
	cmd.Flags().StringVar(&local.User, "user", access.AdminName, "user whose permissions apply")
	cmd.Flags().StringVar(&local.Name, "client", "stdio", "client's name; each name has a Grant of its own")
	cmd.Flags().StringVar((*string)(&local.Endpoint), "endpoint",
		string(engine.EndpointOntology), "ontology or business")
	cmd.Flags().StringSliceVar(&scopes, "scope", nil,
		"offer only this scope; may be repeated (default: all that the role allows)")
	cmd.Flags().BoolVar(&authoring, "enable-authoring", false, authoringHelp)
	offer(cmd, "endpoint", string(engine.EndpointOntology), string(engine.EndpointBusiness))
	offerScopes(cmd)
	return cmd
}
