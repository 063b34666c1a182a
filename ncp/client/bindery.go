package client

import (
	"context"
	"errors"
	"fmt"

	"ncpd/ncp"
)

// A Name names a bindery object.
type Name struct {
	Type ncp.ObjectType
	Name string
}

// User returns a user's Name.
func User(name string) Name { return Name{ncp.TypeUser, name} }

// Group returns a group's Name.
func Group(name string) Name { return Name{ncp.TypeGroup, name} }

// PrintQueue returns a print queue's Name.
func PrintQueue(name string) Name { return Name{ncp.TypePrintQueue, name} }

// PrintServer returns a print server's Name.
func PrintServer(name string) Name { return Name{ncp.TypePrintServer, name} }

func (c *Conn) putName(w *ncp.Writer, n Name) {
	w.U16BE(uint16(n.Type))
	w.Counted(upper(c.page, n.Name))
}

// An Object is an object in a server's bindery.
type Object struct {
	ID   ncp.ObjectID
	Type ncp.ObjectType
	Name string
}

func (o *Object) read(r *ncp.Reader) {
	*o = Object{r.ID(), ncp.ObjectType(r.U16BE()), string(r.Padded(48))}
}

// Find returns the object of that name.
func (c *Conn) Find(ctx context.Context, name Name) (o Object, err error) {
	if err = c.do(ctx, 23, 53, func(w *ncp.Writer) { c.putName(w, name) }, o.read); err != nil {
		err = fmt.Errorf("finding %q: %w", c.page.Decode(name.Name), err)
	}
	return o, err
}

// Object returns the object with that ID.
func (c *Conn) Object(ctx context.Context, id ncp.ObjectID) (o Object, err error) {
	err = c.do(ctx, 23, 54, func(w *ncp.Writer) { w.ID(id) }, o.read)
	return o, err
}

// Objects returns the objects that fit a pattern, whose name may have * and ?,
// and whose type may be [ncp.AnyType].
func (c *Conn) Objects(ctx context.Context, pattern Name) ([]Object, error) {
	var objects []Object
	seen := map[ncp.ObjectID]bool{}
	for o := (Object{ID: ncp.AnyObject}); ; objects = append(objects, o) {
		err := c.do(ctx, 23, 55, func(w *ncp.Writer) { w.ID(o.ID); c.putName(w, pattern) }, o.read)
		if errors.Is(err, ncp.ErrNoSuchObject) || err == nil && seen[o.ID] {
			return objects, nil
		}
		if err != nil {
			return nil, err
		}
		seen[o.ID] = true
	}
}

// Delete deletes an object. For a queue, that includes its jobs.
func (c *Conn) Delete(ctx context.Context, name Name) error {
	return c.do(ctx, 23, 51, func(w *ncp.Writer) { c.putName(w, name) }, nil)
}

// Rename gives an object another name.
func (c *Conn) Rename(ctx context.Context, name Name, to string) error {
	return c.do(ctx, 23, 52, func(w *ncp.Writer) { c.putName(w, name); w.Counted(upper(c.page, to)) }, nil)
}

// The sets that say who may do what to a queue.
const (
	QueueUsers     = "Q_USERS"
	QueueOperators = "Q_OPERATORS"
	QueueServers   = "Q_SERVERS"
)

func (c *Conn) setCall(ctx context.Context, subfunction uint8, holder Name, set string, member Name) error {
	return c.do(ctx, 23, subfunction, func(w *ncp.Writer) { c.putName(w, holder); w.Counted(upper(c.page, set)); c.putName(w, member) }, nil)
}

// AddMember puts an object in one of another's sets.
func (c *Conn) AddMember(ctx context.Context, holder Name, set string, member Name) error {
	return c.setCall(ctx, 65, holder, set, member)
}

// RemoveMember takes an object out of a set.
func (c *Conn) RemoveMember(ctx context.Context, holder Name, set string, member Name) error {
	return c.setCall(ctx, 66, holder, set, member)
}

// IsMember reports whether an object itself is in a set.
func (c *Conn) IsMember(ctx context.Context, holder Name, set string, member Name) (bool, error) {
	err := c.setCall(ctx, 67, holder, set, member)
	if errors.Is(err, ncp.ErrNoSuchMember) {
		return false, nil
	}
	return err == nil, err
}

// Members returns a set's members.
func (c *Conn) Members(ctx context.Context, holder Name, set string) (members []ncp.ObjectID, err error) {
	for segment, more := uint8(1), true; more && segment != 0 && err == nil; segment++ {
		err = c.do(ctx, 23, 61, func(w *ncp.Writer) { c.putName(w, holder); w.U8(segment); w.Counted(upper(c.page, set)) }, func(r *ncp.Reader) {
			for range 32 {
				if id := r.ID(); id != 0 {
					members = append(members, id)
				}
			}
			more = r.U8() != 0
		})
	}
	if errors.Is(err, ncp.ErrNoSuchSegment) {
		err = nil // the set is empty
	}
	return members, err
}
