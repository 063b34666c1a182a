package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ncpd/internal/admin"
)

type userCommand struct {
	Add    userAdd    `cmd:"" help:"Add a user to the group EVERYONE."`
	Passwd userPasswd `cmd:"" help:"Set a user's password, SUPERVISOR's too."`
	List   userList   `cmd:"" help:"List the users."`
}

type userArgs struct {
	Name     string  `arg:""`
	Password *string `help:"The password, which may be empty. Without this flag it is asked for, or read from standard input."`
}

type (
	userAdd    struct{ userArgs }
	userPasswd struct{ userArgs }
	userList   struct{ jsonFlag }
)

func (c *userAdd) Run(a *app) error { return c.run(a, admin.AddUser, "Added user %s.") }

func (c *userPasswd) Run(a *app) error {
	return c.run(a, admin.SetUserPassword, "Set the password of %s.")
}

func (c *userArgs) run(a *app, action admin.Action[admin.Account, admin.None], done string) error {
	if c.Password == nil {
		typed, err := a.askPassword()
		if err != nil {
			return err
		}
		c.Password = &typed
	}
	return act(a, action, admin.Account{Name: c.Name, Password: *c.Password}, saying[admin.None](a, done, strings.ToUpper(c.Name)))
}

func (a *app) askPassword() (string, error) {
	if file, ok := a.stdin.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return a.promptTwice(file)
	}
	text := transform.NewReader(io.LimitReader(a.stdin, 4096), unicode.BOMOverride(transform.Nop))
	line, err := bufio.NewReader(text).ReadString('\n')
	if line = strings.TrimRight(line, "\r\n\x1a"); line == "" {
		return "", errors.New(`standard input has no password on its first line: give one, or --password "" for an empty one`)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return line, err
}

func (a *app) promptTwice(terminal *os.File) (string, error) {
	// In raw mode Ctrl-C ends the prompt, and cannot leave the terminal without echo.
	state, err := term.MakeRaw(int(terminal.Fd()))
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(int(terminal.Fd()), state) }() // fails only if the terminal is gone
	prompt := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{terminal, a.stderr}, "")
	var typed [2]string
	for i, question := range []string{"Password: ", "Again: "} {
		if typed[i], err = prompt.ReadPassword(question); err != nil {
			return "", fmt.Errorf("no password was given, so nothing was changed: %w", err)
		}
	}
	if typed[0] != typed[1] {
		return "", errors.New("the two passwords differ, so nothing was changed: try again")
	}
	return typed[0], nil
}

func (c *userList) Run(a *app) error {
	return act(a, admin.ListUsers, admin.None{}, listing(a, c.jsonFlag, "No users.", row{"NAME", "ID", "CAN LOG IN"},
		func(u admin.AccountInfo) row { return row{u.Name, u.ID, yesNo(u.CanLogIn)} }))
}

type printServerCommand struct {
	Add           printServerAdd    `cmd:"" help:"Add a print server's account, and let it service queues."`
	List          printServerList   `cmd:"" help:"List the print servers."`
	Remove        printServerRemove `cmd:"" help:"Remove a print server's account."`
	ResetPassword printServerReset  `cmd:"" help:"Give a print server a new password."`
}

type printServerArgs struct {
	Name     string  `arg:""`
	Password *string `help:"The password; give \"\" for a device that has none. Without this flag one is made and shown."`
}

type (
	printServerAdd struct {
		printServerArgs
		Queues []string `arg:"" optional:"" help:"The queues that it may service."`
	}
	printServerReset  struct{ printServerArgs }
	printServerList   struct{ jsonFlag }
	printServerRemove struct {
		Name string `arg:""`
	}
)

func (c *printServerArgs) run(a *app, action admin.Action[admin.Account, admin.None], queues []string, done string) error {
	done = fmt.Sprintf(done, strings.ToUpper(c.Name))
	if c.Password == nil {
		c.Password = new(newPassword())
		done += fmt.Sprintf(" Its password is %s. It is shown only this once.", *c.Password)
	}
	return act(a, action, admin.Account{Name: c.Name, Password: *c.Password, Queues: queues}, saying[admin.None](a, "%s", done))
}

func (c *printServerAdd) Run(a *app) error {
	return c.run(a, admin.AddPrintServer, c.Queues, "Added print server %s.")
}

func (c *printServerReset) Run(a *app) error {
	return c.run(a, admin.SetPrintServerPassword, nil, "Set the password of %s.")
}

func (c *printServerRemove) Run(a *app) error {
	return act(a, admin.RemovePrintServer, c.Name, saying[admin.None](a, "Removed print server %s.", strings.ToUpper(c.Name)))
}

func (c *printServerList) Run(a *app) error {
	return act(a, admin.ListPrintServers, admin.None{}, listing(a, c.jsonFlag,
		"No print servers. `ncpd printserver add NAME QUEUE` adds one.", row{"NAME", "ID", "QUEUES"},
		func(p admin.AccountInfo) row { return row{p.Name, p.ID, strings.Join(p.Services, " ")} }))
}
