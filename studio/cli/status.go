package cli

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) statusCommand() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show what the workspace holds and how fresh it is",
		Args:  cobra.NoArgs,
		RunE: does(func(ctx context.Context, _ []string) error {
			status, err := ask(ctx, a, daemon.Status, daemon.None{})
			if err != nil {
				return err
			}
			err = a.show(status, func() {
				a.printf("Workspace %s\n", status.Workspace)
				a.showBackendStatus(status.Backend)
				for _, ontology := range status.Ontologies {
					a.printf("Ontology %s (id %s)\n", ontology.Name, ontology.ID)
				}
				if len(status.Tables) > 0 || len(status.KnowledgeBases) == 0 {
					a.showTableStatus(status.Tables)
				}
				a.showKnowledgeStatus(status.KnowledgeBases, status.Documents)
				a.showSourceStatus(status.Sources)
				a.showBrokenRules(status.BrokenRules)
				if status.SettingsChanged {
					a.say("flash.toml has changed. " +
						"It takes effect once `flash serve` and the clients that run `flash stdio` are restarted.")
				}
			})
			if err == nil && check && status.Failing {
				return errReported
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&check, "check", false, "exit with 1 if a source or the backend is failing")
	return cmd
}

// showSourceStatus lists each connection, and each table of files that has ever failed.
func (a *app) showSourceStatus(sources []ingest.SourceStatus) {
	sources = slices.DeleteFunc(slices.Clone(sources), func(s ingest.SourceStatus) bool {
		return s.URL == "" && s.LastError == nil
	})
	if len(sources) == 0 {
		return
	}
	when := func(at time.Time) string {
		if at.IsZero() {
			return "never"
		}
		return at.Format(time.DateTime)
	}
	a.printf("\n")
	columns := []column{left("Source"), left("From"), left("Last success"), left("Last error"), left("State")}
	a.printTable(columns, engine.Map(sources, func(s ingest.SourceStatus) []string {
		state := "ok"
		if s.Failing {
			state = "failing"
		}
		return []string{s.Name, cmp.Or(s.URL, "files"), when(s.LastSuccess), when(s.LastErrorAt), state}
	}))
	for _, s := range sources {
		if s.LastError == nil {
			continue
		}
		failure := message.Terminal.Error(s.LastError)
		a.printf("Last error of %s: %s [%s]\n", s.Name, failure.Message, failure.Code)
		if s.Failing && failure.Remediation != "" {
			a.printf("  %s\n", failure.Remediation)
		}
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
