package volume

import (
	"cmp"
	"errors"
	"sync"

	"ncpd/internal/store"
	"ncpd/ncp"
)

// An EntryNumber stands for a file or directory in NetWare 3's calls. A top directory's is 0.
// One with the bit lasting is kept in the file's record, so it outlasts renames and restarts.
// Any other is a search's: the number of a directory, and a position there.
type EntryNumber uint32

const (
	lasting EntryNumber = 1 << 31

	// Past maxNumberedRecords, a file gets no record for its number alone, or a listing could take the room of owners and dates.
	maxNumberedRecords = maxLightRecords / 2

	// NoEntry is the number of nothing.
	NoEntry = ^EntryNumber(0)

	// numbersAtOnce are put on the disk as used before the first is, so that none is given twice after a crash.
	numbersAtOnce              = 4096
	numberBucket  store.Bucket = "entry numbers" // by volume
)

// Position returns where a search stands that has found the entry.
func (e EntryNumber) Position() Position { return Position(e) }

// NumberAt returns the number of what a search has found in a directory.
func (s *Set) NumberAt(dir Path, at Position) EntryNumber {
	return EntryNumber(s.Number(dir))<<16 | EntryNumber(at)
}

// A numbering gives out a volume's lasting numbers.
type numbering struct {
	mu             sync.Mutex // guards the rest
	next, reserved uint32
}

func (v *volume) loadNumbering() error {
	_, err := v.records.store.Read(numberBucket, []byte(v.name), func(c *store.Codec) { store.Number(c, &v.numbering.reserved) })
	v.numbering.next = v.numbering.reserved
	return err
}

func (v *volume) newNumber(u User) EntryNumber {
	n := &v.numbering
	n.mu.Lock()
	defer n.mu.Unlock()
	for {
		if n.next == n.reserved {
			n.reserved += numbersAtOnce
			u.beforeWait()
			// If the store cannot be written, stations must still be able to list and read.
			_ = v.records.store.Update(func(tx *store.Tx) error {
				tx.Put(numberBucket, []byte(v.name), func(c *store.Codec) { store.Number(c, &n.reserved) })
				return nil
			})
		}
		number := lasting | EntryNumber(n.next)
		n.next++
		if number != NoEntry && len(v.records.numbered(number)) == 0 { // they go round
			return number
		}
	}
}

// numbered returns the paths that have a number. There are two only in the middle of a rename.
func (r *records) numbered(number EntryNumber) (names []string) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, b := range r.tree.byNumber[number] {
		names = append(names, b.names())
	}
	return names
}

// Number returns the lasting number of what has just been described.
func (u User) Number(info Info) (number EntryNumber, err error) {
	p, r := info.path, info.path.v.records
	if info.number != 0 || p.IsTop() {
		return info.number, nil
	}
	r.mu.RLock()
	isCrowded := r.tree.records >= maxNumberedRecords && r.tree.get(p.names).isZero()
	r.mu.RUnlock()
	if isCrowded && info.slot < maxSlots {
		return p.v.set.NumberAt(p.Parent(), Position(info.slot)), nil
	}
	number = p.v.newNumber(u)
	err = r.change(false, func(staged edits) error {
		kept := r.tree.get(p.names)
		switch {
		case kept.number != 0:
			number = kept.number
			return nil
		case !kept.isZero() && kept.anchor != info.anchor: // another has taken its place meanwhile
			return nil
		}
		kept.number, kept.anchor = number, info.anchor
		return r.replace(staged, p.names, kept)
	})
	return number, err
}

// NumberOf returns the lasting number of a file or directory that the user can see.
func (s *Set) NumberOf(u User, p Path) (EntryNumber, error) {
	n, err := u.find(p)
	if err != nil {
		return 0, err
	}
	return u.Number(n.info())
}

// Entry returns what has a number on top's volume, if a search would show it to the user.
func (s *Set) Entry(u User, top Path, number EntryNumber) (Path, error) {
	switch {
	case number == 0:
		return top.v.top(), nil
	case number&lasting == 0:
		return s.entryOfSearch(u, top, number)
	}
	n, err := u.findNumbered(top.v, number)
	if errors.Is(err, ncp.ErrBadPath) && top.v.lookForRenamed(u, number) {
		n, err = u.findNumbered(top.v, number)
	}
	if err != nil || !u.lists(n) {
		return Path{}, cmp.Or[error](err, ncp.ErrBadPath)
	}
	return n.reached()
}

// DirectoryMoves counts the directories that stations have renamed or moved. A path from Entry may not outlast one.
func (s *Set) DirectoryMoves() uint64 { return s.directoryMoves.Load() }

func (u User) findNumbered(v *volume, number EntryNumber) (node, error) {
	for _, names := range v.records.numbered(number) {
		n, err := u.find(Path{v, names})
		// The look may have shown that the host has put another file there.
		if err == nil && v.records.get(n.path).number == number || err != nil && !errors.Is(err, ncp.ErrBadPath) {
			return n, err
		}
	}
	return node{}, ncp.ErrBadPath
}

// lookForRenamed looks at all that is in the last directory on a lost path. Records then follow what the host has renamed there.
func (v *volume) lookForRenamed(u User, number EntryNumber) (looked bool) {
	for _, names := range v.records.numbered(number) {
		for p := (Path{v, names}); !p.IsTop() && !looked; p = p.Parent() {
			if dir, err := u.enter(p.Parent()); err == nil {
				u.beforeWait()
				for range dir.everything() {
					looked = true
				}
			}
		}
	}
	return looked
}

func (s *Set) entryOfSearch(u User, top Path, number EntryNumber) (Path, error) {
	parent, err := s.Numbered(uint16(number >> 16))
	if err != nil || parent.v != top.v {
		return Path{}, ncp.ErrBadPath
	}
	dir, err := u.enter(parent)
	if err != nil {
		return Path{}, err
	}
	slot := int(number.Position())
	if e, ok := dir.next("*", slot); ok && e.slot == slot {
		if n, ok := dir.node(e); ok && u.lists(n) {
			return n.reached()
		}
	}
	return Path{}, ncp.ErrBadPath
}
