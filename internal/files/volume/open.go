package volume

import (
	"os"

	"ncpd/internal/files/hostfs"
	"ncpd/internal/files/lock"
	"ncpd/ncp"
)

// A Mode is the access byte of an open.
type Mode = lock.Access

// What a file is opened for.
const (
	Read  = lock.Read
	Write = lock.Write
)

// Open opens a file that exists and fits the search attributes.
func (u User) Open(p Path, search Attributes, mode Mode) (*File, Info, error) {
	defer u.claim(p).release()
	dir, name, err := u.enterParent(p)
	if err != nil {
		return nil, Info{}, err
	}
	if mode&Write == 0 {
		mode |= Read
	}
	if u.ID == 0 {
		mode &^= lock.DenyRead // or a stranger could keep everyone from LOGIN.EXE
	}
	n, ok := dir.lookUp(name)
	if !ok || !u.sees(p) || !n.fits(search&^Directory) {
		return nil, Info{}, ncp.ErrFailure
	}
	switch rights := u.rightsToOpen(n); {
	case mode&Read != 0 && !rights.has(MayRead):
		return nil, Info{}, ncp.ErrNoOpenRights
	case mode&Write != 0 && (!rights.has(MayWrite) || n.readOnly()):
		return nil, Info{}, ncp.ErrNoWriteRights
	}
	denied := ncp.ErrNoOpenRights
	if mode&Write != 0 {
		denied = ncp.ErrNoWriteRights
	}
	host, err := n.openOnHost(mode)
	if err != nil {
		return nil, Info{}, p.v.refusal(err, denied)
	}
	f, err := u.open(&n, host, mode, false, 0)
	if err != nil {
		return nil, Info{}, p.v.refusal(err, denied)
	}
	return f, n.info(), nil
}

// rightsToOpen lets the maker of a file fill it with the Create right alone:
// NETX closes a new file and opens it again before it writes.
func (u User) rightsToOpen(n node) Rights {
	rights := u.rights(n.path)
	if rights.has(MayCreate) && n.stat.Size == 0 && n.path.v.records.get(n.path).owner == u.ID {
		rights |= MayRead | MayWrite
	}
	return rights
}

// Create makes an empty file and opens it for reading and writing, whatever its
// attributes. One that exists is emptied if replace is set, and otherwise an error.
func (u User) Create(p Path, attributes Attributes, replace bool) (*File, Info, error) {
	return u.CreateShared(p, attributes, replace, lock.Compatibility)
}

// CreateShared is Create with a mode that says what others may do meanwhile.
func (u User) CreateShared(p Path, attributes Attributes, replace bool, mode Mode) (*File, Info, error) {
	defer u.claim(p).release()
	dir, name, err := u.enterParent(p)
	if err != nil {
		return nil, Info{}, err
	}
	n, exists := dir.lookUp(name)
	if err := u.checkCreate(p, n, exists, attributes, replace); err != nil {
		return nil, Info{}, err
	}
	var host *os.File
	if exists {
		host, err = n.openOnHost(Write)
	} else {
		n, host, err = dir.addFile(name, u)
	}
	var f *File
	if err == nil {
		f, err = u.open(&n, host, Read|Write|mode, true, attributes)
	}
	if err != nil {
		return nil, Info{}, p.v.refusal(err, ncp.ErrNoCreateRights)
	}
	f.nameUnsynced = !exists
	// The old contents go last, when nothing else can fail.
	old := n.info().Details
	next := old
	next.Attributes = n.possible((old.Attributes &^ ExecuteOnly).WithDOS(uint8(attributes|Archive)) | attributes&^0xFF)
	if exists {
		u.keepCopy(n, f.host)
	}
	if err = n.set(old, next); err == nil && exists {
		if err = f.Truncate(0); err == nil {
			n.stat, err = hostfs.DescribeOpen(f.host)
			_ = n.edit(func(f *facts) { f.owner = u.ID }) // for the quota; as for a new file, a full table does no harm
		}
	}
	if err != nil {
		if !f.staysOpen() {
			_ = f.release() // the first error says more
		}
		return nil, Info{}, p.v.refusal(err, ncp.ErrNoCreateRights)
	}
	return f, n.info(), nil
}

