package bindery

import (
	"cmp"
	"slices"

	"ncpd/internal/store"
	"ncpd/ncp"
)

// Flags say what kind of object or property something is.
type Flags uint8

// The flags. Without them a thing is static, and a property is an item.
const (
	dynamic Flags = 0x01 // gone when the server stops
	Set     Flags = 0x02 // a property that lists objects
)

// An Object describes a user, a group, a queue or anything else with a name.
type Object struct {
	ID            ncp.ObjectID
	Type          ncp.ObjectType
	Name          string
	Flags         Flags
	Security      Security
	HasProperties bool
}

// Ref returns the object's type and name.
func (o Object) Ref() Ref { return Ref{o.Type, NameOf(o.Name)} }

// An object never changes once it is saved: edit a clone.
type object struct {
	Object
	properties   []property // by Instance
	lastInstance uint32
}

func (o *object) fields(c *store.Codec) {
	store.Number(c, &o.ID)
	store.Number(c, &o.Type)
	c.String(&o.Name)
	store.Number(c, &o.Security)
	store.Number(c, &o.lastInstance)
	store.List(c, &o.properties, (*property).fields)
}

func (o *object) describe() Object {
	described := o.Object
	described.HasProperties = len(o.properties) > 0
	return described
}

func (o *object) clone() *object {
	c := *o
	c.properties = slices.Clone(o.properties)
	return &c
}

// without returns a clone that lacks some properties.
func (o *object) without(unwanted func(property) bool) *object {
	c := o.clone()
	c.properties = slices.DeleteFunc(c.properties, unwanted)
	return c
}

// named finds an object whatever the caller's rights.
func (v View) named(ref Ref) (*object, error) {
	if ref.hasWildcard() {
		return nil, ncp.ErrWildcard
	}
	id, _ := v.b.names.Get(v.tx, ref)
	o, ok := v.b.objects.Get(v.tx, id)
	if !ok {
		o, ok = v.learned().byRef[ref]
	}
	if !ok {
		return nil, ncp.ErrNoSuchObject
	}
	return o, nil
}

func (v View) canSee(o *object) bool { return v.levelOn(o.ID) >= o.Security.read() }

// visible finds an object that the caller may know about.
func (v View) visible(ref Ref) (*object, error) {
	o, err := v.named(ref)
	if err == nil && !v.canSee(o) {
		return nil, ncp.ErrNoSuchObject
	}
	return o, err
}

// Find returns the object of that name, whatever its security: a station needs
// an object's ID to hash the password with which it will log in.
func (v View) Find(ref Ref) (Object, error) {
	o, err := v.named(ref)
	if err != nil {
		return Object{}, err
	}
	return o.describe(), nil
}

// Get returns the object with that ID.
func (v View) Get(id ncp.ObjectID) (Object, error) {
	o, ok := v.b.objects.Get(v.tx, id)
	if !ok {
		o, ok = v.learnedWithID(id)
	}
	if !ok || !v.canSee(o) {
		return Object{}, ncp.ErrNoSuchObject
	}
	return o.describe(), nil
}

// Scan returns the first committed object after an ID that fits a pattern.
// Start after [ncp.AnyObject].
func (v View) Scan(after ncp.ObjectID, pattern Ref) (Object, error) {
	if after == ncp.AnyObject {
		after = 0
	}
	if !pattern.hasWildcard() {
		if o, err := v.visible(pattern); err == nil && o.ID > after {
			return o.describe(), nil
		}
		return Object{}, ncp.ErrNoSuchObject
	}
	o, before := v.scanOwn(after, pattern), ncp.AnyObject
	if o != nil {
		before = o.ID
	}
	if o = cmp.Or(v.scanLearned(after, before, pattern), o); o == nil {
		return Object{}, ncp.ErrNoSuchObject
	}
	return o.describe(), nil
}

func (v View) scanOwn(after ncp.ObjectID, pattern Ref) *object {
	// The level is fetched first: publishing takes the two locks in the other order.
	general := v.levelOn(0)
	return v.b.index.first(v.b.CodePage, after, &pattern, func(o *object) bool {
		need := o.Security.read()
		return general >= need || o.ID == v.caller && need <= itself
	})
}

// Create makes an object with no properties. A workgroup manager may make users
// and groups, and is then their account manager.
func (e Editor) Create(ref Ref, flags Flags, security Security) (ncp.ObjectID, error) {
	if !e.IsSupervisor() && (!e.IsManager() || ref.Type != ncp.TypeUser && ref.Type != ncp.TypeGroup) {
		return 0, ncp.ErrNoObjectCreateRights
	}
	if !security.within(supervisor) {
		return 0, ncp.ErrBadSecurity
	}
	if own, err := e.named(ref); err == nil && own.BuiltIn() && flags&dynamic == 0 {
		return e.sharePrintServer(own, security)
	}
	id, err := e.create(ref, flags, security)
	if err != nil || e.IsSupervisor() {
		return id, err
	}
	manager, _ := e.b.objects.Get(e.tx, e.caller)
	return id, e.AsSupervisor().Enlist(ref, ObjectManagers, 0x31, manager.Ref())
}

