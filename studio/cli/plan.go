package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/knowledge/confirm"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) planCommand() *cobra.Command {
	req := approval.Listing{Paging: engine.Paging{PageSize: engine.MaxPageSize}}
	list := &cobra.Command{
		Use:   "list",
		Short: "List the plans that were put to a person, with who decided and why, the newest first",
		Args:  cobra.NoArgs,
		RunE: does(func(ctx context.Context, _ []string) error {
			plans, err := ask(ctx, a, daemon.Plans, req)
			if err != nil {
				return err
			}
			return a.show(plans, func() {
				a.printTable([]column{
					left("Id"), left("Plan"), left("Asked by"), left("Status"), left("Decided by"), left("Reason"),
				}, engine.Map(plans.Items, planRow))
				if plans.HasMore {
					a.say("There are %d in all. Add --page %d for more.", plans.Total, max(req.Page, 1)+1)
				}
			})
		}),
	}
	list.Flags().StringVar(&req.User, "user", "", "only those that this user asked for or may decide")
	list.Flags().StringVar((*string)(&req.Status), "status", "", "only those with this status")
	list.Flags().BoolVar(&req.Decided, "decided", false, "leave out those that still wait")
	list.Flags().IntVar(&req.Page, "page", 1, "which page")
	offer(list, "status", engine.Map(approval.Statuses, func(s approval.Status) string { return string(s) })...)
	return group("plan", "List plans; `flash approve` and `flash reject` decide one", list)
}

func planRow(plan approval.Entry) []string {
	decided, reason := "", ""
	if plan.Decision != nil {
		decided, reason = byAt(plan.Decision.User, plan.Decision.At), plan.Decision.Reason
	}
	if obstacle := cmp.Or(plan.Conflict, plan.HeldUp); obstacle != nil {
		reason = strings.TrimPrefix(reason+"; "+message.Terminal.Error(obstacle).Message, "; ")
	}
	return []string{plan.ID, message.Terminal.Say(plan.Heading), plan.Requester, string(plan.Status), decided, reason}
}

func byAt(user string, at time.Time) string { return user + ", " + at.Format(time.RFC3339) }

func (a *app) listQuestionsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the statements that agents have proposed, with who decided and why",
		Args:  cobra.NoArgs,
		RunE: does(func(ctx context.Context, _ []string) error {
			questions, err := ask(ctx, a, daemon.Questions, daemon.None{})
			if err != nil {
				return err
			}
			return a.show(wholeList(questions), func() {
				a.printTable([]column{
					left("Id"), left("Statement"), left("Asked by"), left("Status"), left("Decided by"), left("Reason"),
				}, engine.Map(questions, questionRow))
			})
		}),
	}
}

func questionRow(q confirm.Question) []string {
	decided, reason := "", ""
	if q.Rejection != nil {
		decided, reason = byAt(q.Rejection.By, q.Rejection.At), q.Rejection.Reason
	} else if q.By != "" {
		decided = byAt(q.By, q.At)
	} else if q.HeldUp != nil {
		reason = message.Terminal.Error(q.HeldUp).Message
	}
	return []string{q.ID, q.Title, q.Requester, q.Status, decided, reason}
}

func (a *app) rejectQuestionCommand() *cobra.Command {
	var signer signature
	var req confirm.RejectRequest
	cmd := &cobra.Command{
		Use:   "reject ID",
		Short: "Reject a statement that an agent has proposed",
		Args:  cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			req.ID = args[0]
			question, err := askSigned(ctx, a, &signer, daemon.RejectQuestion, req)
			if err != nil {
				return err
			}
			return a.show(question, func() {
				a.printQuestion(question)
				a.say("Rejected.")
			})
		}),
	}
	cmd.Flags().StringVar(&req.Reason, "reason", "", "a note that the agent can read")
	return signer.addFlags(cmd)
}
