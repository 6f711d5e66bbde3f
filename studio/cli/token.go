package cli

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) tokenCommand() *cobra.Command {
	var req access.TokenRequest
	var scopes []string
	var ttl string
	create := &cobra.Command{
		Use:   "create",
		Short: "Print a Bearer token, under a new Grant, for a client without OAuth",
		Args:  cobra.NoArgs,
		RunE: does(func(ctx context.Context, _ []string) (err error) {
			if req.TTL, err = parseLifetime(ttl); err != nil {
				return usageError("--ttl takes a number with a unit, such as 90m, 24h or 30d")
			}
			if req.TTL < 0 {
				return usageError("--ttl cannot be negative")
			}
			req.Scopes = parseScopes(scopes)
			issued, err := ask(ctx, a, daemon.CreateToken, req)
			if err != nil {
				return err
			}
			a.sayWarnings(issued.Warnings)
			return a.show(issued, func() { a.printf("%s\n", issued.Token) })
		}),
	}
	create.Flags().StringVar(&req.User, "user", "", "user that the token acts for")
	create.Flags().StringVar(&req.Name, "name", "", "what the token is for, as lists of Grants show it")
	create.Flags().StringArrayVar(&req.Ontologies, "ontology", nil,
		"ontology to include; may be repeated (default: those that the user can read now)")
	create.Flags().StringArrayVar(&req.Systems, "system", nil,
		"business system to include, which makes it a token for /mcp/business; may be repeated")
	create.Flags().StringSliceVar(&scopes, "scope", nil, "scope to grant; may be repeated (default: "+
		"the four ontology scopes, or with --system the two business scopes)")
	offerScopes(create)
	create.Flags().StringVar(&ttl, "ttl", "0", "`lifetime`, such as 24h or 30d; 0 is until revoked")
	_ = create.MarkFlagRequired("user") // the flag exists
	return group("token", "Make Bearer tokens", create)
}

// parseLifetime takes whole days beside Go's units.
func parseLifetime(text string) (time.Duration, error) {
	if number, isInDays := strings.CutSuffix(text, "d"); isInDays {
		days, err := strconv.ParseUint(number, 10, 16)
		return time.Duration(days) * 24 * time.Hour, err
	}
	return time.ParseDuration(text)
}

// parseScopes also takes OAuth's spelling, with spaces between the scopes.
func parseScopes(flags []string) []engine.Scope {
	return engine.Map(strings.Fields(strings.Join(flags, " ")), func(name string) engine.Scope {
		return engine.Scope(name)
	})
}

func offerScopes(cmd *cobra.Command) {
	all := slices.Concat(engine.ScopesOf(store.RoleAdmin, engine.EndpointOntology),
		engine.ScopesOf(store.RoleAdmin, engine.EndpointBusiness))
	offer(cmd, "scope", engine.ScopeNames(all)...)
}
