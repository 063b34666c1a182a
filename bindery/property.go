package bindery

import (
	"encoding/binary"
	"slices"
	"strings"

	"ncpd/internal/store"
	"ncpd/ncp"
)

const (
	segmentSize = 128
	maxSegments = 255 // a request numbers them in one byte
)

// A Segment is the piece in which a property's value is read and written.
type Segment [segmentSize]byte

// A Property describes one of an object's properties.
type Property struct {
	Name     string
	Flags    Flags
	Security Security
	Instance uint32 // where a scan goes on
	HasValue bool
	More     bool // another property fits the scan's pattern
}

type property struct {
	name     string
	flags    Flags
	security Security
	instance uint32
	value    string         // an item's
	members  []ncp.ObjectID // a set's; shared between clones, so never altered in place
}

func (p *property) fields(c *store.Codec) {
	c.String(&p.name)
	store.Number(c, &p.flags)
	store.Number(c, &p.security)
	store.Number(c, &p.instance)
	c.String(&p.value)
	store.List(c, &p.members, func(id *ncp.ObjectID, c *store.Codec) { store.Number(c, id) })
}

func (p *property) segments() int {
	return (len(p.value) + 4*len(p.members) + segmentSize - 1) / segmentSize
}

func (o *object) property(name string) *property {
	for i := range o.properties {
		if o.properties[i].name == name {
			return &o.properties[i]
		}
	}
	return nil
}

// Lacks reports whether an object exists and has no such property, whatever the caller's rights.
func (v View) Lacks(id ncp.ObjectID, property string) bool {
	o, found := v.b.objects.Get(v.tx, id)
	return found && o.property(property) == nil
}

// add appends a property to a clone.
func (o *object) add(p property) {
	o.lastInstance++
	p.instance = o.lastInstance
	o.properties = append(o.properties, p)
}

// findProperty goes by the property's security alone, as NetWare does.
func (v View) findProperty(ref Ref, name Name) (*object, *property, error) {
	o, err := v.named(ref)
	if err != nil {
		return nil, nil, err
	}
	if name.hasWildcard() {
		return nil, nil, ncp.ErrWildcard
	}
	for i := range o.properties {
		if name.is(o.properties[i].name) {
			return o, &o.properties[i], nil
		}
	}
	if !v.canSee(o) {
		return nil, nil, ncp.ErrNoSuchObject
	}
	return nil, nil, ncp.ErrNoSuchProperty
}

func (v View) readable(ref Ref, name Name) (*property, error) {
	o, p, err := v.findProperty(ref, name)
	if err == nil && (v.levelOn(o.ID) < p.security.read() || isSecret(p.name)) {
		return nil, ncp.ErrNoPropertyReadRights
	}
	return p, err
}

// writable returns a clone of the object, and the property within the clone.
func (e Editor) writable(ref Ref, name Name) (*object, *property, error) {
	o, p, err := e.findProperty(ref, name)
	if err != nil {
		return nil, nil, err
	}
	if e.levelOn(o.ID) < p.security.write() || isSecret(p.name) || grantsRights(p.name) && !e.Manages(o.ID) {
		return nil, nil, ncp.ErrNoPropertyWriteRights
	}
	o = o.clone()
	return o, o.property(p.name), nil
}

// ScanProperty returns the first readable property after an instance that fits
// a pattern. Start after instance FFFFFFFF.
func (v View) ScanProperty(ref Ref, after uint32, pattern Name) (Property, error) {
	o, err := v.visible(ref)
	if err != nil {
		return Property{}, err
	}
	if after == 0xFFFFFFFF {
		after = 0
	}
	var found Property
	for _, p := range o.properties {
		if p.instance <= after || !pattern.matches(v.b.CodePage, p.name) || v.levelOn(o.ID) < p.security.read() {
			continue
		}
		if found.Instance != 0 {
			found.More = true
			break
		}
		found = Property{Name: p.name, Flags: p.flags, Security: p.security, Instance: p.instance, HasValue: o.hasValue(&p)}
	}
	if found.Instance == 0 {
		return found, ncp.ErrNoSuchProperty
	}
	return found, nil
}

