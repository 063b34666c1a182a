package lock

import (
	"cmp"
	"math"
	"slices"
)

// The lists of who has what. Any goroutine may ask for them. Each holds the table
// only to copy what concerns one station, file or name, and sorts afterwards.

// MaxListed is the longest list. The calls that read one count in 16 bits.
const MaxListed = math.MaxUint16

// A Holder is a task of a connection.
type Holder struct {
	Connection uint16
	Task       uint8

	ticket uint64 // orders a list by age
}

func (h Holder) age() uint64 { return h.ticket }

func oldestFirst[T interface{ age() uint64 }](list []T) []T {
	slices.SortFunc(list, func(a, b T) int { return cmp.Compare(a.age(), b.age()) })
	return list
}

// A Hold is how far a target is locked.
type Hold struct {
	Logged    bool
	Exclusive bool
	Shared    bool
	Retained  bool // it has been given up, and stays for a transaction
}

// A FileUse is a handle of a file, or a file lock of a station that has no handle.
type FileUse struct {
	Holder
	Path     string
	IsOpen   bool
	Access   Access // Read and Write, and what its mode comes to as DenyRead and DenyWrite
	Tracked  bool
	Retained bool // it has been closed, and stays for a transaction
	FileLock Hold
}

// A RecordUse is a physical or a logical record that a task has logged.
type RecordUse struct {
	Holder
	Hold
	Name       string // of a logical record
	Start, End uint64 // of a physical one
}

// A SemaphoreUse is a handle of a semaphore.
type SemaphoreUse struct {
	Holder
	Name         string
	Value, Opens int
}

// SetTask says which task has the handle, for the lists.
func (o *Open) SetTask(task uint8) {
	o.station.table.mu.Lock()
	defer o.station.table.mu.Unlock()
	o.task = task
}

// collect runs fill while it holds the table. add reports true once the list is full.
// Growing a long list takes longer than filling it, so that is done between tries.
func collect[T interface{ age() uint64 }](t *Table, fill func(add func(T) bool)) []T {
	const firstRoom, growth = 16, 16
	for room := firstRoom; ; room = min(room*growth, MaxListed) {
		list := make([]T, 0, room)
		t.locked(func() {
			fill(func(item T) bool {
				list = append(list, item)
				return len(list) == room
			})
		})
		if len(list) < room || room == MaxListed {
			return oldestFirst(list)
		}
	}
}

func (t *Table) locked(f func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f()
}

// each calls f for every entry in a tree, even one of no length, until f reports true.
func (c *claim) each(f func(*entry) bool) bool {
	return c != nil && (c.left.each(f) || f(c.entry) || c.right.each(f))
}

func (e *entry) use() RecordUse {
	return RecordUse{
		Holder: Holder{e.station.connection, e.task, e.logged.ticket},
		Hold:   Hold{Logged: true, Exclusive: e.held != nil && !e.held.shared, Shared: e.held != nil && e.held.shared, Retained: e.givenUp != notGivenUp},
		Name:   e.on.key.name, Start: e.start, End: e.end,
	}
}

func (o *Open) use() FileUse {
	use := FileUse{
		Holder: Holder{o.station.connection, o.task, o.ticket},
		Path:   o.path.key.name, IsOpen: true, Access: o.access&(Read|Write) | o.denied<<2, Tracked: o.tracked, Retained: o.givenUp,
	}
	if e := o.fileLock(); e != nil {
		use.FileLock = e.use().Hold
	}
	return use
}

// fileLock returns the entry that the handle's task has on its path, or nil.
func (o *Open) fileLock() *entry { return o.station.entries[keyOf(o.path, nil, o.task, everything)] }

func (h *semaphoreHandle) use() SemaphoreUse {
	return SemaphoreUse{Holder{h.station.connection, h.task, h.ticket}, h.name, h.value(), len(h.opens)}
}

// Files lists the station's handles.
func (s *Station) Files() []FileUse {
	return collect(s.table, func(add func(FileUse) bool) {
		for o := range s.opens {
			if add(o.use()) {
				return
			}
		}
	})
}

// FileUsers lists who has a full DOS path open, logged or locked.
func (t *Table) FileUsers(path string) []FileUse {
	return collect(t, func(add func(FileUse) bool) {
		r := t.resources[resourceKey{kind: WholeFile, name: path}]
		if r == nil {
			return
		}
		shown := map[*entry]bool{}
		for o := range r.opens {
			shown[o.fileLock()] = true
			if add(o.use()) {
				return
			}
		}
		r.logged.root.each(func(e *entry) bool {
			use := e.use()
			return !shown[e] && add(FileUse{Holder: use.Holder, Path: path, FileLock: use.Hold})
		})
	})
}

// Records lists the physical records in the file at a full DOS path: one station's, or if that is nil, everyone's.
func (t *Table) Records(path string, of *Station) []RecordUse {
	return collect(t, func(add func(RecordUse) bool) {
		r := t.resources[resourceKey{kind: WholeFile, name: path}]
		if r == nil {
			return
		}
		for o := range r.opens {
			if (of == nil || o.station == of) && o.logged.root.each(func(e *entry) bool { return add(e.use()) }) {
				return
			}
		}
	})
}

// LogicalRecords lists the station's.
func (s *Station) LogicalRecords() []RecordUse {
	return collect(s.table, func(add func(RecordUse) bool) {
		for _, e := range s.entries {
			if e.on.key.kind == Logical && add(e.use()) {
				return
			}
		}
	})
}

// LogicalRecordUsers lists who has logged a logical record.
func (t *Table) LogicalRecordUsers(name string) []RecordUse {
	return collect(t, func(add func(RecordUse) bool) {
		if r := t.resources[resourceKey{kind: Logical, name: name}]; r != nil {
			r.logged.root.each(func(e *entry) bool { return add(e.use()) })
		}
	})
}

// Semaphores lists the station's handles.
func (s *Station) Semaphores() []SemaphoreUse {
	return collect(s.table, func(add func(SemaphoreUse) bool) {
		for _, handle := range s.semaphores {
			if add(handle.use()) {
				return
			}
		}
	})
}

// SemaphoreUsers lists who has a semaphore open.
func (t *Table) SemaphoreUsers(name string) []SemaphoreUse {
	return collect(t, func(add func(SemaphoreUse) bool) {
		if sem := t.semaphores[name]; sem != nil {
			for handle := range sem.opens {
				if add(handle.use()) {
					return
				}
			}
		}
	})
}

// Tasks says which of the station's tasks have a file, a lock or a semaphore, and whether it waits for one.
func (s *Station) Tasks() (active [math.MaxUint8 + 1]bool, waiting bool) {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	for o := range s.opens {
		active[o.task] = true
	}
	for _, e := range s.entries {
		active[e.task] = true
	}
	for _, handle := range s.semaphores {
		active[handle.task] = true
	}
	return active, s.wait != nil
}
