package volume

import (
	"cmp"
	"math"
	"time"

	"ncpd/ncp"
)

// Attributes are a file's or directory's attribute bits.
type Attributes uint32

// The attributes. In a search, Hidden and System admit entries that have them,
// and Directory asks for directories in place of files.
const (
	ReadOnly Attributes = 1 << iota
	Hidden
	System
	ExecuteOnly
	Directory
	Archive
	_
	Shareable

	// Extended is the second byte: the shell's search mode, indexed, transactional and audit.
	Extended      Attributes = 0xFF00
	Transactional Attributes = 1 << 12
	Purge         Attributes = 1 << 16 // it, or what is in it, is not kept for salvage
	RenameInhibit Attributes = 1 << 17
	DeleteInhibit Attributes = 1 << 18
	copyInhibit   Attributes = 1 << 19

	directoryAttributes = Hidden | System | Purge | RenameInhibit | DeleteInhibit
	fileAttributes      = directoryAttributes | ReadOnly | ExecuteOnly | Archive | Shareable | Extended | copyInhibit
)

// WithDOS replaces the first byte. DOS knows nothing of the two inhibits that
// FLAG sets with read-only, so they end with it. Nor does it know ExecuteOnly, which stays.
func (a Attributes) WithDOS(first uint8) Attributes {
	if a&^Attributes(first)&ReadOnly != 0 {
		a &^= RenameInhibit | DeleteInhibit
	}
	return a&^0xFF | a&ExecuteOnly | Attributes(first)
}

// MaxFileSize is the most that NetWare's 32-bit sizes can say.
const MaxFileSize = math.MaxUint32

const ownerWrites = 0o200

// Info describes a file or directory.
type Info struct {
	Name  string
	Size  uint32
	Limit uint32 // a directory's quota, in blocks, or 0
	Details

	path   Path
	anchor anchor
	slot   int
	number EntryNumber // its lasting one, if it has that
}

// Details are what a station can change about a file or directory. The stamps
// are in the volume's time zone.
type Details struct {
	Attributes                            Attributes
	Mask                                  Rights // of the rights that may be inherited
	Owner, Updater, Archiver              ncp.ObjectID
	Created, Modified, Accessed, Archived Stamp
}

// backupMark is never 0, which stands for "not backed up".
func backupMark(modified time.Time) int64 { return modified.UnixNano() | 1 }

func (n node) attributes() Attributes { return n.attributesWith(n.path.v.records.get(n.path).facts) }

func (n node) attributesWith(kept facts) Attributes {
	attributes := kept.attributes
	if n.stat.IsDir() {
		return attributes | Directory
	}
	if n.readOnly() {
		attributes |= ReadOnly
	}
	if kept.backedUp != backupMark(n.stat.Modified) {
		attributes |= Archive
	}
	return attributes
}

func (n node) readOnly() bool { return !n.stat.IsDir() && n.stat.Mode&ownerWrites == 0 }

func (n node) info() Info { return n.infoWith(n.path.v.records.get(n.path).facts) }

// infoWith takes what the host made to be SUPERVISOR's, and as old as its contents.
func (n node) infoWith(kept facts) Info {
	modified, owner := n.path.v.modified(n.stat.Modified, kept), cmp.Or(kept.owner, ncp.Supervisor)
	info := Info{Name: n.name, Limit: kept.limit, path: n.path, anchor: n.anchor, slot: n.slot, number: kept.number, Details: Details{
		Attributes: n.attributesWith(kept), Mask: AllRights &^ kept.blocked,
		Owner: owner, Updater: cmp.Or(kept.updater, owner), Archiver: kept.archiver,
		Created: cmp.Or(kept.created, modified), Modified: modified,
		Accessed: ncp.NewStamp(cmp.Or(kept.accessed, modified).Date(), 0), Archived: kept.archived,
	}}
	if !n.stat.IsDir() {
		info.Size = uint32(min(n.stat.Size, MaxFileSize))
	}
	return info
}

// Describe describes a file or directory that a search would find, or a top directory.
func (u User) Describe(p Path) (Info, error) {
	n, err := u.find(p)
	if err != nil || !u.lists(n) {
		return Info{}, cmp.Or[error](err, ncp.ErrBadPath)
	}
	return n.info(), nil
}

// DescribeToChange is Describe without File Scan, which a change by name does not take. It is not for showing to the user.
func (u User) DescribeToChange(p Path) (Info, error) {
	n, err := u.find(p)
	if err != nil {
		return Info{}, err
	}
	return n.info(), nil
}

