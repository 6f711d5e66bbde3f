package cli

import (
	"context"
	"encoding/json"
	"os"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/receipt"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) verifyCommand() *cobra.Command {
	var req daemon.VerifyRequest
	var keyFile string
	cmd := &cobra.Command{
		Use:   "verify FILE",
		Short: "Check a saved query result against its receipt",
		Args:  cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) (err error) {
			req.Saved, err = os.ReadFile(args[0])
			if err != nil {
				return err
			}
			req.Keys, err = readKeys(keyFile)
			if err != nil {
				return err
			}
			var result engine.TableResult
			if req.Keys != nil && !req.Replay {
				result, err = receipt.Verify(req.Saved, *req.Keys)
			} else {
				result, err = ask(ctx, a, daemon.Verify, req)
			}
			if err != nil {
				return err
			}
			return a.showVerified(result, req.Replay, receipt.Uncovered(req.Saved))
		}),
	}
	cmd.Flags().StringVar(&keyFile, "key", "",
		"a saved /.well-known/flash-receipt-keys `FILE`, with which no workspace is needed")
	cmd.Flags().BoolVar(&req.Replay, "replay", false, "also run the query again on the table versions that it read")
	return cmd
}

func readKeys(path string) (*receipt.KeySet, error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	keys := new(receipt.KeySet)
	if json.Unmarshal(data, keys) != nil || len(keys.Keys) == 0 {
		return nil, message.Error(engine.CodeInvalidArgument, "cli/no_receipt_keys", path)
	}
	return keys, nil
}

func (a *app) showVerified(result engine.TableResult, replayed bool, uncovered []string) error {
	return a.show(struct {
		Valid     bool           `json:"valid"`
		Replayed  bool           `json:"replayed"`
		Receipt   engine.Receipt `json:"executionReceipt"`
		Uncovered []string       `json:"uncoveredFields,omitempty"`
	}{true, replayed, result.Receipt, uncovered}, func() {
		a.printf("Valid: %s, issued at %s to user %s under receipt %s.\n", count(result.RowCount, "row"),
			result.Receipt.IssuedAt, result.Receipt.UserID, result.Receipt.ID)
		if replayed {
			a.printf("Running the query again gave the same rows.\n")
		}
		if len(uncovered) > 0 {
			a.printf("The receipt does not cover what was saved beside the result: %q.\n", uncovered)
		}
	})
}
