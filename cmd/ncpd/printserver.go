package main

import (
	"fmt"
	"strings"

	"ncpd/internal/operate/admin"
)

type printServerCommand struct {
	Add           printServerAdd    `cmd:"" help:"Add a print server's account, and let it service queues."`
	List          printServerList   `cmd:"" help:"List the print servers."`
	Remove        printServerRemove `cmd:"" help:"Remove a print server's account."`
	ResetPassword printServerReset  `cmd:"" help:"Give a print server a new password."`
}

type printServerArgs struct {
	Name     string  `arg:""`
	Password *string `empty:"" help:"The password; give \"\" for a device that has none. Without this flag one is made and shown."`
}

type (
	printServerAdd struct {
		printServerArgs
		Queues []string `arg:"" optional:"" help:"The queues that it may service."`
	}
	printServerReset  struct{ printServerArgs }
	printServerList   struct{ jsonFlag }
	printServerRemove struct{ nameArg }
)

func (c *printServerArgs) run(a *app, action admin.Action[admin.Account, admin.None], queues []string, done string) error {
	done = fmt.Sprintf(done, strings.ToUpper(c.Name))
	if c.Password == nil {
		c.Password = new(newPassword())
		done += fmt.Sprintf(" Its password is %s. It is shown only this once.", *c.Password)
	}
	done += emptyPasswordWarning(*c.Password)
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
		func(p admin.AccountInfo) row {
			return row{p.Name, p.ID, strings.Join(p.Services, " "), emptyPasswordNote(p.EmptyPassword)}
		}))
}
