package volume

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"ncpd/internal/files/hostfs"
	"ncpd/ncp"
)

// A directory is one that exists, with an up-to-date listing.
type directory struct {
	*listing
	folder *folder
	branch *branch // of its records, if it has any
}

// A node is a regular file or a directory that exists.
type node struct {
	entry
	in     directory
	path   Path
	stat   hostfs.Stat // of what it leads to, if it is a link
	own    hostfs.Stat // of the link itself
	anchor anchor
	branch *branch
}

func (n *node) hostPath() string { return n.in.folder.hostPath(n.host) }

func (n *node) asFolder() folder {
	f := folder{v: n.path.v, parent: n.in.folder, name: n.host, stat: n.stat, id: n.anchor.id, isLink: n.own.IsLink(), link: n.in.folder.link}
	if n.own.IsLink() {
		f.link = n.anchor.id.index
	}
	return f
}

// walk finds a directory, whatever the rights. It takes one stat for each name.
func (p Path) walk() (directory, error) {
	stat, err := p.v.describeTop()
	if err != nil {
		return directory{}, err
	}
	d := directory{listing: p.v.listings.get(p.Top()), branch: &p.v.records.tree.top}
	d.folder, err = d.refresh(folder{v: p.v, host: ".", stat: stat})
	for name := range strings.FieldsFuncSeq(p.names, isSlash) {
		if err != nil {
			break
		}
		n, ok := d.lookUp(name)
		if !ok || !n.stat.IsDir() {
			return directory{}, ncp.ErrBadPath
		}
		d = directory{listing: p.v.listings.get(n.path), branch: n.branch}
		d.folder, err = d.refresh(n.asFolder())
	}
	return d, err
}

// reach is walk, except that it does not walk again to the directory that this
// call has already reached, as long as the path's records are still that folder's.
func (u User) reach(p Path) (directory, error) {
	if p == u.Reached {
		if dir, ok := p.lastReached(); ok {
			return dir, nil
		}
	}
	return p.walk()
}

// reached returns n's path, fit to be a [User]'s Reached: the folder of an earlier walk may have had another name, or a link another target.
func (n *node) reached() (Path, error) {
	if n.stat.IsDir() {
		if _, err := n.path.v.listings.get(n.path).refresh(n.asFolder()); err != nil {
			return Path{}, err
		}
	}
	return n.path, nil
}

// lastReached returns the directory that the last walk found at p, if that was a moment ago.
func (p Path) lastReached() (directory, bool) {
	dir := directory{listing: p.v.listings.get(p)}
	dir.mu.Lock()
	dir.folder = dir.listing.folder
	dir.mu.Unlock()
	if dir.folder == nil || !p.v.held.holds(dir.folder) || p.v.presence.absent.Load() {
		return dir, false
	}
	r := p.v.records
	r.mu.RLock()
	defer r.mu.RUnlock()
	dir.branch = r.tree.at(p.names)
	return dir, dir.branch != nil && dir.branch.id == dir.folder.id && dir.folder.id != hostID{}
}

// lookAgain returns p, fit to be a [User]'s Reached, for a directory that an earlier call was led to.
func (p Path) lookAgain() Path {
	dir, ok := p.lastReached()
	if !ok {
		return Path{}
	}
	last := dir.folder
	stat, err := last.describe(".")
	if err == nil {
		_, err = dir.refresh(folder{v: p.v, parent: last.parent, name: last.name, stat: stat, id: last.id, isLink: last.isLink, link: last.link})
	}
	if err != nil {
		return Path{}
	}
	return p
}

// enter finds a directory that the user can see.
func (u User) enter(p Path) (directory, error) {
	dir, err := u.reach(p) // first, since it settles whose trustees are at p
	if _, absent := errors.AsType[Absence](err); !absent && !u.sees(p) {
		return directory{}, ncp.ErrBadPath
	}
	if err == nil && u.Locks != nil && p.v.onQueueLook != nil && p.v.records.get(p).queue {
		u.beforeWait()
		if p.v.onQueueLook(p.String()) {
			err = dir.readAgain()
		}
	}
	return dir, err
}

