package cli

import (
	"context"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/store"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: does(func(context.Context, []string) error {
			info := struct {
				Version string `json:"version"`
				Format  int    `json:"format"`
				Go      string `json:"go"`
			}{daemon.Version(), store.Format(), runtime.Version()}
			return a.show(info, func() {
				a.printf("flash %s (workspace format %d, %s)\n", info.Version, info.Format, info.Go)
			})
		}),
	}
}
