package lock

import (
	"strings"

	"ncpd/ncp"
)

// Access is the access byte of an open.
type Access uint8

// Its bits.
const (
	Read Access = 1 << iota
	Write
	DenyRead
	DenyWrite
	Compatibility // DOS's mode for programs that know nothing of sharing
)

func (a Access) String() string {
	var words []string
	for bit, word := range []string{"read", "write", "deny-read", "deny-write", "compatibility"} {
		if a>>bit&1 != 0 {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

// denies returns what an open keeps others from, as Read and Write.
func (a Access) denies(shareable bool) Access {
	denied := a >> 2 & (Read | Write)
	if a&Compatibility != 0 && !shareable {
		denied |= Write
		if a&Write != 0 {
			denied |= Read
		}
	}
	return denied
}

// An Opening describes a file that is being opened.
type Opening struct {
	File      FileID
	Path      string // the full DOS path
	Access    Access
	Shareable bool // the file's attribute
	Tracked   bool // it is flagged transactional
	Empties   bool // the file is being created anew, so no other station may have it open
	Stranger  bool // the station has not logged in
}

// An Open is one handle of a file. Record locks belong to it.
type Open struct {
	station    *Station
	task       uint8
	ticket     uint64
	file, path *resource
	access     Access
	denied     Access
	stranger   bool
	tracked    bool
	givenUp    bool // it stays only for a transaction
	yields     bool // see Yield
	overtaken  bool // it yields, and the file has since been opened for writing
	logged     claimTree
	locked     int // of its entries
}

// Open refuses with ErrFileInUse if the file's other opens, or a lock on its
// path, leave no room for this one.
func (s *Station) Open(opening Opening) (*Open, error) {
	t := s.table
	t.mu.Lock()
	defer t.mu.Unlock()
	o := &Open{
		station: s, access: opening.Access, denied: opening.Access.denies(opening.Shareable), stranger: opening.Stranger, tracked: opening.Tracked,
		file: t.use(resourceKey{kind: Physical, file: opening.File}), path: t.use(resourceKey{kind: WholeFile, name: opening.Path}),
	}
	refused := o.path.lockedAgainst(s, o.access&Write != 0)
	for other := range o.file.opens {
		refused = refused || !other.yields && (o.excludes(other) || opening.Empties && other.station != s)
	}
	if refused {
		t.letGo(o.file)
		t.letGo(o.path)
		return nil, ncp.ErrFileInUse
	}
	for other := range o.file.opens {
		other.overtaken = other.overtaken || other.yields && o.access&Write != 0
	}
	for _, r := range [...]*resource{o.file, o.path} {
		if r.opens == nil {
			r.opens = map[*Open]struct{}{}
		}
		r.opens[o] = struct{}{}
	}
	t.opens[o] = struct{}{}
	s.opens[o] = struct{}{}
	o.ticket = t.ticket()
	return o, nil
}

// Yield makes a reader's open keep nobody out from now on. It learns of a writer through Overtaken.
func (o *Open) Yield() {
	t := o.station.table
	t.mu.Lock()
	defer t.mu.Unlock()
	o.yields, o.access = true, o.access&Read
	delete(o.path.opens, o)
}

// Overtaken reports whether the file has been opened for writing since Yield.
func (o *Open) Overtaken() bool {
	t := o.station.table
	t.mu.Lock()
	defer t.mu.Unlock()
	return o.overtaken
}

func (o *Open) excludes(other *Open) bool {
	if o.station == other.station && o.access&other.access&Compatibility != 0 {
		return false // as in DOS, one machine may open a file in this mode any number of times
	}
	if o.station == other.station && other.givenUp {
		return false
	}
	return o.access&other.denied != 0 || other.access&o.denied != 0
}

// lockedAgainst reports whether another station has a file lock that keeps this one out.
func (r *resource) lockedAgainst(s *Station, exclusive bool) bool {
	return r.held.any(everything, func(c *claim) bool { return c.station != s && (exclusive || !c.shared) })
}

// PathLocked reports whether another station has locked a full DOS path.
func (s *Station) PathLocked(path string) bool {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	r := s.table.resources[resourceKey{kind: WholeFile, name: path}]
	return r != nil && r.lockedAgainst(s, true)
}

// OpenElsewhere reports whether another station has a full DOS path open.
// One that has not logged in does not count, since anyone could be it.
func (s *Station) OpenElsewhere(path string) bool {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	if r := s.table.resources[resourceKey{kind: WholeFile, name: path}]; r != nil {
		for o := range r.opens {
			if o.station != s && !o.stranger {
				return true
			}
		}
	}
	return false
}

// Close frees the handle's record locks, and its share of the file.
func (o *Open) Close() {
	t := o.station.table
	t.mu.Lock()
	defer t.mu.Unlock()
	if w := o.station.wait; w != nil {
		w.withdraw()
	}
	for _, e := range o.station.entries {
		if o.logged.root == nil {
			break
		}
		if e.open == o {
			e.clear()
		}
	}
	for _, r := range [...]*resource{o.file, o.path} {
		delete(r.opens, o)
		t.letGo(r)
	}
	delete(t.opens, o)
	delete(o.station.opens, o)
}

// BeginTransfer refuses a read or a write that somebody else's lock forbids.
// Otherwise no lock on the file is acknowledged until EndTransfer. Neither allocates.
func (o *Open) BeginTransfer(offset, length int64, writing bool) error {
	o.file.transfers.RLock()
	o.path.transfers.RLock()
	t := o.station.table
	t.mu.Lock()
	defer t.mu.Unlock()
	forbids := func(c *claim) bool {
		return c.open != o && (writing || !c.shared) && (c.station != o.station || c.givenUp == notGivenUp)
	}
	if o.path.lockedAgainst(o.station, writing) || o.file.held.any(span{uint64(offset), uint64(offset + length)}, forbids) {
		o.EndTransfer()
		return ncp.ErrRangeLocked
	}
	return nil
}

// EndTransfer follows a BeginTransfer that succeeded.
func (o *Open) EndTransfer() {
	o.path.transfers.RUnlock()
	o.file.transfers.RUnlock()
}

// awaitTransfers returns once the reads and writes that began before a new lock
// are over. Otherwise its holder could read a record that is still being written.
func (r *resource) awaitTransfers() {
	r.transfers.Lock()
	defer r.transfers.Unlock()
}
