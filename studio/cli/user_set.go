package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) userSetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "set USER KEY=VALUE...",
		Short: "Set a user's attributes, which HAS_ATTR reads in rules",
		Long: "Set a user's attributes, which HAS_ATTR reads in rules.\n" +
			"Each key that is named is replaced. A repeated key is a list, and KEY= removes the attribute.",
		Example: "  flash user set ana region=East region=North desk=",
		Args:    cobra.MinimumNArgs(2),
		RunE: does(func(ctx context.Context, args []string) error {
			req := access.AttributeChange{User: args[0], Attributes: map[string][]string{}}
			for _, pair := range args[1:] {
				key, value, isPair := strings.Cut(pair, "=")
				if !isPair {
					return usageError(pair + " is not KEY=VALUE")
				}
				key = strings.ToLower(strings.TrimSpace(key))
				values := req.Attributes[key]
				if value = strings.TrimSpace(value); value != "" {
					values = append(values, value)
				}
				req.Attributes[key] = values
			}
			user, err := ask(ctx, a, daemon.SetAttributes, req)
			if err != nil {
				return err
			}
			return a.show(user, func() { a.say("The attributes of %s are now: %s", user.Name, attributesOf(user)) })
		}),
	}
}
