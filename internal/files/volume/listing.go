package volume

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"ncpd/internal/files/hostfs"
	"ncpd/ncp"
)

const (
	// maxSlots is how many entries a search's 16-bit position can tell apart.
	maxSlots = 0xFFFF
	// maxNames is the size of the largest host folder that can be used at all.
	maxNames = 250_000
	// clockGrain is the coarsest step of a host's mtime (FAT's). Two changes
	// within it may leave a folder with the same mtime.
	clockGrain = 2 * time.Second
	// cheapToRead is the size up to which a search begins by reading a folder that has just changed.
	cheapToRead = 200
	// maxListingAge catches programs that change a folder and put its mtime back.
	maxListingAge = time.Minute
)

// An entry is one name in a folder.
type entry struct {
	name string // folded 8.3
	host string
	slot int
}

// A listing is what is known of a host folder's names. An entry keeps its name
// and slot for as long as it exists, which is what makes searches stable.
type listing struct {
	path Path

	mu          sync.Mutex // guards the rest, and is held while the folder is read or changed
	folder      *folder
	slots       []entry // a free one has no name
	free        []int
	byName      map[string]int
	aliased     map[string][]int  // the slots that have a long name, folded, unless that is their DOS name
	former      []entry           // the last that stations have taken out
	gone        map[string]string // the DOS names, by the host's, of records whose files the last read did not find
	seen        hostfs.Stat       // of the folder at the last read, or after our own last change
	readAt      time.Time
	unsureUntil time.Time // until when a change may leave the mtime as it is
	reads       int       // of the host folder; tests count them
}

// refresh brings the listing up to date with the folder that a path has led to,
// and returns that folder in the form that may be held open.
func (l *listing) refresh(found folder) (*folder, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.follow(found)
	stat, now := found.stat, time.Now()
	if !stat.Unchanged(l.seen) {
		// Another station may have changed the folder since the caller looked.
		var err error
		if stat, err = l.folder.describe("."); err != nil {
			return nil, l.path.v.badFolder(err)
		}
	}
	age := now.Sub(l.readAt)
	switch {
	case !stat.Unchanged(l.seen):
		l.unsureUntil = time.Time{}
		if now.Sub(stat.Modified) < clockGrain {
			l.unsureUntil = now.Add(clockGrain)
		}
	case l.isUnsure() && age >= clockGrain:
	case age >= maxListingAge:
	default:
		return l.folder, nil
	}
	if err := l.read(); err != nil {
		return nil, err
	}
	l.seen, l.readAt = stat, now
	return l.folder, nil
}

// follow takes the folder that a path has led to, unless it is the one of last time, and by the same way. It needs l.mu.
func (l *listing) follow(found folder) {
	if f := l.folder; f == nil || f.parent != found.parent || f.name != found.name || f.id != found.id || !f.stat.Is(found.stat) {
		if found.parent != nil {
			found.host = found.parent.hostPath(found.name)
		}
		l.folder = new(found)
	}
}

// copyAt returns a listing with the same names and slots, which has yet to find its folder. Calls may still be using l.
func (l *listing) copyAt(p Path) *listing {
	l.mu.Lock()
	defer l.mu.Unlock()
	aliased := maps.Clone(l.aliased)
	for long, slots := range aliased {
		aliased[long] = slices.Clone(slots)
	}
	return &listing{
		path: p, slots: slices.Clone(l.slots), free: slices.Clone(l.free),
		byName: maps.Clone(l.byName), aliased: aliased, former: slices.Clone(l.former),
	}
}

// isUnsure reports whether the folder may have a change that its mtime does not show.
func (l *listing) isUnsure() bool { return l.readAt.Before(l.unsureUntil) }

// beginSearch spares a small folder's search the wait for such a change.
func (l *listing) beginSearch() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.isUnsure() && len(l.byName) <= cheapToRead {
		return l.read()
	}
	return nil
}

// readAgain is for a caller who knows that the folder has changed.
func (l *listing) readAgain() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.read()
}

func (v *volume) badFolder(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return ncp.ErrBadPath
	}
	return v.refusal(err, ncp.ErrBadPath)
}

