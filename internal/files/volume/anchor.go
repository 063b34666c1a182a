package volume

import (
	"fmt"
	"maps"
	"slices"

	"ncpd/internal/files/hostfs"
)

// How records follow what the host does. A record is anchored to its file by the
// host's name and identity for it. Each look at a file checks the anchor, before
// any right is worked out. What it then changes is light: a crash that loses
// the change leaves the old anchor, and the next look makes it again.

// An anchor ties a record to a file or folder of the host.
type anchor struct {
	host string // its name there, unless that is the DOS name
	id   hostID
}

// A hostID is the same for as long as a file exists, whatever its name. It is zero where
// the disk has none that lasts. Device numbers change from boot to boot, so it has none.
type hostID struct {
	index uint64
	born  int64 // if 0, a later file may get the same ID
}

// idOf mixes in the index of the symlink through which the file was reached, if any.
// A file has other rights by that path, so it must not pass for the same one.
func idOf(stat hostfs.Stat, in *openFolder, link uint64) hostID {
	const spread = 0x9E3779B97F4A7C15 // keeps small sums apart
	if !in.lastingIndexes {
		return hostID{}
	}
	return hostID{stat.Index + link*spread, stat.Born}
}

func (e entry) anchoredTo(id hostID) anchor {
	if e.host == e.name {
		return anchor{id: id}
	}
	return anchor{e.host, id}
}

const (
	// displaced is the directory of the tree that keeps the records of files which have
	// lost their path to another, until they turn up elsewhere. No station can name it.
	displaced = "*"
	// maxDisplaced is how many it keeps. Most were deleted, and never turn up.
	maxDisplaced = 10_000
)

func isDisplaced(names string) bool { return within(names, displaced) }

// needsRecord reports whether a file needs its anchor stored even with nothing else to keep.
// A folder does for the sake of what lies below it, and any other file to keep its DOS name.
func (n *node) needsRecord() bool {
	return n.anchor.host != "" || n.stat.IsDir() && n.anchor.id != hostID{}
}

// settle gives n the record that belongs to it.
func (n *node) settle() {
	r := n.path.v.records
	r.mu.RLock()
	n.branch = n.in.branch.child(n.name)
	settled := n.branch != nil && n.branch.anchor == n.anchor && !n.branch.vacated ||
		n.branch == nil && n.in.branch != nil && !n.needsRecord() && r.tree.byID[n.anchor.id] == nil
	r.mu.RUnlock()
	if !settled {
		n.reanchor()
	}
}

// passesOn reports whether a path's records stay whole when one of n's kind is replaced
// there. Otherwise they only restrict.
func (n *node) passesOn(p Path) bool { return !n.stat.IsDir() || p.isStandard() }

// reanchor moves n's records here from where the host has taken it.
func (n *node) reanchor() {
	r, to := n.path.v.records, n.path.names
	from, moved, replaced := n.origin()
	if moved && r.any(from, record.vital) || r.any(n.path, record.vital) {
		r.committing.Lock() // or a commit under way would publish what it staged before
		defer r.committing.Unlock()
	}
	_ = r.change(false, func(staged edits) error { // cannot fail
		had := r.tree.get(to)
		if had.id != (hostID{}) && n.anchor.id != (hostID{}) && had.id != n.anchor.id {
			r.displace(staged, to)
			n.path.v.vacate(staged, n.path, n.passesOn(n.path))
		}
		moved = moved && r.tree.get(from.names).id == n.anchor.id // another look may have brought them
		if moved {
			n.bring(staged, from, replaced)
		}
		next := r.staged(staged, to)
		hasRoom := r.tree.records < maxLightRecords
		if !next.isZero() || n.needsRecord() && (hasRoom || r.tree.at(to) != nil) {
			next.anchor, next.vacated = n.anchor, false
			staged[to] = next
		}
		return nil
	})
	if moved && n.stat.IsDir() {
		n.path.v.listings.move(from, n.path)
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	n.branch = r.tree.at(to)
}

// origin returns the path whose records are n's, if n has left it, and whether another file is there now.
func (n *node) origin() (from Path, moved, replaced bool) {
	v := n.path.v
	for _, other := range v.records.anchoredTo(n.anchor.id) {
		if other.names == n.path.names {
			return Path{}, false, false
		}
		stat, err := v.root.Describe(other.host)
		elsewhere := err == nil && other.host != n.hostPath() && !isDisplaced(other.names)
		if elsewhere && stat.Is(n.own) {
			continue // a second hard link has the rights of its own path
		}
		if at := (Path{v, other.names}); !moved || v.records.any(at, record.vital) {
			from, moved, replaced = at, true, elsewhere
		}
	}
	return from, moved, replaced
}

// namesGiven returns the DOS names that a directory's files have had, by their host names, but for those that are taken.
func (r *records) namesGiven(dir Path, taken func(name string) bool) map[string]string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	given := map[string]string{}
	if b := r.tree.at(dir.names); b != nil {
		for name, child := range b.children {
			if !taken(name) {
				given[child.hostName()] = name
			}
		}
	}
	return given
}

