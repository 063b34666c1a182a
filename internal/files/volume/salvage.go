package volume

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"ncpd/internal/host/diskspace"
	"ncpd/ncp"
)

// orphanage is the directory in which supervisors find the erased files of directories that were removed.
const orphanage = "DELETED.SAV"

// isKept reports whether a file's contents would go to the bin.
func (n node) isKept() bool {
	v := n.path.v
	for p := n.path; v.records.get(p).attributes&Purge == 0; p = p.Parent() {
		if p.IsTop() {
			return n.stat.Size > 0 && BlocksOf(n.stat.Size)*BlockSize <= v.bin.maxBytes && !inQueueDirectory(n.path)
		}
	}
	return false
}

// toKeep returns a bin's entry for a file whose contents are about to be lost, or nil if it is not one to keep.
func (u User) toKeep(n node) *erased {
	if !n.isKept() {
		return nil
	}
	v := n.path.v
	kept := v.records.get(n.path)
	kept.anchor = anchor{host: n.anchor.host}
	e := &erased{names: n.path.names, way: n.in.folder.host, home: n.in.home(), record: kept, size: n.stat.Size, eraser: u.ID, when: time.Now(), age: v.bin.clock()}
	v.bin.locked(func() {
		v.bin.last++
		e.number = v.bin.last
	})
	return e
}

// inBin runs what makes a file in the bin's folder, and makes that folder if it is missing.
func (v *volume) inBin(create func() error) error {
	return v.withRoom(func() error {
		err := create()
		if errors.Is(err, fs.ErrNotExist) {
			v.set.snapshot.Load().keepNames(v, ".")
			if v.root.Mkdir(BinFolder, 0o700) == nil {
				_ = v.root.Sync() // the rename that follows fails if the disk does
			}
			err = create()
		}
		return err
	})
}

func (b *bin) add(e *erased) {
	b.locked(func() { b.insert(e) })
	b.purgeOldest(func(*erased, int64) bool { return false })
}

// erase is where a file leaves its directory. It needs a claim.
func (u User) erase(n node) error {
	v, owner := n.path.v, n.path.v.records.get(n.path).owner
	v.set.snapshot.Load().keepFile(u, n)
	var e *erased
	if !n.own.IsLink() {
		e = u.toKeep(n)
	}
	err := n.remove(func(in *openFolder, name string) error {
		if e == nil {
			return in.Remove(name)
		}
		err := v.inBin(func() error { return v.root.Rename(n.hostPath(), e.hostPath()) })
		if err == nil {
			v.bin.add(e)
		} else if cannotKeep(err) {
			v.log.Warn("an erased file cannot be kept for salvage", "file", n.hostPath(), "error", err)
			err = in.Remove(name)
		}
		return err
	})
	if err != nil {
		return err
	}
	n.path.adjustFor(owner, -n.blocks())
	if e != nil && e.record.vital() {
		return v.bin.flush()
	}
	return nil
}

// cannotKeep reports whether an error lies with the bin. Users must still be able to erase.
func cannotKeep(err error) bool {
	return diskspace.IsFull(err) || errors.Is(err, syscall.EXDEV) || errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist)
}

// keepCopy comes before a file is emptied to be made anew. The file itself stays, with its links and its owner on the host.
func (u User) keepCopy(n node, content *os.File) {
	v, e := n.path.v, u.toKeep(n)
	if e == nil {
		return
	}
	u.beforeWait()
	if _, free, err := diskspace.Of(v.root.Name()); err != nil || int64(free)+n.path.Salvageable() < e.size {
		return // the others would give way in vain
	}
	part := e.hostPath() + "%" // no name of the bin's, so a start removes it
	err := v.copyIn(part, n.stat.Mode, n.stat.Modified, func() io.Reader { return io.NewSectionReader(content, 0, e.size) })
	if err == nil {
		err = v.root.Rename(part, e.hostPath())
	}
	if err != nil {
		v.log.Warn("a replaced file cannot be kept for salvage", "file", n.hostPath(), "error", err)
		return
	}
	v.bin.add(e)
}

// copyIn makes a file in the bin's folder, and puts it on the disk.
func (v *volume) copyIn(host string, mode fs.FileMode, modified time.Time, content func() io.Reader) error {
	return v.inBin(func() error {
		file, err := v.root.OpenFile(host, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content())
		if err = cmp.Or(err, file.Chmod(mode.Perm()), v.root.Chtimes(host, time.Time{}, modified), syncFile(file), file.Close()); err != nil {
			_ = v.root.Remove(host) // the first error says more
		}
		return err
	})
}

// orphan follows the removal of a directory that had a home.
func (v *volume) orphan(h home) {
	if !v.bin.orphan(h) {
		return
	}
	p := v.top().child(orphanage)
	if p.Exists() {
		return
	}
	// If it cannot be made, `ncpd salvage` still has the files.
	if Operator.MakeDirectory(p, 0) == nil {
		_ = Operator.Alter(p, func(d *Details) { d.Attributes |= Hidden | System })
	}
}