// Alter changes the details of one file or directory. Only what edit changes
// takes rights: Access Control for the mask, Supervisory for the owner, and
// Modify for the rest. A zero leaves an owner or date alone, but for the archive's.
func (u User) Alter(p Path, edit func(*Details)) error {
	defer u.claim(p).release()
	n, err := u.find(p)
	if err != nil {
		return err
	}
	return u.alter(n, edit)
}

// AlterEach is Alter for all that fits p's last name and the search attributes.
func (u User) AlterEach(p Path, search Attributes, edit func(*Details)) error {
	dir, pattern, err := u.enterParent(p)
	if err != nil {
		return err
	}
	return u.changeEach(p, dir.searchFor(pattern, search), u.claim, func(n node) error { return u.alter(n, edit) })
}

func (u User) alter(n node, edit func(*Details)) error {
	old := n.info().Details
	next := old
	edit(&next)
	next.Attributes, next.Mask = n.possible(next.Attributes), next.Mask&AllRights|Supervisory
	next.Owner, next.Updater = cmp.Or(next.Owner, old.Owner), cmp.Or(next.Updater, old.Updater)
	next.Created, next.Modified = cmp.Or(next.Created, old.Created), cmp.Or(next.Modified, old.Modified)
	next.Accessed = cmp.Or(next.Accessed, old.Accessed)

	rest := next
	rest.Mask, rest.Owner = old.Mask, old.Owner
	switch rights := u.rights(n.path); {
	case next.Mask != old.Mask && !rights.has(MayGrant),
		next.Owner != old.Owner && !rights.has(Supervisory),
		next.Owner != old.Owner && !u.Supervisor && n.path.v.quotas.isLimited(old.Owner), // or a user could shed what counts
		rest != old && !rights.has(MayModify):
		return ncp.ErrNoModifyRights
	case next.Owner != old.Owner && !n.path.v.records.exists(nil, next.Owner):
		return ncp.ErrNoSuchObject
	case next.Attributes != old.Attributes && u.Locks != nil && u.Locks.OpenElsewhere(n.path.String()):
		return ncp.ErrAllFilesInUse
	}
	if next.Owner != old.Owner {
		defer n.path.v.quotas.forgetCounts()
	}
	return n.path.v.refusal(n.set(old, next), ncp.ErrNoModifyRights)
}

// OfDirectory leaves out the attributes that a directory cannot have.
func (a Attributes) OfDirectory() Attributes { return a&directoryAttributes | Directory }

// possible leaves out the attributes that n cannot have.
func (n node) possible(attributes Attributes) Attributes {
	if n.stat.IsDir() {
		return attributes.OfDirectory()
	}
	return attributes & fileAttributes
}

// set needs a claim, and brings n up to date.
func (n *node) set(old, next Details) error {
	if next == old {
		return nil
	}
	if err := n.setOnHost(old, next); err != nil {
		return err
	}
	return n.edit(func(f *facts) {
		f.modified = n.path.v.stampToKeep(next.Modified)
		shown := n.infoWith(*f).Details // where nothing is kept, these follow the new mtime
		f.attributes, f.blocked = next.Attributes&^(ReadOnly|Directory|Archive), AllRights&^next.Mask
		f.backedUp = 0
		if next.Attributes&(Archive|Directory) == 0 {
			f.backedUp = backupMark(n.stat.Modified)
		}
		if next.Owner != shown.Owner || next.Updater != shown.Updater {
			f.owner, f.updater = next.Owner, next.Updater
		}
		if next.Created != shown.Created {
			f.created = next.Created
		}
		if next.Accessed != shown.Accessed {
			f.accessed = next.Accessed
		}
		f.archiver, f.archived = next.Archiver, next.Archived
	})
}

func (n *node) setOnHost(old, next Details) error {
	v := n.path.v
	if next.Modified != old.Modified || (next.Attributes^old.Attributes)&ReadOnly != 0 {
		v.set.snapshot.Load().keepOf(*n, span{})
	}
	if next.Modified != old.Modified {
		if err := v.root.Chtimes(n.hostPath(), time.Time{}, next.Modified.In(v.location)); err != nil {
			return err
		}
	}
	if readOnly := next.Attributes&ReadOnly != 0; readOnly != n.readOnly() {
		info, err := v.root.Stat(n.hostPath())
		if err != nil {
			return err
		}
		mode := info.Mode() | ownerWrites
		if readOnly {
			mode &^= 0o222
		}
		if err := v.root.Chmod(n.hostPath(), mode); err != nil {
			return err
		}
	}
	stat, err := v.describe(n.hostPath())
	if err == nil {
		n.stat = stat
	}
	return err
}
