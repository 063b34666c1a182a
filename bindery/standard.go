package bindery

import (
	"errors"
	"slices"

	"ncpd/ncp"
)

// The objects and properties that NetWare's clients count on.

const (
	serverID          ncp.ObjectID = 3 // after SUPERVISOR and EVERYONE
	defaultServerName              = "NCPD"

	securityEquals = "SECURITY_EQUALS"
	groupsImIn     = "GROUPS_I'M_IN"
	groupMembers   = "GROUP_MEMBERS"
	netAddress     = "NET_ADDRESS"
)

func everyone() Ref { return Ref{ncp.TypeGroup, NameOf("EVERYONE")} }

func (e Editor) populate(serverName string) error {
	boss := Ref{ncp.TypeUser, NameOf("SUPERVISOR")}
	_, bossErr := e.create(boss, 0, 0x31)
	_, groupErr := e.create(everyone(), 0, 0x31)
	// Stations look the server up before they log in.
	_, serverErr := e.create(Ref{ncp.TypeFileServer, NameOf(serverName)}, 0, 0x30)
	return errors.Join(bossErr, groupErr, serverErr, e.Join(boss, everyone()))
}

func (e Editor) nameServer(text string) error {
	o, _ := e.b.objects.Get(e.tx, serverID)
	if name := NameOf(text); text != "" && !name.is(o.Name) {
		return e.rename(o, name)
	}
	return nil
}

// Advertise gives the server's object the NET_ADDRESS that stations read to reach it.
func (b *Bindery) Advertise(address []byte) error {
	return b.Change(ncp.Supervisor, func(e Editor) error {
		var value Segment
		copy(value[:], address)
		o, _ := b.objects.Get(e.tx, serverID)
		o = o.clone()
		o.properties = slices.DeleteFunc(o.properties, func(p property) bool { return p.name == netAddress })
		o.add(property{name: netAddress, flags: Dynamic, security: 0x40, value: string(value[:])})
		e.save(o)
		return nil
	})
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
	for _, link := range []struct {
		holder, member Ref
		set            string
		security       Security
	}{
		{group, user, groupMembers, 0x31},
		{user, group, groupsImIn, 0x31},
		{user, group, securityEquals, 0x32},
	} {
		err := e.CreateProperty(link.holder, NameOf(link.set), Set, link.security)
		if err == nil || errors.Is(err, ncp.ErrPropertyExists) {
			err = e.AddMember(link.holder, NameOf(link.set), link.member)
		}
		if err != nil && !errors.Is(err, ncp.ErrMemberExists) {
			return err
		}
	}
	return nil
}