// An Erased describes a file that can be salvaged.
type Erased struct {
	Number uint32 // on its volume; a later one has a higher
	Path   Path   // where it was
	Info
	Eraser ncp.ObjectID
	When   time.Time
	kept   *erased
}

// SpelledPath returns its full path as the host spelled it.
func (e Erased) SpelledPath() string { return e.Path.v.spelled(e.kept.stepsTo(e.Path)) }

// Stamp returns when it was erased, in its volume's time zone.
func (e Erased) Stamp() Stamp { return ncp.StampOf(e.When.In(e.Path.v.location)) }

func (v *volume) describeErased(e *erased) Erased {
	p := Path{v, e.names}
	_, name := p.split()
	n := node{entry: entry{name: name}, path: p, anchor: e.record.anchor}
	n.stat, _ = v.root.Describe(e.hostPath()) // if it has just been purged, it has no date
	n.stat.Size = e.size
	return Erased{e.number, p, n.infoWith(e.record.facts), e.eraser, e.when, e}
}

// rightsToErased returns what the user could do with a file if it were back in a directory.
func (u User) rightsToErased(dir Path, e *erased) (rights Rights) {
	if u.Supervisor {
		return u.rights(dir)
	}
	r := dir.v.records
	r.mu.RLock()
	defer r.mu.RUnlock()
	b := branch{record: e.record}
	b.parent, _ = r.tree.nearest(dir.names)
	for id := range u.objects {
		rights |= b.rightsOf(id)
	}
	return rights
}

