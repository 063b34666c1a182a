package volume

import (
	"cmp"
	"errors"
	"io/fs"
	"strings"

	"ncpd/ncp"
)

// partly gives the code for "some of the files" that goes with one for all of them.
var partly = map[error]error{
	ncp.ErrAllFilesInUse: ncp.ErrSomeFilesInUse,
	ncp.ErrAllReadOnly:   ncp.ErrSomeReadOnly,
	ncp.ErrAllNamesExist: ncp.ErrSomeNamesExist,
}

// A Tally makes one answer of the results of a change to several files.
type Tally struct {
	changed bool
	refused error // the first
}

// Add takes one file's result.
func (t *Tally) Add(err error) {
	t.changed, t.refused = t.changed || err == nil, cmp.Or(t.refused, err)
}

// Err returns the answer, which is ErrFailure if there was no file.
func (t *Tally) Err() error {
	switch {
	case !t.changed && t.refused == nil:
		return ncp.ErrFailure
	case t.changed && partly[t.refused] != nil:
		return partly[t.refused]
	}
	return t.refused
}

// changeEach applies a change to all that fits p's last name, and goes on past refusals.
// It has the claim on one file at a time.
func (u User) changeEach(p Path, search Attributes, claim func(Path) claim, change func(node) error) error {
	var tally Tally
	changeOne := func(p Path) error {
		defer claim(p).release()
		dir, name, err := u.enterParent(p)
		if err != nil {
			return err
		}
		if n, ok := dir.lookUp(name); ok && u.sees(p) && n.fits(search) {
			tally.Add(change(n))
		}
		return nil
	}
	if err := u.eachMatch(p, search, changeOne); err != nil {
		return err
	}
	return tally.Err()
}

// eachMatch visits the paths that fit p's last name, or p itself if that is no pattern.
func (u User) eachMatch(p Path, search Attributes, visit func(Path) error) error {
	if _, name := p.split(); !isPattern(name) {
		return visit(p)
	}
	dir, pattern, err := u.enterParent(p)
	if err == nil {
		err = dir.beginSearch()
	}
	if err != nil {
		return err
	}
	// A name that exists is no pattern. Under code page 866, NETX's Д*.TXT is also Дк.TXT.
	if n, ok := dir.lookUp(p.v.alphabet.foldText(pattern)); ok && u.sees(n.path) && n.fits(search) {
		return visit(n.path)
	}
	for n := range dir.matching(u, pattern, search, 0) {
		if err := visit(n.path); err != nil {
			return err
		}
	}
	return nil
}

// Erase deletes the files that fit p's last name and the search attributes.
func (u User) Erase(p Path, search Attributes) error {
	return u.changeEach(p, search&^Directory, u.claim, func(n node) error {
		switch {
		case !u.rights(n.path).has(MayErase), !u.mayDisplace(n.path):
			return ncp.ErrNoDeleteRights
		case n.readOnly():
			return ncp.ErrAllReadOnly
		case n.attributes()&DeleteInhibit != 0:
			return ncp.ErrNoDeleteRights
		case u.inUse(n):
			return ncp.ErrAllFilesInUse
		}
		return p.v.refusal(u.erase(n), ncp.ErrNoDeleteRights)
	})
}

// searchFor lets a plain name mean a file or a directory, as it does in DOS's
// calls that rename and set attributes.
func (d directory) searchFor(pattern string, search Attributes) Attributes {
	n, ok := d.lookUp(d.path.v.alphabet.foldText(pattern))
	if !ok {
		return search
	}
	return search&^Directory | n.attributes()&Directory
}