// enterParent finds the directory that holds p, and returns p's last name.
func (u User) enterParent(p Path) (directory, string, error) {
	parent, name := p.split()
	dir, err := u.enter(parent)
	return dir, name, err
}

// find finds a file or directory that the user can see.
func (u User) find(p Path) (node, error) {
	dir, name, err := u.enterParent(p)
	if err != nil {
		return node{}, err
	}
	if p.IsTop() {
		stat, err := dir.folder.describe(".")
		return node{entry: entry{host: "."}, in: dir, path: p, stat: stat, anchor: p.v.records.get(p).anchor}, p.v.badFolder(err)
	}
	n, ok := dir.lookUp(name)
	if !ok || !u.sees(p) {
		return node{}, ncp.ErrBadPath
	}
	return n, nil
}

// node looks at an entry. Special files, and links that dangle or lead out of
// the volume, do not exist for stations.
func (d directory) node(e entry) (node, bool) {
	v := d.path.v
	n := node{entry: e, in: d, path: d.path.child(e.name)}
	err := d.folder.use(func(in *openFolder) (err error) {
		n.own, err = in.Describe(e.host)
		n.anchor = e.anchoredTo(idOf(n.own, in, d.folder.link))
		return err
	})
	n.stat = n.own
	if n.own.IsLink() {
		n.stat, err = v.root.DescribeTarget(n.hostPath())
	}
	if err != nil || !n.stat.IsDir() && !n.stat.Mode.IsRegular() || v.isMark(n.stat) {
		return node{}, false
	}
	n.settle()
	return n, true
}

// edit changes n's facts. A record that this makes is anchored from the start.
func (n *node) edit(edit func(*facts)) error {
	return n.path.v.records.edit(n.path, func(f *facts) {
		before := *f
		edit(f)
		if *f != before {
			f.anchor = n.anchor
		}
	})
}

func (d directory) lookUp(name string) (node, bool) {
	if e, ok := d.find(name); ok {
		return d.node(e)
	}
	return node{}, false
}

// matching yields what the user can see of the nodes that fit a pattern and
// search attributes, from a slot on. Wildcards reach only what a search would
// show. The directory may change meanwhile.
func (d directory) matching(u User, pattern string, search Attributes, from int) iter.Seq[node] {
	return func(yield func(node) bool) {
		for e, ok := d.next(pattern, from); ok; e, ok = d.next(pattern, e.slot+1) {
			if n, ok := d.node(e); ok && u.sees(n.path) && n.fits(search) && (!isPattern(pattern) || u.lists(n)) && !yield(n) {
				return
			}
		}
	}
}

func (n node) fits(search Attributes) bool { return search.Admits(n.attributes()) }

// Everything returns the pattern for all that the directory p holds.
func (p Path) Everything() Path { return p.child("*") }

// Matches returns the files and directories whose names on the host fit p's last name, whatever the rights, sorted.
func (p Path) Matches() (found []Path) {
	dir, pattern := p.split()
	wanted, page := dir.LongFilter(pattern), p.v.alphabet.page
	_ = Operator.List(dir.Everything().Filter(), AnyKind|Hidden|System, BeforeFirst, func(info Info, _ uint32) bool { // it fails if there is no such directory
		if wanted.fitsName(page.Upper(info.Spelled())) {
			found = append(found, info.path)
		}
		return true
	})
	slices.SortFunc(found, func(a, b Path) int { return strings.Compare(a.names, b.names) })
	return found
}

// IsOpen reports whether a station has the file at p open.
func (p Path) IsOpen() bool {
	n, err := Operator.find(p)
	return err == nil && !n.stat.IsDir() && p.v.open.holds(n)
}

// Finds reports whether there is a file or directory at p, as far as the user can tell.
func (u User) Finds(p Path) bool {
	_, err := u.find(p)
	return err == nil
}

// Exists reports whether there is a file or directory at p, whatever the rights.
func (p Path) Exists() bool { return Operator.Finds(p) }