func (l *listing) read() error {
	v := l.path.v
	added, err := l.hostNames()
	if err != nil {
		return v.badFolder(err)
	}
	l.reads++
	if l.byName == nil {
		l.byName, l.aliased = make(map[string]int, len(added)), map[string][]int{}
	}
	for _, e := range l.slots {
		if added[e.host] {
			delete(added, e.host)
		} else if e.name != "" {
			l.drop(e)
		}
	}
	if len(added) > 0 {
		l.name(slices.Sorted(maps.Keys(added)))
	}
	l.sweep()
	l.gone = v.records.namesGiven(l.path, l.holds)
	v.listings.resized(l, len(l.slots))
	return nil
}

// name gives new files their DOS names. One that had a name keeps it. Then real
// 8.3 names go first, so that no alias takes one.
func (l *listing) name(hosts []string) {
	a, given := l.path.v.alphabet, l.path.v.records.namesGiven(l.path, l.holds)
	names, taken := make([]string, len(hosts)), map[string]bool{}
	isTaken := func(name string) bool { return taken[name] || l.holds(name) }
	for _, pick := range []func(host string) string{
		func(host string) string { return given[host] },
		a.encode,
		func(host string) string { return a.nameFor(host, isTaken) },
	} {
		for i, host := range hosts {
			if names[i] != "" {
				continue
			}
			if name := pick(host); a.legalName(name) && !isTaken(name) {
				names[i], taken[name] = name, true
			}
		}
	}
	var aliases []int // they are listed last
	for i, host := range hosts {
		if names[i] == a.encode(host) {
			l.insert(names[i], host)
		} else {
			aliases = append(aliases, i)
		}
	}
	for _, i := range aliases {
		l.insert(names[i], hosts[i])
	}
}

func (l *listing) hostNames() (map[string]bool, error) {
	var folder *os.File
	err := l.folder.use(func(in *openFolder) (err error) {
		folder, err = in.Open(".")
		return err
	})
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	names := make(map[string]bool, len(l.byName))
	for len(names) <= maxNames {
		batch, err := folder.Readdirnames(1024)
		if errors.Is(err, io.EOF) {
			return names, nil
		} else if err != nil {
			return nil, err
		}
		for _, name := range batch {
			if !isOwnName(name) {
				names[name] = true
			}
		}
	}
	l.path.v.log.Warn("a folder has too many names to be served: split it on the host", "folder", l.folder.host, "limit", maxNames)
	return nil, ncp.ErrNoMemory
}

func (l *listing) holds(name string) bool {
	_, ok := l.byName[name]
	return ok
}

func (l *listing) insert(name, host string) entry {
	e := entry{name, host, len(l.slots)}
	if last := len(l.free) - 1; last >= 0 {
		e.slot, l.free = l.free[last], l.free[:last]
		l.slots[e.slot] = e
	} else {
		l.slots = append(l.slots, e)
	}
	l.byName[name] = e.slot
	if long := l.path.v.alphabet.foldedLong(e); long != "" {
		l.aliased[long] = append(l.aliased[long], e.slot)
	}
	return e
}

func (l *listing) drop(e entry) {
	if e.slot < len(l.slots) && l.slots[e.slot] == e {
		delete(l.byName, e.name)
		long := l.path.v.alphabet.foldedLong(e)
		if l.aliased[long] = slices.DeleteFunc(l.aliased[long], func(slot int) bool { return slot == e.slot }); len(l.aliased[long]) == 0 {
			delete(l.aliased, long)
		}
		l.slots[e.slot] = entry{}
		l.free = append(l.free, e.slot)
	}
}

// find looks a folded name up.
func (l *listing) find(name string) (entry, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if slot, ok := l.byName[name]; ok {
		return l.slots[slot], true
	}
	if !l.isUnsure() || !l.path.v.alphabet.legalName(name) {
		return entry{}, false
	}
	// The folder is not read for each miss, but the likely spellings are tried.
	upper := l.path.v.alphabet.page.Decode(name)
	for _, host := range []string{upper, strings.ToLower(upper)} {
		if _, err := l.folder.describe(host); err == nil && l.read() == nil && l.holds(name) {
			return l.slots[l.byName[name]], true
		}
	}
	return entry{}, false
}

// next returns the first entry that fits a pattern, from a slot on.
func (l *listing) next(pattern string, from int) (entry, bool) {
	if !isPattern(pattern) {
		e, ok := l.find(pattern)
		return e, ok && e.slot >= from
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range l.slots[min(from, len(l.slots)):] {
		if e.name != "" && l.path.v.alphabet.matches(pattern, e.name) {
			return e, true
		}
	}
	return entry{}, false
}
