package volume

import (
	"os"

	"ncpd/ncp"
)

// Rights returns the user's rights in a directory, which must exist.
func (u User) Rights(dir Path) (Rights, error) {
	if _, err := u.enter(dir); err != nil {
		return 0, err
	}
	return u.rights(dir), nil
}

// DescribeVolume describes the top directory of p's volume, which no search finds.
func (p Path) DescribeVolume() (Info, error) {
	stat, err := p.v.root.Stat(".")
	if err != nil {
		return Info{}, p.v.refusal(err, ncp.ErrBadPath)
	}
	return node{path: p.v.top(), stat: stat}.info(), nil
}

// MakeDirectory makes a directory in one that exists.
func (u User) MakeDirectory(p Path) error {
	p.v.change.Lock()
	defer p.v.change.Unlock()
	dir, name, err := u.enterParent(p)
	switch {
	case err != nil:
		return err
	case !u.rights(p).has(MayCreate):
		return ncp.ErrNoCreateRights
	case !legalName(name):
		return ncp.ErrBadDirName
	}
	return p.v.refusal(dir.makeDirectory(name), ncp.ErrNoCreateRights)
}

func (d directory) makeDirectory(name string) error {
	if _, err := d.add(name, func(host string) error { return d.v.root.Mkdir(host, folderMode) }); err != nil {
		return err
	}
	return d.v.records.set(d.path.child(name), record{})
}

// RemoveDirectory removes an empty directory.
func (u User) RemoveDirectory(p Path) error {
	return u.removeDirectory(p, p.v.root.Remove)
}

func (u User) removeDirectory(p Path, destroy func(hostPath string) error) error {
	p.v.change.Lock()
	defer p.v.change.Unlock()
	dir, name, err := u.enterParent(p)
	if err != nil {
		return err
	}
	if name == "" {
		return ncp.ErrNoDeleteRights
	}
	n, ok := dir.lookUp(name)
	switch {
	case !ok || !n.stat.IsDir() || !u.sees(p):
		return ncp.ErrBadPath
	case !u.rights(p).has(MayErase):
		return ncp.ErrNoDeleteRights
	}
	if err = dir.remove(n.entry, destroy); err == nil {
		err = p.v.records.move(p, Path{}, true)
	}
	return p.v.refusal(err, ncp.ErrNoDeleteRights)
}

// RenameDirectory gives a directory a new name, as a station sends it, in the same parent.
func (u User) RenameDirectory(p Path, newName []byte) error {
	p.v.change.Lock()
	defer p.v.change.Unlock()
	dir, name, err := u.enterParent(p)
	if err != nil {
		return err
	}
	n, ok := dir.lookUp(name)
	if !ok || !n.stat.IsDir() || !u.sees(p) {
		return ncp.ErrBadPath
	}
	to, err := dir.path.Pattern(newName)
	if _, name = to.split(); err != nil || !legalName(name) {
		return ncp.ErrBadDirName
	}
	return u.rename(n, dir, name)
}

// ensureDirectory finds a directory, or makes it and its parents durably.
func (v *volume) ensureDirectory(p Path) (hostPath string, err error) {
	parent, name := p.split()
	if name == "" {
		return ".", nil
	}
	find := func() (dir directory, found bool) {
		if dir, err = parent.walk(); err != nil {
			return dir, false
		}
		n, ok := dir.lookUp(name)
		if found = ok && n.stat.IsDir(); found {
			hostPath = n.hostPath()
		}
		return dir, found
	}
	if _, found := find(); found {
		return hostPath, nil
	}
	if !legalName(name) {
		return "", ncp.ErrBadDirName
	}
	if _, err := v.ensureDirectory(parent); err != nil {
		return "", err
	}
	v.change.Lock()
	defer v.change.Unlock()
	dir, found := find()
	if found || err != nil {
		return hostPath, err
	}
	if err = dir.makeDirectory(name); err == nil {
		err = syncFolder(v.root, dir.host)
	}
	return dir.hostPath(entry{host: v.alphabet.page.Decode(name)}), v.refusal(err, ncp.ErrNoCreateRights)
}

// CheckFolder returns the canonical form, such as SYS:SYSTEM, of the full path
// of a directory that exists. It checks no rights.
func (s *Set) CheckFolder(path string) (canonical string, err error) {
	p, err := s.Parse(Path{}, []byte(path))
	if err != nil {
		return "", err
	}
	if _, err := p.walk(); err != nil {
		return "", err
	}
	return p.String(), nil
}

// OpenFolder opens the directory at a full path, for the caller to use
// directly and close. What is missing of the path is made, and is on disk when
// it returns. It checks no rights.
func (s *Set) OpenFolder(path string) (*os.Root, error) {
	p, err := s.Parse(Path{}, []byte(path))
	if err != nil {
		return nil, err
	}
	host, err := p.v.ensureDirectory(p)
	if err != nil {
		return nil, err
	}
	folder, err := p.v.root.OpenRoot(host)
	return folder, p.v.refusal(err, ncp.ErrBadPath)
}

// RemoveFolder removes the directory at a full path, with its contents. One
// that is gone already is no error. It checks no rights.
func (s *Set) RemoveFolder(path string) error {
	p, err := s.Parse(Path{}, []byte(path))
	if err != nil {
		return err
	}
	if err := (User{Supervisor: true}).removeDirectory(p, p.v.root.RemoveAll); Code(err, 0) != ncp.ErrBadPath {
		return err
	}
	return nil
}