// erasedIn shows f a directory's erased files, from a number on, while it asks for more. f must not wait.
func (u User) erasedIn(dir Path, from uint32, f func(*erased) (more bool)) error {
	d, err := u.enter(dir)
	if err != nil {
		return err
	}
	h, b := d.home(), &dir.v.bin
	if dir.names == orphanage && u.Supervisor {
		h = noHome
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	first, _ := slices.BinarySearchFunc(b.byHome[h], from, byNumber)
	for _, e := range b.byHome[h][first:] {
		if !f(e) {
			break
		}
	}
	return nil
}

// NextErased returns the first file, from a number on, that was erased from a directory and that the user could list.
func (u User) NextErased(dir Path, from uint32) (Erased, error) {
	var found *erased
	err := u.erasedIn(dir, from, func(e *erased) bool {
		if u.rightsToErased(dir, e).has(MayScan) {
			found = e
		}
		return found == nil
	})
	if found == nil {
		return Erased{}, cmp.Or[error](err, ncp.ErrFailure)
	}
	return dir.v.describeErased(found), nil
}

func (u User) findErased(dir Path, number uint32, needed Rights, refusal ncp.Code) (*erased, error) {
	var found *erased
	err := u.erasedIn(dir, number, func(e *erased) bool {
		found = e
		return false
	})
	switch {
	case err != nil || found == nil || found.number != number:
		return nil, cmp.Or[error](err, ncp.ErrFailure)
	case !u.rightsToErased(dir, found).has(needed), u.Borrowed && found.record.restricts():
		return nil, refusal
	}
	return found, nil
}

// Purge destroys an erased file of a directory. It takes the Erase right.
func (u User) Purge(dir Path, number uint32) error {
	e, err := u.findErased(dir, number, MayErase, ncp.ErrNoDeleteRights)
	if err != nil {
		return err
	}
	u.beforeWait()
	return dir.v.purge(e)
}

func (v *volume) purge(e *erased) (err error) {
	err = ncp.ErrFailure
	v.bin.locked(func() {
		if v.bin.take(e) {
			err = nil
		}
	})
	if err == nil {
		err = v.root.Remove(e.hostPath())
	}
	return v.refusal(err, ncp.ErrNoDeleteRights)
}

// Recover brings an erased file back to its directory, under a name as a station sends it or, if
// that is empty, its own. It takes Read and File Scan to the file, and Create in the directory.
func (u User) Recover(dir Path, number uint32, newName []byte) error {
	e, err := u.findErased(dir, number, readRights, ncp.ErrNoCreateRights)
	if err != nil {
		return err
	}
	_, name := Path{dir.v, e.names}.split()
	to := dir.child(name)
	if len(newName) > 0 {
		if to, err = dir.Named(newName); err != nil {
			return ncp.ErrBadFileName
		}
	}
	return u.recover(e, to)
}

func (u User) recover(e *erased, to Path) error {
	v := to.v
	_, was := Path{v, e.names}.split()
	if parent, name := to.split(); name == was && !v.alphabet.legalName(was) && e.record.host != "" { // the code page has changed since
		to, u = parent.child(v.alphabet.nameFor(e.record.host, func(string) bool { return false })), u.Spelling(e.record.host)
	}
	defer u.claim(to).release()
	dir, name, err := u.enterParent(to)
	switch {
	case err != nil:
		return err
	case !u.rightsToMake(to).has(MayCreate):
		return ncp.ErrNoCreateRights
	case !v.alphabet.legalName(name):
		return ncp.ErrBadFileName
	case to.tooLong():
		return ncp.ErrBadPath
	case u.lockedOut(to):
		return ncp.ErrFileInUse
	}
	u.beforeWait()
	if err := u.chargeTo(to, e.record.owner, BlocksOf(e.size)); err != nil {
		return err
	}
	defer v.quotas.forgetCounts()
	host := cmp.Or(e.record.host, v.alphabet.page.Decode(was))
	if name != was || v.alphabet.respells(entry{name: name, host: host}, u.spelling) {
		host = dir.hostFor(name, u.spelling)
	}
	err = dir.place(entry{name: name, host: host}, e.record, func(*openFolder, string) (err error) {
		if !dir.hasRoomForLong(entry{name: name, host: host}) { // it would be found in place of the file that is in use
			return ncp.ErrAllNamesExist
		}
		err = ncp.ErrFailure
		v.bin.locked(func() {
			if v.bin.numbered(e.number) == e {
				if err = v.root.Rename(e.hostPath(), dir.folder.hostPath(host)); err == nil {
					v.bin.take(e)
				}
			}
		})
		return err
	})
	return v.refusal(err, ncp.ErrNoCreateRights)
}

// AllErased returns the erased files of p's volume that pass a test, oldest first. Each has the path that its directory has now.
func (p Path) AllErased(wanted func(at Path, eraser ncp.ObjectID, when time.Time) bool) (found []Erased) {
	for _, e := range p.v.bin.contents() {
		if at := p.v.placeOf(e); wanted(at, e.eraser, e.when) {
			described := p.v.describeErased(e)
			described.Path = at
			found = append(found, described)
		}
	}
	return found
}

// placeOf follows the renames of an erased file's directory.
func (v *volume) placeOf(e *erased) Path {
	p := Path{v, e.names}
	for _, dir := range v.records.anchoredTo(e.home.id) {
		if _, name := p.split(); !isDisplaced(dir.names) {
			return Path{v, dir.names}.child(name)
		}
	}
	return p
}

// stepsTo returns both names of each step of the path that placeOf gives an erased file. Its folders may be gone.
func (e *erased) stepsTo(at Path) []entry {
	steps, way := at.entries(), strings.Split(e.way, "/")
	last := len(steps) - 1
	steps[last].host = cmp.Or(e.record.host, steps[last].name)
	if at.names == e.names && e.way != "" && len(way) == last {
		for i, host := range way {
			steps[i].host = host
		}
	}
	return steps
}

// erasedNames returns the entries that a directory had, of erased files or of folders on the way to them.
func (p Path) erasedNames() []entry {
	found, depth := map[entry]bool{}, len(p.Names())
	for _, e := range p.v.bin.contents() {
		if at := p.v.placeOf(e); at != p && at.IsWithin(p) {
			found[e.stepsTo(at)[depth]] = true
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b entry) int { return cmp.Compare(a.name, b.name) })
}

// hasRestrictedErased reports whether a file with trustees or a mask was erased in or below a directory.
func (p Path) hasRestrictedErased() bool {
	return slices.ContainsFunc(p.v.bin.contents(), func(e *erased) bool { return e.record.restricts() && e.home != noHome && p.v.placeOf(e).IsWithin(p) })
}

func (v *volume) erasedNumbered(number uint32) (e *erased, err error) {
	v.bin.locked(func() { e = v.bin.numbered(number) })
	if e == nil {
		err = ncp.ErrFailure
	}
	return e, err
}

// PurgeErased destroys any erased file of p's volume, whatever the rights.
func (p Path) PurgeErased(number uint32) error {
	e, err := p.v.erasedNumbered(number)
	if err != nil {
		return err
	}
	return p.v.purge(e)
}

// RecoverErased brings any erased file of p's volume to p, whatever the rights, and with a new long name if spelling is not "".
// It makes the directories that are missing, and returns them. Their trustees are lost, so they get a mask that lets nobody in.
func (p Path) RecoverErased(number uint32, spelling string) (made []Path, err error) {
	e, err := p.v.erasedNumbered(number)
	if err != nil {
		return nil, err
	}
	dir, at := p.Top(), p.v.placeOf(e)
	for i, name := range p.Parent().Names() {
		dir = dir.child(name)
		if dir.Exists() {
			continue
		}
		maker := Operator
		if at.Parent().IsWithin(dir) {
			maker = Operator.Spelling(e.stepsTo(at)[i].host)
		}
		err := maker.MakeDirectory(dir, 0)
		if errors.Is(err, ncp.ErrFailure) { // its long name is another's by now
			err = Operator.MakeDirectory(dir, 0)
		}
		if err != nil {
			return made, err
		}
		made = append(made, dir)
	}
	return made, Operator.Spelling(spelling).recover(e, p)
}
