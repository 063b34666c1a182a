package volume

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"ncpd/internal/files/hostfs"
	"ncpd/internal/files/lock"
)

// A sharedFile is what all opens of one host file have in common.
type sharedFile struct {
	id     hostfs.ID
	lockID lock.FileID
	opens  int // guarded by openFiles.mu

	// writing is held through a write or a truncation, so that undoing one that
	// failed cannot cut off another station's. It guards the fields below.
	writing   sync.Mutex
	knownSize int64          // the file is this long at least, unless the host has cut it
	tracked   []*trackedFile // its parts in open transactions
}

// An openPath is what all opens by one path have in common.
type openPath struct {
	opens int // guarded by openFiles.mu
	// lockID is that of the first file that was opened. If the host replaces it,
	// its locks and share modes still count against those who open the new one.
	lockID lock.FileID
	latest atomic.Pointer[sharedFile]
}

// openFiles counts the opens of each file. No station can erase or rename an
// open file, nor a directory above it.
type openFiles struct {
	mu     sync.Mutex // guards the maps
	byPath map[string]*openPath
	byID   map[hostfs.ID]*sharedFile // links give a file several paths
	linked map[string]int            // the opens through symlinks, by where their files lie
}

func (o *openFiles) add(p, lies Path, stat hostfs.Stat) (*sharedFile, *openPath) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byPath == nil {
		o.byPath, o.byID, o.linked = map[string]*openPath{}, map[hostfs.ID]*sharedFile{}, map[string]int{}
	}
	if lies != p {
		o.linked[lies.names]++
	}
	shared, named := o.byID[stat.ID], o.byPath[p.names]
	if named == nil {
		named = &openPath{lockID: lock.FileID{Device: stat.Device, Index: stat.Index, Born: stat.Born}}
		if shared != nil {
			named.lockID = shared.lockID
		}
		o.byPath[p.names] = named
	}
	if shared == nil {
		shared = &sharedFile{id: stat.ID, lockID: named.lockID}
		o.byID[stat.ID] = shared
	}
	shared.opens++
	named.opens++
	named.latest.Store(shared)
	return shared, named
}

func (o *openFiles) remove(f *File) {
	o.mu.Lock()
	defer o.mu.Unlock()
	f.named.opens--
	if f.named.opens == 0 {
		delete(o.byPath, f.path.names)
	}
	if f.lies != f.path {
		if o.linked[f.lies.names]--; o.linked[f.lies.names] == 0 {
			delete(o.linked, f.lies.names)
		}
	}
	f.shared.opens--
	if f.shared.opens == 0 {
		delete(o.byID, f.shared.id)
	}
}

// pin counts a handle as open for good.
func (o *openFiles) pin(f *File) {
	o.mu.Lock()
	defer o.mu.Unlock()
	f.named.opens++
	f.shared.opens++
}

// awaitWrites returns once the writes that have begun are over.
func (o *openFiles) awaitWrites() {
	o.mu.Lock()
	files := slices.Collect(maps.Values(o.byID))
	o.mu.Unlock()
	for _, shared := range files {
		func() {
			shared.writing.Lock()
			defer shared.writing.Unlock()
		}()
	}
}

// holds reports whether n, or a file below it, is open.
func (o *openFiles) holds(n node) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !n.stat.IsDir() {
		return o.byPath[n.path.names] != nil || o.byID[n.stat.ID] != nil
	}
	return anyWithin(o.byPath, n.path.names) || anyWithin(o.linked, n.path.names)
}

func anyWithin[V any](byNames map[string]V, dir string) bool {
	for names := range byNames {
		if within(names, dir) {
			return true
		}
	}
	return false
}

// inUse reports whether n may not be erased or renamed now.
func (u User) inUse(n node) bool {
	return n.path.v.open.holds(n) || u.lockedOut(n.path)
}

// lockedOut reports whether another station has a file lock on p.
func (u User) lockedOut(p Path) bool { return u.Locks != nil && u.Locks.PathLocked(p.String()) }
