// Package lock decides who may open, lock, read and write what: share modes,
// record and file locks, and semaphores. It lives in memory only, and knows
// nothing of the host's own locks.
//
// A refusal is the [ncp.Code] that NetWare would give. No method waits for
// another station: one that cannot succeed yet returns a [Wait].
package lock

import "sync"

// What stations may hold. Microsoft's Jet, the greediest known, takes 9,500 locks.
const (
	maxEntries    = 50_000 // logged or locked, on one station
	maxAllEntries = 1_000_000
	// maxOverlapping bounds the records that a station logs over its own, through one
	// handle. DOS allows none, and checking a set takes time for each pair of them.
	maxOverlapping       = 128
	maxStationSemaphores = 1000
)

// A Kind is what a lock is on. Each task has a set of each kind.
type Kind uint8

// The kinds.
const (
	Physical  Kind = iota // a range of an open file's bytes
	Logical               // a name that programs agree on
	WholeFile             // a file's full path
)

// A FileID tells a host's file from all others, by whichever name it was opened.
type FileID struct {
	Device, Index uint64
	Born          int64
}

// A Table is all the locks of a server. The zero Table is ready to use.
type Table struct {
	mu         sync.Mutex // guards everything in this package, except resource.transfers
	resources  map[resourceKey]*resource
	semaphores map[string]*semaphore
	opens      map[*Open]struct{}
	waits      map[*Wait]struct{}
	entries    int
	held       int    // of the entries
	tickets    uint64 // orders claims and waiters
}

type resourceKey struct {
	kind Kind
	file FileID
	name string
}

// A resource is a file or a name, for as long as somebody has it open or logged.
type resource struct {
	key          resourceKey
	users        int
	opens        map[*Open]struct{}
	held, wanted claimTree
	logged       claimTree // the entries on a name; those on a file are with its handles

	// transfers is read-held for each read and write, from its check to its end.
	transfers sync.RWMutex
}

func (t *Table) use(key resourceKey) *resource {
	r := t.resources[key]
	if r == nil {
		r = &resource{key: key}
		t.resources[key] = r
	}
	r.users++
	return r
}

func (t *Table) letGo(r *resource) {
	if r.users--; r.users == 0 {
		delete(t.resources, r.key)
	}
}

func (t *Table) ticket() uint64 {
	t.tickets++
	return t.tickets
}

// A Station is one connection's share of a Table. It is for one goroutine at a time.
type Station struct {
	table       *Table
	connection  uint16
	opens       map[*Open]struct{}
	entries     map[entryKey]*entry
	overlapping int
	semaphores  map[uint32]*semaphoreHandle
	lastHandle  uint32
	tracked     [WholeFile + 1]int  // how many locks of each kind count for transactions
	retained    map[*entry]struct{} // nil unless a transaction keeps locks
	wait        *Wait               // a connection makes one request at a time
}

// Station returns the share of a connection that holds nothing yet.
func (t *Table) Station(connection uint16) *Station {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.resources == nil { // only stations write to them
		t.resources, t.semaphores = map[resourceKey]*resource{}, map[string]*semaphore{}
		t.opens, t.waits = map[*Open]struct{}{}, map[*Wait]struct{}{}
	}
	return &Station{
		table: t, connection: connection,
		opens: map[*Open]struct{}{}, entries: map[entryKey]*entry{}, semaphores: map[uint32]*semaphoreHandle{},
	}
}

// EndTask frees a task's locks and semaphores. Its files are the caller's to close.
func (s *Station) EndTask(task uint8) { s.end(func(of uint8) bool { return of == task }) }

// EndAll frees every task's.
func (s *Station) EndAll() { s.end(func(uint8) bool { return true }) }

func (s *Station) end(chosen func(task uint8) bool) {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	if s.wait != nil {
		s.wait.withdraw()
	}
	for _, e := range s.entries {
		if chosen(e.task) {
			e.undo(Clear)
		}
	}
	for number, handle := range s.semaphores {
		if chosen(handle.task) {
			s.closeSemaphore(number)
		}
	}
}