// checkCreate refuses a new file at p, where n is if it exists.
func (u User) checkCreate(p Path, n node, exists bool, attributes Attributes, replace bool) error {
	rights := u.rightsToMake(p)
	if exists {
		rights = u.rights(p)
	}
	switch _, name := p.split(); {
	case !rights.has(MayCreate):
		return ncp.ErrNoCreateRights
	case !p.v.alphabet.legalName(name):
		return ncp.ErrBadFileName
	case u.lockedOut(p):
		return ncp.ErrFileInUse
	case !exists:
		return nil
	case n.stat.IsDir():
		return ncp.ErrFailure
	case !replace:
		return ncp.ErrNoReplaceRights // which the shells report as "file exists"
	case !n.fits(attributes &^ Directory): // as in DOS, only a hidden or system file replaces one
		return ncp.ErrNoCreateRights
	case !rights.has(MayErase), n.attributes()&(DeleteInhibit|ReadOnly) == DeleteInhibit:
		return ncp.ErrNoReplaceRights
	case n.readOnly():
		return ncp.ErrAllReadOnly
	}
	return nil
}

// addFile makes an empty file, and returns it open.
func (d directory) addFile(name string, by User) (n node, host *os.File, err error) {
	n, err = d.add(name, by, func(in *openFolder, name string) (err error) {
		host, err = in.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL|hostfs.NeverBlock, fileMode)
		return err
	})
	if err != nil && host != nil {
		host.Close()
	}
	return n, host, err
}

func (n *node) openOnHost(mode Mode) (host *os.File, err error) {
	flag := os.O_RDONLY
	if mode&Write != 0 {
		flag = os.O_RDWR
	}
	err = n.in.folder.reach(n.host, n.own.IsLink(), func(in *openFolder, name string) (err error) {
		host, err = in.OpenFile(name, flag|hostfs.NeverBlock, 0)
		return err
	})
	return host, err
}

// open is the one place where a station gets a file. It needs a claim, brings n
// up to date, and closes the host's file if it fails.
func (u User) open(n *node, host *os.File, mode Mode, empties bool, coming Attributes) (_ *File, err error) {
	v := n.path.v
	n.stat, err = hostfs.DescribeOpen(host)
	switch {
	case err != nil:
	case !n.stat.Mode.IsRegular():
		err = ncp.ErrFailure
	case n.stat.Size > MaxFileSize:
		// A copy of the first 4 GiB would pass for the whole file.
		v.log.Warn("a file of 4 GiB or more cannot be served: split it on the host", "file", n.hostPath())
		err = ncp.ErrNoOpenRights
	}
	if err != nil {
		host.Close()
		return nil, err
	}
	u.Reached = Path{} // the file outlasts the call
	f := &File{host: host, path: n.path, folder: n.in.folder, name: n.host, user: u, mode: mode}
	f.mayDate = mode&Write != 0 || u.rights(n.path).has(MayModify)
	f.lies, f.realHost = n.whereItLies()
	f.tracked = (coming|n.attributes()|v.records.get(f.lies).attributes)&Transactional != 0
	f.shared, f.named = v.open.add(n.path, f.lies, n.stat)
	f.share, err = u.Locks.Open(lock.Opening{
		File: f.shared.lockID, Path: n.path.String(), Access: mode,
		Empties: empties, Stranger: u.ID == 0, Shareable: n.attributes()&Shareable != 0, Tracked: f.tracked,
	})
	if err != nil {
		v.open.remove(f)
		host.Close()
		return nil, err
	}
	return f, nil
}
