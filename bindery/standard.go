package bindery

import (
	"errors"

	"ncpd/ncp"
)

// The objects and properties that NetWare's clients count on.

const (
	usualServerID ncp.ObjectID = 3 // after SUPERVISOR and EVERYONE
	// DefaultServerName is that of a new server whose settings give none.
	DefaultServerName = "NCPD"

	SecurityEquals   = "SECURITY_EQUALS"
	GroupsImIn       = "GROUPS_I'M_IN"
	GroupMembers     = "GROUP_MEMBERS"
	Managers         = "MANAGERS"
	ObjectManagers   = "OBJ_SUPERVISORS"
	ConsoleOperators = "OPERATORS"
	netAddress       = "NET_ADDRESS"
)

func everyone() Ref { return Ref{ncp.TypeGroup, NameOf("EVERYONE")} }

func (e Editor) populate(serverName string) error {
	boss := Ref{ncp.TypeUser, NameOf("SUPERVISOR")}
	_, bossErr := e.create(boss, 0, 0x31)
	_, groupErr := e.create(everyone(), 0, 0x31)
	// Stations look the server up before they log in.
	server := Ref{ncp.TypeFileServer, e.b.Name([]byte(serverName))}
	_, serverErr := e.create(server, 0, 0x30)
	return errors.Join(bossErr, groupErr, serverErr, e.Join(boss, everyone()),
		// NOVLIB adds to these two without making them.
		e.CreateProperty(boss, NameOf(Managers), Set, 0x31),
		e.CreateProperty(server, NameOf(ConsoleOperators), Set, 0x31),
	)
}

func (e Editor) nameServer(text string) error {
	o, _ := e.b.objects.Get(e.tx, e.b.serverID)
	if name := e.b.Name([]byte(text)); text != "" && !name.is(o.Name) {
		return e.rename(o, name)
	}
	return nil
}

// Advertise gives the server's object the NET_ADDRESS that stations read to reach it.
func (b *Bindery) Advertise(address []byte) error {
	return b.Change(ncp.Supervisor, func(e Editor) error {
		o, _ := b.objects.Get(e.tx, b.serverID)
		o = o.without(func(p property) bool { return p.name == netAddress })
		o.add(addressProperty(address))
		e.save(o)
		return nil
	})
}

// addressProperty returns a NET_ADDRESS, which anyone reads and nobody writes.
func addressProperty(address []byte) property {
	var value Segment
	copy(value[:], address)
	return property{name: netAddress, flags: dynamic, security: 0x40, value: string(value[:])}
}

// CreateUser makes a user who is in EVERYONE, if that group still exists, and
// has no password yet.
func (e Editor) CreateUser(name Name) (ncp.ObjectID, error) {
	user := Ref{ncp.TypeUser, name}
	id, err := e.Create(user, 0, 0x31)
	if _, missing := e.named(everyone()); err != nil || missing != nil {
		return id, err
	}
	return id, e.Join(user, everyone())
}

// Join makes a user a member of a group, in the three sets that say so.
func (e Editor) Join(user, group Ref) error {
	return errors.Join(
		e.Enlist(group, GroupMembers, 0x31, user),
		e.Enlist(user, GroupsImIn, 0x31, group),
		e.Enlist(user, SecurityEquals, 0x32, group),
	)
}

// Leave undoes Join.
func (e Editor) Leave(user, group Ref) error {
	return errors.Join(e.Dismiss(group, GroupMembers, user), e.Dismiss(user, GroupsImIn, group), e.Dismiss(user, SecurityEquals, group))
}

// Dismiss sees to it that an object is not in a set, which need not exist.
func (e Editor) Dismiss(holder Ref, set string, member Ref) error {
	if err := e.RemoveMember(holder, NameOf(set), member); !errors.Is(err, ncp.ErrNoSuchProperty) {
		return err
	}
	return nil
}

// Enlist sees to it that an object is in a set, making the set if need be.
func (e Editor) Enlist(holder Ref, set string, security Security, member Ref) error {
	err := e.CreateProperty(holder, NameOf(set), Set, security)
	if err == nil || errors.Is(err, ncp.ErrPropertyExists) {
		err = e.AddMember(holder, NameOf(set), member)
	}
	if errors.Is(err, ncp.ErrMemberExists) {
		return nil
	}
	return err
}
