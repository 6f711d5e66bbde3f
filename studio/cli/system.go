package cli

import (
	"context"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/business"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) systemCommand() *cobra.Command {
	publish := &cobra.Command{
		Use:   "publish FILE",
		Short: "Check a system's YAML file and make it the current release",
		Args:  cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			system, err := a.publishSystem(ctx, args[0])
			if err != nil {
				return err
			}
			return a.show(system, func() { a.printRelease(system) })
		}),
	}
	list := &cobra.Command{Use: "list", Short: "List the systems", Args: cobra.NoArgs, RunE: does(a.listSystems)}
	return group("system", "Publish business systems, load their starting records, and close them to agents",
		publish, a.systemImportCommand(), list,
		a.systemSwitchCommand("close", "Keep agents out of a system; its records, roles and Grants stay", true),
		a.systemSwitchCommand("open", "Let agents into a closed system again", false))
}

func (a *app) systemSwitchCommand(verb, short string, closed bool) *cobra.Command {
	return &cobra.Command{
		Use:   verb + " SYSTEM",
		Short: short,
		Args:  cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			system, err := ask(ctx, a, daemon.SwitchSystem, business.Switch{SystemID: args[0], Closed: closed})
			if err != nil {
				return err
			}
			return a.show(system, func() { a.printf("%s is %s to agents.\n", system.SystemID, openness(system)) })
		}),
	}
}

func openness(system business.Summary) string {
	if system.Closed {
		return "closed"
	}
	return "open"
}

func (a *app) publishSystem(ctx context.Context, path string) (business.Summary, error) {
	file, err := os.Open(path)
	if err != nil {
		return business.Summary{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, business.MaxFileBytes+1))
	if err != nil {
		return business.Summary{}, err
	}
	return ask(ctx, a, daemon.PublishSystem, business.File{Name: path, Text: text})
}

func (a *app) printRelease(system business.Summary) {
	a.printf("%s, release %d\nreleaseId          %s\nreleaseHash        %s\n"+
		"canonicalIrHash    %s\nagentManifestHash  %s\n",
		system.SystemID, system.Number, system.ReleaseID, system.ReleaseHash, system.RulesHash, system.ManifestHash)
	switch {
	case system.Unchanged:
		a.say("Nothing changed: this is the current release already.")
	case system.Number == 1:
		a.say("Published. Give people their roles (%s) with `flash allow USER --system %s --role R`.",
			strings.Join(system.Roles, ", "), system.SystemID)
	default:
		a.say("Published. Open plans of the earlier release can no longer be executed.")
	}
}

func (a *app) listSystems(ctx context.Context, _ []string) error {
	systems, err := ask(ctx, a, daemon.Systems, daemon.None{})
	if err != nil {
		return err
	}
	return a.show(wholeList(systems), func() {
		columns := []column{
			left("System"), left("Name"), left("Roles"), left("To agents"), right("Release"), right("Records"),
		}
		a.printTable(columns, engine.Map(systems, func(s business.Summary) []string {
			return []string{
				s.SystemID, s.Name, strings.Join(s.Roles, ", "), openness(s),
				strconv.Itoa(s.Number), strconv.Itoa(s.Records),
			}
		}))
	})
}

func (a *app) systemImportCommand() *cobra.Command {
	var req daemon.RecordImport
	cmd := &cobra.Command{
		Use:     "import SYSTEM TABLE",
		Short:   "Make a starting record of each row of a table",
		Args:    cobra.ExactArgs(2),
		Example: "  flash import refunds.csv\n  flash system import returns refunds --state requested",
		RunE: does(func(ctx context.Context, args []string) error {
			req.SystemID, req.Table = args[0], args[1]
			imported, err := ask(ctx, a, daemon.ImportRecords, req)
			if err != nil {
				return err
			}
			return a.show(imported, func() {
				a.printf("Imported %s into %s.\n",
					count(imported.Records, imported.Object+" record"), imported.SystemID)
				if len(imported.Unfilled) > 0 {
					a.say("Fields left empty, as no column has their name: %s.", strings.Join(imported.Unfilled, ", "))
				}
				if len(imported.Unused) > 0 {
					a.say("Columns not used: %s.", strings.Join(imported.Unused, ", "))
				}
			})
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&req.Object, "object", "", "the kind of record (default: the system's only one)")
	flags.StringVar(&req.State, "state", "", "the state of every record (default: the table's column state)")
	flags.StringToStringVar(&req.Columns, "column", nil, "FIELD=COLUMN, where their names differ; may be repeated")
	flags.StringVar(&req.Where, "where", "", "only the rows that meet this SQL condition")
	flags.BoolVar(&req.Append, "append", false, "add to the records that the object has already")
	flags.StringVar(&req.Ontology, "ontology", "", "the table's ontology")
	flags.StringVar(&req.User, "user", access.AdminName, "read the table as this user")
	return cmd
}
