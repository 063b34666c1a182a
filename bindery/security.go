package bindery

import (
	"slices"

	"ncpd/ncp"
)

// Security holds the level needed to write in its high nibble, and the level
// needed to read in its low one: 0 anyone, 1 logged in, 2 the object itself,
// 3 a supervisor, 4 the server alone.
type Security uint8

type level uint8

const (
	anyone level = iota
	loggedIn
	itself
	supervisor
)

func (s Security) read() level  { return level(s & 0xF) }
func (s Security) write() level { return level(s >> 4) }

func (s Security) within(l level) bool { return s.read() <= l && s.write() <= l }

// Equivalents returns the objects whose rights the caller has besides its own. Equivalence
// does not chain. The slice is shared, and must not be changed.
func (v View) Equivalents() []ncp.ObjectID {
	me, ok := v.b.objects.Get(v.tx, v.caller)
	if !ok {
		return nil
	}
	return me.members(SecurityEquals)
}

// isOrEquals reports whether the object has another's rights.
func (o *object) isOrEquals(id ncp.ObjectID) bool {
	return o.ID == id || slices.Contains(o.members(SecurityEquals), id)
}

func (v View) levelOn(id ncp.ObjectID) level {
	me, ok := v.b.objects.Get(v.tx, v.caller)
	switch {
	case !ok: // it has not logged in, or was deleted
		return anyone
	case me.isOrEquals(ncp.Supervisor):
		return supervisor
	case v.caller == id:
		return itself
	case v.BelongsTo(id, ObjectManagers) && !v.as(id).IsSupervisor():
		return supervisor
	}
	return loggedIn
}

func (v View) as(caller ncp.ObjectID) View { return View{v.b, v.tx, caller} }

// AsSupervisor returns the same change with the server's own rights.
func (e Editor) AsSupervisor() Editor { return Editor{e.as(ncp.Supervisor)} }

// Manages reports whether the caller has a supervisor's rights to one object, as
// its account manager has. Nobody manages a supervisor but a supervisor.
func (v View) Manages(id ncp.ObjectID) bool { return v.levelOn(id) == supervisor }

// Access returns the caller's levels on an object.
func (v View) Access(id ncp.ObjectID) Security { return Security(v.levelOn(id)) * 0x11 }

// LoggedIn reports whether the caller is an object that still exists.
func (v View) LoggedIn() bool { return v.levelOn(0) >= loggedIn }

// IsSupervisor reports whether the caller is SUPERVISOR or equivalent.
func (v View) IsSupervisor() bool { return v.levelOn(0) == supervisor }

// BelongsTo reports whether the caller, or an object that it is equivalent to,
// is in a set. The set's own security does not matter.
func (v View) BelongsTo(holder ncp.ObjectID, set string) bool {
	o, found := v.b.objects.Get(v.tx, holder)
	me, ok := v.b.objects.Get(v.tx, v.caller)
	return found && ok && slices.ContainsFunc(o.members(set), me.isOrEquals)
}

// IsManager reports whether the caller is a supervisor or a workgroup manager.
func (v View) IsManager() bool { return v.IsSupervisor() || v.BelongsTo(ncp.Supervisor, Managers) }

// IsConsoleOperator reports whether the caller is a supervisor or a console operator.
func (v View) IsConsoleOperator() bool {
	return v.IsSupervisor() || v.BelongsTo(v.b.serverID, ConsoleOperators)
}
