package bindery

import (
	"errors"

	"ncpd/ncp"
)

// The sets that say who may use and who may control a print server.
const (
	PrintServerUsers     = "PS_USERS"
	PrintServerOperators = "PS_OPERATORS"
)

// printServerID is the last that is not a learned object's, so that no bindery has given it away.
const printServerID = firstLearnedID - 1

// PrintServer returns the built-in print server's object, which has the file server's name.
// If somebody makes a print server of that name, the two share it.
func (b *Bindery) PrintServer() Object {
	o, _ := b.As(ncp.Supervisor).Find(Ref{ncp.TypePrintServer, NameOf(b.Server().Name)})
	return o
}

// BuiltIn reports whether the object is no account, but only the built-in print server's.
func (o Object) BuiltIn() bool { return o.ID == printServerID }

// sharePrintServer makes an account that takes the place of the built-in print server's object, with its users and operators.
func (e Editor) sharePrintServer(own *object, security Security) (ncp.ObjectID, error) {
	e.remove(own)
	id, err := e.create(own.Ref(), 0, security)
	for _, set := range []string{PrintServerUsers, PrintServerOperators} {
		err = errors.Join(err, e.CreateProperty(own.Ref(), NameOf(set), Set, 0x31))
		for _, member := range own.members(set) {
			if o, exists := e.b.objects.Get(e.tx, member); exists {
				err = errors.Join(err, e.AddMember(own.Ref(), NameOf(set), o.Ref()))
			}
		}
	}
	return id, err
}

// keepPrintServer sees to it that PrintServer finds an object.
func (e Editor) keepPrintServer() error {
	e = e.AsSupervisor()
	server, _ := e.b.objects.Get(e.tx, serverID)
	ref := Ref{ncp.TypePrintServer, NameOf(server.Name)}
	own, exists := e.b.objects.Get(e.tx, printServerID)
	switch id, taken := e.b.names.Get(e.tx, ref); {
	case taken && id != printServerID && exists:
		e.remove(own)
	case !taken && exists:
		return e.rename(own, ref.Name)
	case !taken:
		e.add(printServerID, ref, 0, 0x31)
	}
	o, _ := e.named(ref)
	var usersErr, operatorsErr error
	if _, missing := e.named(everyone()); e.Lacks(o.ID, PrintServerUsers) && missing == nil {
		usersErr = e.Enlist(ref, PrintServerUsers, 0x31, everyone())
	}
	if e.Lacks(o.ID, PrintServerOperators) {
		boss, _ := e.b.objects.Get(e.tx, ncp.Supervisor)
		operatorsErr = e.Enlist(ref, PrintServerOperators, 0x31, boss.Ref())
	}
	return errors.Join(usersErr, operatorsErr)
}
