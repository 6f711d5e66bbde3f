package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) searchCommand() *cobra.Command {
	var req daemon.SearchRequest
	cmd := &cobra.Command{
		Use:   "search TEXT",
		Short: "Find passages in the documents, as a user",
		Long:  "Searches exactly as the dfc_knowledge_search tool does. TEXT is plain words, with no operators.",
		Args:  cobra.MinimumNArgs(1),
		RunE: does(func(ctx context.Context, words []string) error {
			req.Query = strings.Join(words, " ")
			result, err := ask(ctx, a, daemon.Search, req)
			if err != nil {
				return err
			}
			return a.show(result, func() {
				a.printHits(result.Hits)
				a.sayWarnings(result.Warnings)
			})
		}),
	}
	actorFlags(cmd, &req.Actor)
	cmd.Flags().IntVar(&req.TopK, "top-k", knowledge.DefaultTopK, "most passages to show, up to 50")
	return cmd
}

func (a *app) printHits(hits []knowledge.Hit) {
	if len(hits) == 0 {
		a.say("No passage matches.")
	}
	for i, hit := range hits {
		place := hit.DocumentName
		if hit.Heading != "" {
			place += ": " + hit.Heading
		}
		if hit.Page > 0 {
			place += fmt.Sprintf(", page %d", hit.Page)
		}
		a.printf("%d. %s (score %.2f)\n   %s\n\n", i+1, printable(place), hit.Score, hit.Preview)
	}
}
