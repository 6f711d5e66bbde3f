package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/studio/daemon"
)

func (a *app) userCommand() *cobra.Command {
	var role string
	var fromStdin bool
	add := &cobra.Command{
		Use:   "add NAME",
		Short: "Add a user, who sees nothing until `flash allow`",
		Args:  cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) (err error) {
			req := access.UserChange{Name: args[0], Role: parseRole(role)}
			if !fromStdin {
				return a.addUser(ctx, req,
					"Added %s (%s). To let them sign in, set a password with `flash user passwd`.")
			}
			req.Password, err = a.readPassword(true, "")
			if err != nil {
				return err
			}
			return a.addUser(ctx, req, "Added %s (%s).")
		}),
	}
	add.Flags().StringVar(&role, "role", string(store.RoleReader), "reader, author or admin")
	offer(add, "role", string(store.RoleReader), string(store.RoleAuthor), string(store.RoleAdmin))
	passwd := &cobra.Command{
		Use:   "passwd NAME",
		Short: "Set a user's password",
		Args:  cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			password, err := a.readNewPassword(fromStdin)
			if err != nil {
				return err
			}
			return a.changeUser(ctx, daemon.SetPassword,
				access.UserChange{Name: args[0], Password: password}, "Set the password of %s (%s).")
		}),
	}
	passwordFlag(add, &fromStdin)
	passwordFlag(passwd, &fromStdin)
	set := a.userSetCommand()
	return group("user", "Manage users", add, passwd, set, a.linkCommand(), a.unlinkCommand(), &cobra.Command{
		Use:   "disable NAME",
		Short: "Suspend a user's sign-in, approvals and Grants",
		Args:  cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			return a.changeUser(ctx, daemon.DisableUser, access.UserChange{Name: args[0]},
				"Disabled %s (%s). Their Grants are suspended until `flash user enable`.")
		}),
	}, &cobra.Command{
		Use:   "enable NAME",
		Short: "Let a disabled user back in",
		Args:  cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			return a.changeUser(ctx, daemon.EnableUser, access.UserChange{Name: args[0]}, "Enabled %s (%s).")
		}),
	}, &cobra.Command{
		Use:   "role NAME ROLE",
		Short: "Make a user a reader, author or admin",
		Args:  cobra.ExactArgs(2),
		RunE: does(func(ctx context.Context, args []string) error {
			return a.changeUser(ctx, daemon.SetRole,
				access.UserChange{Name: args[0], Role: parseRole(args[1])}, "%s now has the role %s.")
		}),
	}, &cobra.Command{
		Use:   "remove NAME",
		Short: "Remove a user and revoke their Grants",
		Args:  cobra.ExactArgs(1),
		RunE: does(func(ctx context.Context, args []string) error {
			return a.changeUser(ctx, daemon.RemoveUser, access.UserChange{Name: args[0]},
				"Removed %s (%s) and revoked their Grants. Records and rows that are theirs by name "+
					"would go to a new user of that name.")
		}),
	}, &cobra.Command{
		Use: "list", Short: "List the users and what each may read", Args: cobra.NoArgs, RunE: does(a.listUsers),
	})
}

func parseRole(text string) store.Role { return store.Role(strings.ToLower(text)) }

func (a *app) addUser(ctx context.Context, req access.UserChange, done string) error {
	user, err := ask(ctx, a, daemon.AddUser, req)
	if err != nil {
		return err
	}
	return a.show(user, func() {
		a.say(done, user.Name, user.Role)
		a.sayWarnings(user.Warnings)
	})
}

func (a *app) changeUser(
	ctx context.Context, op daemon.Op[access.UserChange, store.User], req access.UserChange, done string,
) error {
	user, err := ask(ctx, a, op, req)
	if err != nil {
		return err
	}
	return a.show(user, func() { a.say(done, user.Name, user.Role) })
}

func (a *app) listUsers(ctx context.Context, _ []string) error {
	users, err := ask(ctx, a, daemon.Users, daemon.None{})
	if err != nil {
		return err
	}
	return a.show(wholeList(users), func() {
		var rows [][]string
		for _, user := range users {
			reads := engine.Map(user.Permissions, usersPermission)
			if user.Role == store.RoleAdmin {
				roles := slices.DeleteFunc(user.Permissions, func(p access.Permission) bool { return p.System == "" })
				reads = append([]string{"everything"}, engine.Map(roles, usersPermission)...)
			} else if len(reads) == 0 {
				reads = []string{"nothing"}
			}
			password := "none"
			if user.HasPassword {
				password = "set"
			}
			if user.Issuer != "" {
				password += ", signs in at the provider"
			}
			role := string(user.Role)
			if user.Disabled {
				role += ", disabled"
			} else if user.Suspended {
				role += ", suspended"
			}
			rows = append(rows, []string{user.Name, role, password, reads[0]})
			for _, more := range reads[1:] {
				rows = append(rows, []string{"", "", "", more})
			}
		}
		a.printTable([]column{left("User"), left("Role"), left("Password"), left("May read")}, rows)
	})
}

func wholeList[T any](items []T) engine.List[T] {
	return engine.List[T]{Items: items, Total: len(items)}
}

func passwordFlag(cmd *cobra.Command, fromStdin *bool) {
	cmd.Flags().BoolVar(fromStdin, "password-stdin", false, "read the password from the first line of standard input")
}

// readPassword takes a line of standard input, or else asks at the terminal without echo.
func (a *app) readPassword(fromStdin bool, prompt string) (string, error) {
	if fromStdin {
		line, err := bufio.NewReader(io.LimitReader(a.stdin, 8*access.MaxPassword)).ReadString('\n')
		line = strings.TrimRight(line, "\r\n")
		if line == "" {
			return "", usageError("--password-stdin found no password on standard input")
		}
		if errors.Is(err, io.EOF) {
			err = nil
		}
		return line, err
	}
	if !term.IsTerminal(int(a.stdin.Fd())) {
		return "", usageError("there is no terminal to ask for the password at; pass --password-stdin")
	}
	_, _ = fmt.Fprint(a.stderr, prompt)
	defer a.say("")
	password, err := term.ReadPassword(int(a.stdin.Fd()))
	return string(password), err
}

func (a *app) readNewPassword(fromStdin bool) (string, error) {
	password, err := a.readPassword(fromStdin, "New password: ")
	if err != nil || fromStdin {
		return password, err
	}
	again, err := a.readPassword(false, "The same again: ")
	if err == nil && again != password {
		err = message.Error(engine.CodeInvalidArgument, "cli/passwords_differ")
	}
	return password, err
}
