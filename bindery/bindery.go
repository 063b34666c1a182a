// Package bindery is NetWare's database of objects, their properties and
// their passwords. It is a part of the ncpd server: programs reach a bindery
// through package client.
//
// Every operation is made on behalf of a caller and checks that caller's
// rights. A refusal is the [ncp.Code] that NetWare would give.
package bindery

import (
	"cmp"
	"fmt"

	"ncpd/internal/codepage"
	"ncpd/internal/store"
	"ncpd/ncp"
)

const (
	maxObjects    = 250_000
	maxProperties = 128
	objectBucket  = store.Bucket("objects")
	serverBucket  = store.Bucket("server") // has the ID of the file server's object, if that was imported
)

var serverKey = []byte("id")

// A Bindery holds all objects in memory, and the static ones in the store too.
type Bindery struct {
	CodePage codepage.Page // the stations', which says where a name's characters begin

	store    *store.Store
	serverID ncp.ObjectID
	objects  *store.Map[ncp.ObjectID, *object]
	names    *store.Map[Ref, ncp.ObjectID]
	// holders lists the objects that have had an ID in a set, so that deleting
	// an object need not search them all.
	holders  *store.Map[ncp.ObjectID, []ncp.ObjectID]
	count    store.Value[int]
	ids      *store.Counter
	onChange []func(*store.Tx, Object)
	onDelete []func(*store.Tx, Object)
	learned  learned

	index scanIndex
}

// Open loads the bindery, or makes a new one with SUPERVISOR, who has no
// password yet, and EVERYONE. The file server's object takes the given name
// unless that is empty.
func Open(s *store.Store, serverName string, page codepage.Page) (*Bindery, error) {
	ids, err := store.NewCounter(s, "objects", uint64(ncp.Supervisor), 1)
	if err != nil {
		return nil, err
	}
	b := &Bindery{CodePage: page, store: s, ids: ids, serverID: usualServerID}
	if _, err := s.Read(serverBucket, serverKey, func(c *store.Codec) { store.Number(c, &b.serverID) }); err != nil {
		return nil, err
	}
	if err := b.load(); err != nil {
		return nil, err
	}
	err = b.Change(ncp.Supervisor, func(e Editor) error {
		roles := e.printServerRoles()
		if b.count.Get(e.tx) == 0 {
			err = e.populate(cmp.Or(serverName, DefaultServerName))
		} else {
			err = e.nameServer(serverName)
		}
		if err != nil {
			return err
		}
		return e.keepPrintServer(roles)
	})
	if err != nil {
		return nil, fmt.Errorf("cannot name the server %q: %w", serverName, err)
	}
	return b, nil
}

func (b *Bindery) load() error {
	objects := map[ncp.ObjectID]*object{}
	names := map[Ref]ncp.ObjectID{}
	var ordered []*object
	err := b.store.Each(objectBucket, func(_ []byte, record store.Record) error {
		o := &object{}
		if err := record.Decode(o.fields); err != nil {
			return err
		}
		objects[o.ID], names[o.Ref()] = o, o.ID
		ordered = append(ordered, o)
		return nil
	})
	dropStrangers(objects) // a member that was dynamic went with the last run
	holders := map[ncp.ObjectID][]ncp.ObjectID{}
	for _, o := range ordered {
		for _, p := range o.properties {
			for _, id := range p.members {
				holders[id] = append(holders[id], o.ID)
			}
		}
	}
	b.index.load(ordered)
	b.objects, b.names = store.NewMap(b.store, objects), store.NewMap(b.store, names)
	b.holders, b.count = store.NewMap(b.store, holders), store.NewValue(b.store, len(objects))
	return err
}

// Server returns the file server's own object.
func (b *Bindery) Server() Object {
	o, _ := b.objects.Get(nil, b.serverID)
	return o.Object
}

// OnDelete has f called inside each change that deletes an object, so that
// what belongs to the object goes in the same commit. Call it before serving.
func (b *Bindery) OnDelete(f func(*store.Tx, Object)) { b.onDelete = append(b.onDelete, f) }

// OnChange has f called inside a change, each time that it has made or edited
// an object or one of its properties. Call it before serving.
func (b *Bindery) OnChange(f func(*store.Tx, Object)) { b.onChange = append(b.onChange, f) }

// A View reads the bindery with one caller's rights.
type View struct {
	b      *Bindery
	tx     *store.Tx // nil for what is committed
	caller ncp.ObjectID
}

// An Editor changes the bindery with one caller's rights, inside one change.
type Editor struct{ View }

// As returns the committed bindery as the caller sees it. 0 is a station that
// has not logged in.
func (b *Bindery) As(caller ncp.ObjectID) View { return View{b: b, caller: caller} }

// In returns an Editor for a change that another service has begun.
func (b *Bindery) In(tx *store.Tx, caller ncp.ObjectID) Editor { return Editor{View{b, tx, caller}} }

// Change makes all of f's edits or none, and returns when they are on disk.
func (b *Bindery) Change(caller ncp.ObjectID, f func(Editor) error) error {
	return b.store.Update(func(tx *store.Tx) error { return f(b.In(tx, caller)) })
}

// save replaces an object with a changed copy.
func (e Editor) save(o *object) {
	old, _ := e.b.objects.Get(e.tx, o.ID)
	e.b.objects.Set(e.tx, o.ID, o)
	e.tx.OnPublish(func() { e.b.index.replace(old, o) })
	if o.Flags&dynamic == 0 {
		static := o.without(func(p property) bool { return p.flags&dynamic != 0 })
		e.tx.Put(objectBucket, store.Key(o.ID), static.fields)
	}
	for _, hook := range e.b.onChange {
		hook(e.tx, o.describe())
	}
}
