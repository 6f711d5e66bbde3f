package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) grantCommand() *cobra.Command {
	var filter access.GrantFilter
	list := &cobra.Command{
		Use:   "list",
		Short: "List the Grants; --json adds their scopes",
		Args:  cobra.NoArgs,
		RunE: does(func(ctx context.Context, _ []string) error {
			grants, err := ask(ctx, a, daemon.Grants, filter)
			if err != nil {
				return err
			}
			return a.show(wholeList(grants), func() {
				columns := []column{
					left("Id"), left("User"), left("Client"), left("Endpoint"),
					left("Ontologies or systems"), left("Created"), left("State"), left("Name"), left("Expires"),
				}
				a.printTable(columns, engine.Map(grants, func(g access.GrantInfo) []string {
					return []string{
						g.ID, cmp.Or(g.User, "(removed)"), g.Client, g.Endpoint,
						cmp.Or(strings.Join(append(g.Ontologies, g.Systems...), ", "), "(nothing)"),
						g.CreatedAt.Format(time.DateTime), g.State, g.Name, expiry(g),
					}
				}))
			})
		}),
	}
	list.Flags().StringVar(&filter.User, "user", "", "only this user's")
	list.Flags().BoolVar(&filter.Ended, "all", false, "also those that were revoked or expired in the last 30 days")
	return group("grant", "List and revoke what users have delegated to clients", list, &cobra.Command{
		Use:   "revoke ID",
		Short: "Revoke a Grant; its next call fails",
		Args:  cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			grant, err := ask(ctx, a, daemon.RevokeGrant, args[0])
			if err != nil {
				return err
			}
			return a.show(grant, func() { a.say("Revoked %s (%s).", grant.ID, grant.Client) })
		}),
	})
}

func expiry(grant access.GrantInfo) string {
	if grant.ExpiresAt.IsZero() {
		return "never"
	}
	return grant.ExpiresAt.Format(time.DateTime)
}
