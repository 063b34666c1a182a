package admin

import (
	"errors"
	"fmt"

	"ncpd/bindery"
	"ncpd/internal/password"
	"ncpd/ncp"
	"ncpd/qms"
)

// The actions on users and print servers.
var (
	AddUser         = action("user/add", (*Admin).addUser)
	SetUserPassword = action("user/passwd", users.setPassword)
	ListUsers       = action("user/list", users.list)

	AddPrintServer         = action("printserver/add", (*Admin).addPrintServer)
	SetPrintServerPassword = action("printserver/passwd", printServers.setPassword)
	ListPrintServers       = action("printserver/list", printServers.list)
	RemovePrintServer      = action("printserver/remove", printServers.remove)
)

// An Account is a name that can log in.
type Account struct {
	Name     string
	Password string
	Queues   []string // that a print server services
}

// AccountInfo describes an account.
type AccountInfo struct {
	Name     string   `json:"name"`
	ID       string   `json:"id"`
	CanLogIn bool     `json:"can_log_in"`
	Services []string `json:"services"` // queues
}

type accountKind struct {
	objectType    ncp.ObjectType
	noun, command string
}

var (
	users        = accountKind{ncp.TypeUser, "user", "user"}
	printServers = accountKind{ncp.TypePrintServer, "print server", "printserver"}
)

// edit runs f on an account's name and password, as a station would spell them.
func (k accountKind) edit(a *Admin, account Account, f func(e bindery.Editor, ref bindery.Ref, secret string) error) (None, error) {
	ref, err := a.ref(k.objectType, account.Name)
	if err != nil {
		return None{}, err
	}
	secret, err := a.CodePage.Encode(account.Password)
	if err != nil || len(secret) > password.MaxLength {
		return None{}, fmt.Errorf("a station could not type that password: use up to %d characters of code page %d", password.MaxLength, a.CodePage)
	}
	err = a.change(func(e bindery.Editor) error { return f(e, ref, secret) })
	if errors.Is(err, ncp.ErrNoSuchObject) {
		return None{}, fmt.Errorf("there is no %s %q: `ncpd %s list` shows them", k.noun, account.Name, k.command)
	}
	return None{}, explainNew(k.noun, account.Name, err)
}

func (a *Admin) addUser(account Account) (None, error) {
	return users.edit(a, account, func(e bindery.Editor, ref bindery.Ref, secret string) error {
		if _, err := e.CreateUser(ref.Name); err != nil {
			return err
		}
		return e.SetPassword(ref, secret)
	})
}

func (a *Admin) addPrintServer(account Account) (None, error) {
	var queues []bindery.Ref
	for _, name := range account.Queues {
		_, o, err := a.findQueue(name)
		if err != nil {
			return None{}, err
		}
		queues = append(queues, o.Ref())
	}
	return printServers.edit(a, account, func(e bindery.Editor, ref bindery.Ref, secret string) error {
		if _, err := e.Create(ref, 0, 0x31); err != nil {
			return err
		}
		// The sets that NOVLIB and PCONSOLE expect of a print server.
		errs := []error{
			e.Enlist(ref, "PS_OPERATORS", 0x31, supervisorRef),
			e.Enlist(ref, "PS_USERS", 0x31, everyoneOr(e, supervisorRef)),
			e.SetPassword(ref, secret),
		}
		for _, queue := range queues {
			errs = append(errs, e.Enlist(queue, qms.Servers, 0x31, ref))
		}
		return errors.Join(errs...)
	})
}

var supervisorRef = bindery.Ref{Type: ncp.TypeUser, Name: bindery.NameOf("SUPERVISOR")}

// everyoneOr returns the group EVERYONE or, where that was deleted, the stand-in.
func everyoneOr(e bindery.Editor, standIn bindery.Ref) bindery.Ref {
	everyone := bindery.Ref{Type: ncp.TypeGroup, Name: bindery.NameOf("EVERYONE")}
	if _, err := e.Find(everyone); err != nil {
		return standIn
	}
	return everyone
}

func (k accountKind) setPassword(a *Admin, account Account) (None, error) {
	return k.edit(a, account, bindery.Editor.SetPassword)
}

func (k accountKind) remove(a *Admin, name string) (None, error) {
	return k.edit(a, Account{Name: name}, func(e bindery.Editor, ref bindery.Ref, _ string) error { return e.Delete(ref) })
}

func (k accountKind) list(a *Admin, _ None) ([]AccountInfo, error) {
	services := map[ncp.ObjectID][]string{}
	for _, q := range a.Queues.Queues() {
		for _, id := range a.members(q.ID, qms.Servers) {
			services[id] = append(services[id], a.nameOf(q.ID))
		}
	}
	accounts := []AccountInfo{}
	all := bindery.Ref{Type: k.objectType, Name: bindery.NameOf("*")}
	for o, err := a.view().Scan(ncp.AnyObject, all); err == nil; o, err = a.view().Scan(o.ID, all) {
		accounts = append(accounts, AccountInfo{
			Name: a.CodePage.Decode(o.Name), ID: o.ID.String(), CanLogIn: a.view().HasPassword(o.ID), Services: append([]string{}, services[o.ID]...),
		})
	}
	return accounts, nil
}
