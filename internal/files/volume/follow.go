package volume

import (
	"cmp"
	"errors"

	"ncpd/internal/store"
	"ncpd/ncp"
)

// How records follow what stations do. The host and the store share no transaction,
// so each step is ordered such that a file is never without its trustees and
// mask, and never has another's. All of it needs a claim on the paths.

// add gives the directory a new file or directory, which create makes. It gets
// nothing of what an earlier one of that name had.
func (d directory) add(name string, by User, create hostChange) (node, error) {
	v := d.path.v
	if _, taken := d.find(name); taken {
		return node{}, ncp.ErrFailure
	}
	host := d.hostFor(name, by.spelling)
	if err := cmp.Or(v.records.clear(d.path.child(name)), d.clearHost(host)); err != nil {
		return node{}, err
	}
	e, err := d.addEntry(name, host, func(in *openFolder, host string) error {
		if !d.hasRoomForLong(entry{name: name, host: host}) { // another station has just made it, in other letters and so with another alias
			return ncp.ErrFailure
		}
		return create(in, host)
	})
	if err != nil {
		return node{}, err
	}
	n, ok := d.node(e)
	if !ok {
		return node{}, ncp.ErrFailure
	}
	// The only failure is a full table, and the file is good without an owner.
	now := v.now()
	_ = n.edit(func(f *facts) { f.owner, f.created = by.ID, now })
	return n, nil
}

// place is add for what comes back with its record. That is stored first, so it is never without its mask.
func (d directory) place(e entry, kept record, create hostChange) error {
	r, p := d.path.v.records, d.path.child(e.name)
	if _, taken := d.find(e.name); taken {
		return ncp.ErrAllNamesExist
	}
	if _, err := d.folder.describe(e.host); err == nil { // the host's rename would replace it
		return ncp.ErrAllNamesExist
	}
	if err := cmp.Or(r.clear(p), d.clearHost(e.host)); err != nil {
		return err
	}
	kept.anchor, kept.vacated, kept.queue, kept.number = e.anchoredTo(hostID{}), false, false, 0
	if err := r.change(kept.vital(), func(staged edits) error { return r.replace(staged, p.names, kept) }); err != nil {
		return err
	}
	e, err := d.addEntry(e.name, e.host, create)
	if err != nil {
		return errors.Join(err, r.forget(p))
	}
	d.node(e) // which anchors the record
	return d.folder.sync()
}

// clear frees a path whose file has gone. The host may have moved that, and not removed it.
func (r *records) clear(p Path) error {
	return r.change(r.any(p, record.vital), func(staged edits) error {
		r.displace(staged, p.names)
		r.drop(staged, p.names)
		return nil
	})
}

// clearHost frees a host's name that a file had under another DOS name. The next
// start would otherwise give the new file that DOS name, and the old one's trustees.
func (d directory) clearHost(host string) error {
	d.mu.Lock()
	name, isGone := d.gone[host]
	isGone = isGone && !d.holds(name)
	delete(d.gone, host)
	d.mu.Unlock()
	if !isGone {
		return nil
	}
	return d.path.v.records.clear(d.path.child(name))
}

// sweep forgets the light records of what the host has removed, once there are many. It needs l.mu.
func (l *listing) sweep() {
	const tolerated = 64
	r := l.path.v.records
	_ = r.change(false, func(staged edits) error { // cannot fail
		b := r.tree.at(l.path.names)
		if b == nil || len(b.children) <= 2*len(l.byName)+tolerated {
			return nil
		}
		for name, child := range b.children {
			if !l.holds(name) && !child.any(record.vital) {
				r.drop(staged, join(l.path.names, name))
			}
		}
		return nil
	})
}

// remove takes a file or directory away, which destroy does on the host.
func (n node) remove(destroy hostChange) error {
	v := n.path.v
	if err := n.in.removeEntry(n.entry, destroy); err != nil {
		return err
	}
	if v.records.any(n.path, record.restricts) {
		if err := n.in.folder.sync(); err != nil {
			return err
		}
	}
	return v.records.forget(n.path)
}

// renamedOnHost is where tests stop the server.
var renamedOnHost = func() {}

// move gives a file or directory a name that is free. Vital records are first
// stored under both paths, and the one that proves wrong is dropped afterwards.
func (n node) move(target directory, as entry) error {
	v, from, to := n.path.v, n.path, target.path.child(as.name)
	if err := target.clearHost(as.host); err != nil {
		return err
	}
	r := v.records
	vital := r.any(from, record.vital) || r.any(to, record.vital)
	step := func(change func(edits) error, mark func(tx *store.Tx, key []byte)) error {
		if !vital {
			return r.change(false, change)
		}
		return r.commit(func(tx *store.Tx, staged edits) error {
			mark(tx, key(from.names))
			mark(tx, key(to.names))
			return change(staged)
		})
	}
	arrives := as.anchoredTo(n.anchor.id)
	err := step(func(staged edits) error { return r.copy(staged, from, to, arrives) }, func(tx *store.Tx, key []byte) { tx.Put(r.moving, key, nil) })
	if err != nil {
		return err
	}
	wrong := to
	if err = n.in.moveEntry(n.entry, target, as); err == nil {
		renamedOnHost()
		wrong = from
		if n.stat.IsDir() {
			v.set.directoryMoves.Add(1)
			v.listings.move(from, to)
		}
	}
	if err == nil && vital {
		if err := cmp.Or(n.in.folder.sync(), target.folder.sync()); err != nil {
			return err // the next start sees which name the disk has
		}
	}
	return cmp.Or(err, step(func(staged edits) error {
		r.drop(staged, wrong.names)
		return nil
	}, func(tx *store.Tx, key []byte) { tx.Delete(r.moving, key) }))
}

// copy needs r.mu. It replaces the records at and below to with those of from.
func (r *records) copy(staged edits, from, to Path, arrives anchor) error {
	r.displace(staged, to.names)
	r.drop(staged, to.names)
	for names, kept := range r.tree.below(from.names, every) {
		moved := Path{to.v, to.names + names[len(from.names):]}
		if moved.tooLong() {
			return ncp.ErrBadPath
		}
		if names == from.names {
			kept.anchor = arrives
		}
		staged[moved.names] = kept
	}
	return nil
}

// finishMoves settles the renames that the last run left half done.
func (v *volume) finishMoves() error {
	r := v.records
	gone := map[string]bool{}
	err := r.store.Each(r.moving, func(key []byte, record store.Record) error {
		if err := record.Decode(nil); err != nil {
			return err
		}
		_, err := Operator.find(Path{v, namesOf(key)})
		gone[namesOf(key)] = errors.Is(err, ncp.ErrBadPath)
		return nil
	})
	if err != nil || len(gone) == 0 {
		return err
	}
	return r.commit(func(tx *store.Tx, staged edits) error {
		for names, isGone := range gone {
			tx.Delete(r.moving, key(names))
			if isGone {
				r.drop(staged, names)
			}
		}
		return nil
	})
}