func (e Editor) create(ref Ref, flags Flags, security Security) (ncp.ObjectID, error) {
	if err := e.checkFree(ref); err != nil {
		return 0, err
	}
	e.SkipIDs(nil)
	id := e.b.ids.Next(e.tx)
	if e.b.count.Get(e.tx) >= maxObjects || id >= uint64(printServerID) {
		return 0, ncp.ErrNoMemory
	}
	e.add(ncp.ObjectID(id), ref, flags, security)
	return ncp.ObjectID(id), nil
}

func (e Editor) add(id ncp.ObjectID, ref Ref, flags Flags, security Security) {
	e.b.count.Set(e.tx, e.b.count.Get(e.tx)+1)
	e.b.names.Set(e.tx, ref, id)
	e.save(&object{Object: Object{ID: id, Type: ref.Type, Name: ref.Name.String(), Flags: flags & dynamic, Security: security}})
}

// SkipIDs keeps the object that this change creates next from getting one of the given IDs, or an imported object's.
func (e Editor) SkipIDs(taken map[ncp.ObjectID]bool) {
	for {
		id := ncp.ObjectID(e.b.ids.Peek(e.tx))
		if _, exists := e.b.objects.Get(e.tx, id); !exists && !taken[id] {
			return
		}
		e.b.ids.Next(e.tx)
	}
}

func (e Editor) checkFree(ref Ref) error {
	if ref.Type == ncp.AnyType {
		return ncp.ErrWildcard
	}
	if err := ref.Name.check(e.b.CodePage, maxObjectName); err != nil {
		return err
	}
	if _, taken := e.b.names.Get(e.tx, ref); taken {
		return ncp.ErrObjectExists
	}
	return nil
}

// administered finds an object that its manager may rename or delete: not
// SUPERVISOR, without whom nobody could repair the bindery, nor the server's two.
func (e Editor) administered(ref Ref, refusal ncp.Code) (*object, error) {
	o, err := e.visible(ref)
	if err == nil && (!e.Manages(o.ID) || o.ID == ncp.Supervisor || o.ID == e.b.serverID || o.BuiltIn()) {
		return nil, refusal
	}
	return o, err
}

// Rename gives an object another name. Its ID, and so its password, stay.
func (e Editor) Rename(ref Ref, name Name) error {
	o, err := e.administered(ref, ncp.ErrNoObjectRenameRights)
	if err != nil {
		return err
	}
	roles := e.printServerRoles()
	if err := e.rename(o, name); err != nil || ref.Type != ncp.TypePrintServer {
		return err
	}
	return e.keepPrintServer(roles)
}

func (e Editor) rename(o *object, name Name) error {
	if err := e.checkFree(Ref{o.Type, name}); err != nil {
		return err
	}
	e.b.names.Delete(e.tx, o.Ref())
	o = o.clone()
	o.Name = name.String()
	e.b.names.Set(e.tx, o.Ref(), o.ID)
	e.save(o)
	return nil
}

// Delete removes an object, and takes it out of every set.
func (e Editor) Delete(ref Ref) error {
	o, err := e.administered(ref, ncp.ErrNoObjectDeleteRights)
	if err != nil {
		return err
	}
	roles := e.printServerRoles()
	e.remove(o)
	if ref.Type == ncp.TypePrintServer {
		return e.keepPrintServer(roles)
	}
	return nil
}

func (e Editor) remove(o *object) {
	for _, hook := range e.b.onDelete {
		hook(e.tx, o.describe())
	}
	e.b.objects.Delete(e.tx, o.ID)
	e.b.names.Delete(e.tx, o.Ref())
	e.b.count.Set(e.tx, e.b.count.Get(e.tx)-1)
	e.tx.OnPublish(func() { e.b.index.replace(o, nil) })
	e.tx.Delete(objectBucket, store.Key(o.ID))
	e.leaveAllSets(o.ID)
}

// SetSecurity changes who may see an object and who may add properties to it.
func (e Editor) SetSecurity(ref Ref, security Security) error {
	o, err := e.visible(ref)
	switch {
	case err != nil:
		return err
	case !e.Manages(o.ID):
		return ncp.ErrNoObjectCreateRights
	case !security.within(supervisor) || !o.Security.within(supervisor):
		return ncp.ErrBadSecurity
	}
	o = o.clone()
	o.Security = security
	e.save(o)
	return nil
}
