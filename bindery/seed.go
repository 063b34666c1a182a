package bindery

import (
	"bytes"
	"fmt"
	"slices"

	"ncpd/internal/codepage"
	"ncpd/internal/store"
	"ncpd/ncp"
)

// An OldObject is a static object of another server, with the ID that its trustees, sets and mail directory know it by.
type OldObject struct {
	ID         ncp.ObjectID
	Type       ncp.ObjectType
	Name       string
	Security   uint8
	Properties []OldProperty
}

// An OldProperty is static. PASSWORD is one like any other, whose value begins with the hash.
type OldProperty struct {
	Name     string
	Security uint8
	IsSet    bool
	Value    []byte         // an item's segments
	Members  []ncp.ObjectID // a set's
}

// A Seed is another server's objects, as far as a bindery can have them.
type Seed struct {
	Objects []Object
	LeftOut []string // in words, in UTF-8

	page     codepage.Page
	byID     map[ncp.ObjectID]*object
	byRef    map[Ref]ncp.ObjectID
	serverID ncp.ObjectID
}

// NewSeed checks the objects. Those that every bindery needs are added if they are missing. SUPERVISOR gets no password.
func NewSeed(objects []OldObject, serverName string, page codepage.Page) *Seed {
	s := &Seed{page: page, byID: map[ncp.ObjectID]*object{}, byRef: map[Ref]ncp.ObjectID{}}
	boss := OldObject{ID: ncp.Supervisor, Type: ncp.TypeUser, Name: "SUPERVISOR", Security: 0x31}
	isBoss := func(o OldObject) bool { return o.ID == boss.ID && o.Type == boss.Type }
	if at := slices.IndexFunc(objects, isBoss); at >= 0 {
		boss.Security = objects[at].Security
		boss.Properties = slices.DeleteFunc(slices.Clone(objects[at].Properties), func(p OldProperty) bool { return isSecret(p.Name) })
	}
	s.add(boss)
	for _, o := range objects {
		if !isBoss(o) {
			s.add(o)
		}
	}
	dropStrangers(s.byID) // a new object could get their IDs
	server := Ref{ncp.TypeFileServer, NameOf(serverName)}
	if s.byRef[server] == 0 {
		id := usualServerID
		for s.byID[id] != nil {
			id++
		}
		s.add(OldObject{ID: id, Type: server.Type, Name: serverName, Security: 0x30, Properties: []OldProperty{{Name: ConsoleOperators, Security: 0x31, IsSet: true}}})
	}
	s.serverID = s.byRef[server]
	return s
}

func (s *Seed) leaveOut(o OldObject, format string, args ...any) {
	s.LeftOut = append(s.LeftOut, fmt.Sprintf("%q (type %d, ID %s): ", s.page.Decode(o.Name), o.Type, o.ID)+fmt.Sprintf(format, args...))
}

func (s *Seed) add(old OldObject) {
	ref := Ref{old.Type, nameIn(s.page, []byte(old.Name))}
	switch {
	case ref.Name.check(s.page, maxObjectName) != nil, ref.Type == ncp.AnyType:
		s.leaveOut(old, "no object can have that name and type")
	case old.ID == 0, old.ID == ncp.AnyObject, old.ID == printServerID && old.Type != ncp.TypePrintServer:
		s.leaveOut(old, "no object can have that ID")
	case s.byID[old.ID] != nil, s.byRef[ref] != 0:
		s.leaveOut(old, "another object has its name or ID")
	case len(s.Objects) >= maxObjects-2 && ref.Type != ncp.TypeFileServer:
		s.leaveOut(old, "a bindery has room for %d objects", maxObjects)
	default:
		o := &object{Object: Object{ID: old.ID, Type: ref.Type, Name: ref.Name.String(), Security: withinReach(old.Security)}}
		for _, p := range old.Properties {
			if why := s.addProperty(o, p); why != "" {
				s.leaveOut(old, "its property %q is left out, since %s", s.page.Decode(p.Name), why)
			}
		}
		s.byID[o.ID], s.byRef[ref], s.Objects = o, o.ID, append(s.Objects, o.describe())
	}
}

func (s *Seed) addProperty(o *object, old OldProperty) (whyNot string) {
	name := nameIn(s.page, []byte(old.Name))
	p := property{name: name.String(), security: withinReach(old.Security)}
	switch {
	case old.IsSet && isSecret(p.name):
		return "it should be no set"
	case old.IsSet:
		p.flags, p.members = Set, withoutRepeats(old.Members)
	case p.name == PasswordProperty:
		p = emptyPassword(o.ID)
		// Zeros are a value that was never written, or was lost. As a hash, they would let anyone in.
		if size := len(p.value); len(old.Value) >= size && !bytes.Equal(old.Value[:size], make([]byte, size)) {
			p.value = string(old.Value[:size])
		}
	default:
		p.value = string(old.Value) + string(make([]byte, -len(old.Value)&(segmentSize-1)))
	}
	switch {
	case name.check(s.page, maxPropertyName) != nil:
		return "no property can have that name"
	case o.property(p.name) != nil:
		return "it has two of that name"
	case len(o.properties) >= maxProperties, p.segments() > maxSegments:
		return fmt.Sprintf("an object has room for %d properties of %d segments", maxProperties, maxSegments)
	}
	o.add(p)
	return ""
}

// withinReach gives supervisors what NetWare keeps for itself, since the server makes its own changes with their rights.
func withinReach(security uint8) Security {
	const most = uint8(supervisor)
	return Security(min(security>>4, most)<<4 | min(security&0x0F, most))
}

func withoutRepeats(all []ncp.ObjectID) (members []ncp.ObjectID) {
	seen := map[ncp.ObjectID]bool{0: true}
	for _, id := range all {
		if !seen[id] {
			seen[id], members = true, append(members, id)
		}
	}
	return members
}

// Plant writes the objects to a store that has no bindery yet.
func (s *Seed) Plant(st *store.Store) error {
	return st.Update(func(tx *store.Tx) error {
		for _, o := range s.Objects {
			tx.Put(objectBucket, store.Key(o.ID), s.byID[o.ID].fields)
		}
		tx.Put(serverBucket, serverKey, func(c *store.Codec) { store.Number(c, &s.serverID) })
		return nil
	})
}

// Discard removes one of an object's properties, if it has it, whatever its security. It is for supervisors.
func (e Editor) Discard(id ncp.ObjectID, name string) {
	if o, ok := e.b.objects.Get(e.tx, id); ok && e.IsSupervisor() {
		e.save(o.without(func(p property) bool { return p.name == name }))
	}
}