// A place is a record's path, for stations and on the host.
type place struct{ names, host string }

func (r *records) anchoredTo(id hostID) (places []place) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for b := r.tree.byID[id]; b != nil; b = b.twin {
		places = append(places, b.place())
	}
	return places
}

func (b *branch) place() place { return place{b.names(), b.hostPath()} }

// names returns the branch's path, as a Path has it.
func (b *branch) names() string {
	if b.parent == nil {
		return ""
	}
	return join(b.parent.names(), b.name)
}

func (b *branch) hostPath() string {
	if b.parent == nil {
		return ""
	}
	return join(b.parent.hostPath(), b.hostName())
}

func (b *branch) hostName() string {
	if b.host == "" {
		return b.name
	}
	return b.host
}

// displace sets a copy of a path's records aside, if its file must not go without them. It needs r.mu.
func (r *records) displace(staged edits, names string) {
	b := r.tree.at(names)
	if b == nil || b.id == (hostID{}) || !b.any(record.restricts) {
		return
	}
	if aside := r.tree.at(displaced); aside != nil && len(aside.children) >= maxDisplaced {
		r.drop(staged, join(displaced, slices.Min(slices.Collect(maps.Keys(aside.children)))))
	}
	to := join(displaced, fmt.Sprintf("%016X-%X", b.id.born, b.id.index)) // the oldest sorts first
	for below, kept := range r.tree.below(names, every) {
		if r.tree.at(below).any(record.vital) {
			staged[to+below[len(names):]] = kept
		}
	}
}

// inherit lets the next folder at a path have its records whole.
func (r *records) inherit(p Path) {
	_ = r.change(false, func(staged edits) error { // cannot fail
		r.displace(staged, p.names)
		p.v.vacate(staged, p, true)
		return nil
	})
}

// vacate readies a path's records for another file than the one that had them. Unless
// that one inherits them, no trustee gains anything there. It needs r.mu.
func (v *volume) vacate(staged edits, p Path, inherits bool) {
	left := edits{p.names: v.records.tree.get(p.names)}
	if !inherits {
		var lost bool
		if left, lost = v.records.restrictions(p, p); lost {
			v.log.Warn("the host has put a new folder in the place of one with trustees: grant them again if it should have them",
				"path", v.alphabet.page.Decode(p.String()))
		}
	}
	for names, kept := range left {
		kept.id, kept.number = hostID{}, 0
		staged[names] = kept
	}
}

// restrictions returns the records at and below p with their masks, and with only so much of their
// trustees as would take inherited rights away at another path. It needs r.mu.
func (r *records) restrictions(p, other Path) (narrowed edits, lost bool) {
	narrowed = r.tree.below(p.names, every)
	top := r.tree.at(p.names)
	above, _ := r.tree.nearest(other.Parent().names)
	for names, kept := range narrowed {
		var blocked Rights
		for b := r.tree.at(names); b != top.parent; b = b.parent {
			blocked |= b.blocked
		}
		var restricting []Trustee
		for _, t := range kept.trustees {
			inherited := above.rightsOf(t.ID) &^ blocked
			if inherited&^t.Rights != 0 {
				restricting = append(restricting, Trustee{t.ID, inherited & t.Rights})
			}
		}
		lost = lost || !slices.Equal(restricting, kept.trustees)
		kept.trustees, kept.provided = restricting, false
		narrowed[names] = kept
	}
	return narrowed, lost
}

// leave drops the records of a path that its file has left, but for their restrictions.
// An editor or a copy may be about to fill it again. It needs r.mu.
func (r *records) leave(staged edits, p Path) {
	left, _ := r.restrictions(p, p)
	r.drop(staged, p.names)
	for names, kept := range left {
		if kept.restricts() && !isDisplaced(names) {
			staged[names] = record{facts{flags: flags{blocked: kept.blocked}, anchor: anchor{host: kept.host}, vacated: true}, kept.trustees}
		}
	}
}

// bring gives n the records of its old path, besides those that are left at its new one. It needs r.mu.
func (n *node) bring(staged edits, from Path, replaced bool) {
	v, r := from.v, from.v.records
	arriving := r.tree.below(from.names, every)
	// An editor keeps the old file under another name, and the trustees stay with the new one.
	isBackup := !n.stat.IsDir() && (replaced || isDisplaced(from.names))
	if isBackup || n.anchor.id.born == 0 {
		arriving, _ = r.restrictions(from, n.path)
	}
	if replaced {
		v.vacate(staged, from, n.passesOn(from))
	} else {
		r.leave(staged, from)
	}
	for names, kept := range arriving {
		to := n.path.names + names[len(from.names):]
		here := r.staged(staged, to)
		kept.attributes |= here.attributes
		kept.blocked |= here.blocked
		kept.queue = here.queue
		for _, t := range here.trustees {
			if _, assigned := kept.assigned(t.ID); !assigned {
				kept = kept.with(t)
			}
		}
		staged[to] = kept
	}
}
