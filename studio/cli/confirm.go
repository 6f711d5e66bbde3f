package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine/knowledge/confirm"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) knowledgeCommand() *cobra.Command {
	var signer signature
	confirm := &cobra.Command{
		Use:   "confirm ID",
		Short: "Confirm a statement that an agent has proposed, after reading it",
		Args:  cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			d := decision[confirm.Question]{
				question: "Confirm this?", done: "Confirmed. It can be found and cited while it is valid.",
				review: daemon.ReviewQuestion, print: a.printQuestion,
				decide: func() (confirm.Question, error) { return askSigned(ctx, a, &signer, daemon.Confirm, args[0]) },
			}
			return d.run(ctx, a, &signer, args[0])
		}),
	}
	return group("knowledge", "Confirm or reject business knowledge",
		signer.addFlags(confirm), a.rejectQuestionCommand(), a.listQuestionsCommand())
}

func (a *app) printQuestion(q confirm.Question) {
	a.printf("%s\nAbout     %s, in %s\nAsked by  %s\nValid     from %s until %s\n\n%s\n",
		q.Title, printable(q.LocalRef), q.Ontology, q.Requester,
		q.ValidFrom.Format(time.RFC3339), q.ValidUntil.Format(time.RFC3339), q.Text)
}