// Read returns one segment of a value. The first is number 1.
func (v View) Read(ref Ref, name Name, number uint8) (s Segment, more bool, flags Flags, err error) {
	p, err := v.readable(ref, name)
	if err != nil {
		return s, false, 0, err
	}
	if number == 0 || int(number) > p.segments() {
		return s, false, 0, ncp.ErrNoSuchSegment
	}
	offset := (int(number) - 1) * segmentSize
	if p.flags&Set == 0 {
		copy(s[:], p.value[offset:])
	} else {
		members := p.members[offset/4:]
		for i, id := range members[:min(len(members), segmentSize/4)] {
			binary.BigEndian.PutUint32(s[4*i:], uint32(id))
		}
	}
	return s, int(number) < p.segments(), p.flags, nil
}

// CreateProperty adds a property with no value.
func (e Editor) CreateProperty(ref Ref, name Name, flags Flags, security Security) error {
	o, err := e.visible(ref)
	if err != nil {
		return err
	}
	if err := name.check(e.b.CodePage, maxPropertyName); err != nil {
		return err
	}
	p := property{name: name.String(), flags: flags & (dynamic | Set), security: security}
	switch has := e.levelOn(o.ID); {
	case has < o.Security.write(), has < supervisor && grantsRights(p.name):
		return ncp.ErrNoPropertyCreateRights
	case o.property(p.name) != nil:
		return ncp.ErrPropertyExists
	case p.name == PasswordProperty:
		p = emptyPassword(o.ID)
	case !security.within(has):
		return ncp.ErrBadSecurity
	}
	if len(o.properties) >= maxProperties {
		return ncp.ErrNoMemory
	}
	o = o.clone()
	o.add(p)
	e.save(o)
	return nil
}

// grantsRights reports whether a property could make its object more than it
// is. Only its manager makes, writes or deletes one, however lax the security.
func grantsRights(name string) bool {
	return isSecret(name) || slices.Contains([]string{SecurityEquals, ObjectManagers, "LOGIN_CONTROL", "NODE_CONTROL"}, name)
}

// DeleteProperty removes every property that fits the pattern and that the
// caller may write.
func (e Editor) DeleteProperty(ref Ref, pattern Name) error {
	o, err := e.visible(ref)
	if err != nil {
		return err
	}
	has, refusal := e.levelOn(o.ID), ncp.ErrNoSuchProperty
	changed := o.without(func(p property) bool {
		if !pattern.matches(e.b.CodePage, p.name) {
			return false
		}
		refusal = ncp.ErrNoPropertyDeleteRights
		if o.ID == ncp.Supervisor && p.name == PasswordProperty {
			return false
		}
		return has >= o.Security.write() && has >= p.security.write() && (has == supervisor || !grantsRights(p.name))
	})
	if len(changed.properties) == len(o.properties) {
		return refusal
	}
	e.save(changed)
	return nil
}

// SetPropertySecurity changes who may read and write a property, to no level
// above the caller's own.
func (e Editor) SetPropertySecurity(ref Ref, name Name, security Security) error {
	o, p, err := e.writable(ref, name)
	if err != nil {
		return err
	}
	if has := e.levelOn(o.ID); !security.within(has) || !p.security.within(has) {
		return ncp.ErrBadSecurity
	}
	p.security = security
	e.save(o)
	return nil
}

// Write replaces one segment of an item, or adds the next one. Unless more is
// set, the value ends with it.
func (e Editor) Write(ref Ref, name Name, number uint8, s *Segment, more bool) error {
	o, p, err := e.writable(ref, name)
	switch {
	case err != nil:
		return err
	case p.flags&Set != 0:
		return ncp.ErrNotItemProperty
	case number == 0 || int(number) > p.segments()+1:
		return ncp.ErrNoSuchSegment
	}
	var value strings.Builder
	value.WriteString(p.value[:(int(number)-1)*segmentSize])
	value.Write(s[:])
	if more && value.Len() < len(p.value) {
		value.WriteString(p.value[value.Len():])
	}
	p.value = value.String()
	e.save(o)
	return nil
}