// Rename renames or moves all that fits from's last name and the search
// attributes. Both last names may be patterns. It replaces nothing.
func (u User) Rename(from Path, search Attributes, to Path) error {
	if from.v != to.v {
		return ncp.ErrRenameAcrossDisks
	}
	source, pattern, err := u.enterParent(from)
	if err != nil {
		return err
	}
	if _, _, err := u.enterParent(to); err != nil {
		return err
	}
	targetPath, newPattern := to.split()
	claim := func(p Path) claim {
		_, name := p.split()
		return u.claimTrees(p, targetPath.child(to.v.alphabet.renamed(newPattern, name)))
	}
	return u.changeEach(from, source.searchFor(pattern, search), claim, func(n node) error {
		target, err := u.enter(targetPath) // again, now that nobody can move it
		if err != nil {
			return err
		}
		return u.rename(n, target, to.v.alphabet.renamed(newPattern, n.name))
	})
}

// rename needs a claim on both trees.
func (u User) rename(n node, target directory, name string) error {
	v, to := n.path.v, target.path.child(name)
	privileged := u.Supervisor && !u.Borrowed
	switch {
	case !u.mayRename(n, to), n.attributes()&RenameInhibit != 0, v.records.any(n.path, record.isQueue):
		return ncp.ErrNoRenameRights
	case !u.mayDisplace(n.path), u.Borrowed && target.path != n.in.path && n.stat.IsDir(): // it would inherit other rights
		return ncp.ErrNoRenameRights
	case !privileged && v.records.get(n.path).provided: // a mail directory could take another user's ID
		return ncp.ErrNoRenameRights
	case !privileged && target.path != n.in.path && n.holdsLink():
		return ncp.ErrNoRenameRights
	case !v.alphabet.legalName(name):
		return ncp.ErrBadFileName
	case to.tooLong():
		return ncp.ErrBadPath
	case strings.HasPrefix(to.names, n.path.names+"/"): // into itself
		return ncp.ErrNoRenameRights
	case u.inUse(n):
		return ncp.ErrAllFilesInUse
	}
	if n.stat.IsDir() {
		defer v.held.letGo() // so that no call goes on by the old path on the host
	}
	if to == n.path && u.spelling != "" {
		return v.refusal(n.respell(u.spelling), ncp.ErrNoRenameRights)
	}
	as := entry{name: name, host: n.hostAfterMove(target, name, u.spelling)}
	if !n.fitsAt(target.folder.hostPath(as.host)) {
		return ncp.ErrBadPath
	}
	// The host's rename replaces silently, so the listing's word is not enough.
	_, err := target.folder.describe(as.host)
	if _, taken := target.find(name); taken || err == nil {
		return ncp.ErrAllNamesExist
	}
	if u.lockedOut(to) {
		return ncp.ErrAllFilesInUse
	}
	if err := u.checkMove(n, target.path); err != nil {
		return err
	}
	if !n.stat.IsDir() {
		v.set.snapshot.Load().keepFile(u, n)
	}
	if n.stat.IsDir() || target.path != n.in.path {
		defer v.quotas.forgetCounts()
	}
	if err = n.move(target, as); errors.Is(err, fs.ErrExist) {
		return ncp.ErrAllNamesExist
	}
	return v.refusal(err, ncp.ErrNoRenameRights)
}

// mayRename asks of a move what copying and erasing would take as well, since
// the user may have more rights in the other directory.
func (u User) mayRename(n node, to Path) bool {
	needed := MayModify
	if to.Parent() == n.in.path {
		return u.rights(n.path).has(needed) && (u.Supervisor || !inQueueDirectory(to))
	}
	needed |= MayRead | MayErase
	if n.stat.IsDir() {
		needed |= MayScan
		if to.v.records.any(n.path, record.restricts) || n.path.hasRestrictedErased() {
			needed |= Supervisory // some of what it holds may be closed to the user
		}
	}
	return u.rights(n.path).has(needed) && u.rightsToMake(to).has(MayCreate)
}

// holdsLink reports whether n is, or may hold, a symlink, which a move would aim elsewhere.
func (n node) holdsLink() bool {
	return n.own.IsLink() || fs.WalkDir(n.path.v.root.FS(), n.hostPath(), func(_ string, e fs.DirEntry, err error) error {
		if err == nil && e.Type()&fs.ModeSymlink != 0 {
			return fs.ErrInvalid
		}
		return err
	}) != nil
}
