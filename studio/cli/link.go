package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) linkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "link NAME SUBJECT",
		Short: "Have a user sign in at the OIDC provider, as the account with that sub claim",
		Args:  cobra.ExactArgs(2),
		RunE: does(func(ctx context.Context, args []string) error {
			user, err := ask(ctx, a, daemon.LinkUser, daemon.LinkRequest{User: args[0], Subject: args[1]})
			if err != nil {
				return err
			}
			return a.show(user, func() {
				a.say("%s is now %s at %s. Their Grants work only after a sign-in there.",
					user.Name, user.Subject, user.Issuer)
			})
		}),
	}
}

func (a *app) unlinkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "unlink NAME",
		Short: "Make a user of the OIDC provider a local one, and revoke their Grants",
		Args:  cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			return a.changeUser(ctx, daemon.UnlinkUser, access.UserChange{Name: args[0]},
				"%s (%s) is now a local user. To let them sign in, set a password with `flash user passwd`.")
		}),
	}
}
