package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) askCommand() *cobra.Command {
	var req daemon.AskRequest
	var choices []string
	cmd := &cobra.Command{
		Use:   "ask TEXT",
		Short: "Answer a question with figures and passages, as a user",
		Long:  "Answers exactly as the dfc_analysis_ask tool does. TEXT is a question in everyday words.",
		Args:  cobra.MinimumNArgs(1),
		RunE: does(func(ctx context.Context, words []string) error {
			req.Question = strings.Join(words, " ")
			for _, choice := range choices {
				word, id, found := strings.Cut(choice, "=")
				if !found {
					return usageError("--choose takes WORD=ID")
				}
				req.Choices = append(req.Choices, keyword.Choice{Word: word, ID: id})
			}
			result, err := ask(ctx, a, daemon.Ask, req)
			if err != nil {
				return err
			}
			return a.show(result, func() { a.printAnalysis(result) })
		}),
	}
	actorFlags(cmd, &req.Actor)
	cmd.Flags().StringVar(&req.Language, "language", "", "language of the question, such as zh-CN")
	cmd.Flags().StringArrayVar(&choices, "choose", nil, "settle an ambiguous word, as `WORD=ID`")
	return cmd
}

func (a *app) printAnalysis(result analysis.Result) {
	if result.Findings == nil {
		return
	}
	notes := slices.Clone(result.Limitations)
	for _, b := range result.Branches {
		a.printf("%s (%s)\n", printable(b.Title), b.Status)
		if b.Result != nil {
			a.say("Read as: %s", printable(b.ReadAs))
			a.printRows(*b.Result)
			a.say("%s; receipt %s", count(b.Result.RowCount, "row"), b.Result.Receipt.ID)
		}
		if b.Error != nil {
			a.sayError(b.ID, b.Error)
		}
		for _, open := range b.Reading.Ambiguities {
			a.say("%q has several readings. Add one of:", open.Word)
			for _, candidate := range open.Candidates {
				a.say("%s", strings.TrimRight(fmt.Sprintf("  --choose %q  %s", open.Word+"="+candidate.ID,
					printable(candidate.Label)), " "))
			}
		}
		for _, limitation := range b.Limitations {
			// A result's own warnings were printed with its rows.
			isSaid := func(w engine.Warning) bool { return w.Code == limitation.Code }
			wasPrinted := b.Result != nil && slices.ContainsFunc(b.Result.Warnings, isSaid)
			if !wasPrinted && !slices.ContainsFunc(notes, limitation.Equal) {
				notes = append(notes, limitation)
			}
		}
		a.printf("\n")
	}
	for _, p := range result.Evidence.Passages {
		a.printf("From %s (sha256 %.12s):\n%s\n\n", printable(p.Source.DocumentName),
			p.ContentSHA256, printableLines(strings.TrimSpace(p.Content)))
	}
	if result.Evidence.Error != nil {
		a.sayError("documents", result.Evidence.Error)
	} else if result.Evidence.Status == analysis.NotFound {
		a.say("No passage covers the question.")
	}
	for _, note := range notes {
		a.say("%s: %s", note.Code, printable(message.Terminal.Warning(note)))
	}
	for _, suggestion := range result.Suggestions {
		a.say("Try: %s", printable(suggestion))
	}
	a.say("Status: %s", result.Status)
}
