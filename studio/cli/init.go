package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Create a workspace with the ontology default and the user admin",
		Args:  cobra.NoArgs,
		RunE: does(func(ctx context.Context, _ []string) error {
			result := struct {
				Workspace string `json:"workspace"`
				Created   bool   `json:"created"`
			}{a.root(), !workspace.Exists(a.root())}
			if err := a.createWorkspace(); err != nil {
				return err
			}
			if _, err := ask(ctx, a, daemon.Init, daemon.None{}); err != nil {
				return err
			}
			return a.show(result, func() {
				if result.Created {
					a.say("Created a workspace at %s. Add a table with `flash import FILE`.", result.Workspace)
				} else {
					a.say("%s is a workspace already.", result.Workspace)
				}
			})
		}),
	}
}

func (a *app) createWorkspace() error {
	if err := workspace.CheckState(a.root()); err != nil {
		return err
	}
	if err := workspace.Create(a.root()); err != nil {
		return err
	}
	return writeIfAbsent(filepath.Join(a.root(), daemon.SettingsFile), a.assets.Settings)
}

func writeIfAbsent(path string, content []byte) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(path, content, 0o644)
}
