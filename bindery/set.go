package bindery

import (
	"slices"

	"ncpd/ncp"
)

const maxMembers = maxSegments * segmentSize / 4

func (o *object) members(set string) []ncp.ObjectID {
	if p := o.property(set); p != nil {
		return p.members
	}
	return nil
}

// dropStrangers takes the IDs that no object has out of the sets of objects that are not yet shared.
func dropStrangers(objects map[ncp.ObjectID]*object) {
	for _, o := range objects {
		for i := range o.properties {
			p := &o.properties[i]
			p.members = slices.DeleteFunc(p.members, func(id ncp.ObjectID) bool { return objects[id] == nil })
		}
	}
}

// Members returns a set's members. The caller must not alter the slice.
func (v View) Members(ref Ref, set Name) ([]ncp.ObjectID, error) {
	p, err := v.readable(ref, set)
	if err != nil {
		return nil, err
	}
	if p.flags&Set == 0 {
		return nil, ncp.ErrNotSetProperty
	}
	return p.members, nil
}

// membership returns a clone of the object, the set within it, and the member's ID.
func (e Editor) membership(ref Ref, set Name, member Ref) (*object, *property, ncp.ObjectID, error) {
	o, p, err := e.writable(ref, set)
	if err != nil {
		return nil, nil, 0, err
	}
	if p.flags&Set == 0 {
		return nil, nil, 0, ncp.ErrNotSetProperty
	}
	m, err := e.visible(member)
	if err != nil {
		return nil, nil, 0, err
	}
	return o, p, m.ID, nil
}

// AddMember puts an object in a set.
func (e Editor) AddMember(ref Ref, set Name, member Ref) error {
	o, p, id, err := e.membership(ref, set, member)
	switch {
	case err != nil:
		return err
	case p.name == SecurityEquals && !e.Manages(id):
		return ncp.ErrNoPropertyWriteRights // a manager hands out only rights that are his to give
	case slices.Contains(p.members, id):
		return ncp.ErrMemberExists
	case len(p.members) >= maxMembers:
		return ncp.ErrNoMemory
	}
	p.members = append(slices.Clip(p.members), id)
	e.save(o)
	e.noteHolder(id, o.ID)
	return nil
}

// noteHolder appends in place, which earlier values of the list do not see. It
// weeds the list only when that is full, since EVERYONE's names every user.
func (e Editor) noteHolder(member, holder ncp.ObjectID) {
	holders, _ := e.b.holders.Get(e.tx, member)
	if len(holders) == cap(holders) {
		holders = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(holders))), func(id ncp.ObjectID) bool {
			_, exists := e.b.objects.Get(e.tx, id)
			return !exists
		})
		holders = slices.Grow(slices.Clip(holders), len(holders))
	}
	e.b.holders.Set(e.tx, member, append(holders, holder))
}

// RemoveMember takes an object out of a set. If it is not there, that is
// success too, as NetWare's utilities expect.
func (e Editor) RemoveMember(ref Ref, set Name, member Ref) error {
	o, p, id, err := e.membership(ref, set, member)
	if err == nil && p.remove(id) {
		e.save(o)
	}
	return err
}

func (p *property) remove(id ncp.ObjectID) bool {
	at := slices.Index(p.members, id)
	if at >= 0 {
		p.members = slices.Concat(p.members[:at], p.members[at+1:])
	}
	return at >= 0
}

func (e Editor) leaveAllSets(id ncp.ObjectID) {
	holders, _ := e.b.holders.Get(e.tx, id)
	e.b.holders.Delete(e.tx, id)
	for _, holder := range holders {
		o, exists := e.b.objects.Get(e.tx, holder)
		if !exists {
			continue
		}
		o, changed := o.clone(), false
		for i := range o.properties {
			changed = o.properties[i].remove(id) || changed
		}
		if changed {
			e.save(o)
		}
	}
}
