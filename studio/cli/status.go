package cli

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show what the workspace holds and how fresh it is",
		Args:  cobra.NoArgs,
		RunE: does(func(ctx context.Context, _ []string) error {
			status, err := ask(ctx, a, daemon.Status, daemon.None{})
			if err != nil {
				return err
			}
			return a.show(status, func() {
				a.printf("Workspace %s\n", status.Workspace)
				a.showBackendStatus(status.Backend)
				for _, ontology := range status.Ontologies {
					a.printf("Ontology %s (id %s)\n", ontology.Name, ontology.ID)
				}
				if len(status.Tables) > 0 || len(status.KnowledgeBases) == 0 {
					a.showTableStatus(status.Tables)
				}
				a.showKnowledgeStatus(status.KnowledgeBases, status.Documents)
				a.showBrokenRules(status.BrokenRules)
				if status.SettingsChanged {
					a.say("flash.toml has changed. " +
						"It takes effect once `flash serve` and the clients that run `flash stdio` are restarted.")
				}
			})
		}),
	}
}

func (a *app) showTableStatus(tables []ingest.TableStatus) {
	if len(tables) == 0 {
		a.say("No tables yet. Add one with `flash import FILE`.")
		return
	}
	a.printf("\n")
	columns := []column{
		left("Table"), left("Ontology"), right("Id"), right("Version"), right("Rows"), left("Ingested"), left("State"),
	}
	a.printTable(columns, engine.Map(tables, func(t ingest.TableStatus) []string {
		if t.ID == 0 {
			return []string{t.Name, t.Ontology, "", "", "", "", string(t.Freshness)}
		}
		if t.Freshness == ingest.Live {
			return []string{t.Name, t.Ontology, t.ID.String(), "", "", "", string(t.Freshness)}
		}
		return []string{
			t.Name, t.Ontology, t.ID.String(), t.Version.String(), strconv.FormatInt(t.Rows, 10),
			t.IngestedAt.Format(time.DateTime), string(t.Freshness),
		}
	}))
	if slices.ContainsFunc(tables, func(t ingest.TableStatus) bool {
		return t.Freshness != ingest.Fresh && t.Freshness != ingest.Live
	}) {
		a.say("Bring the tables up to date with `flash run`.")
	}
}
