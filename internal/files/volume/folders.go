package volume

import (
	"errors"
	"os"

	"ncpd/ncp"
)

// The directories that the server makes for itself and for queues. None of this checks rights.

// ensureDirectory finds a directory, or makes it and its parents durably. One
// that the host has removed comes back with its trustees.
func (v *volume) ensureDirectory(p Path) (hostPath string, err error) {
	n, err := Operator.find(p)
	if err == nil && n.stat.IsDir() {
		return n.hostPath(), nil
	}
	if errors.Is(err, ncp.ErrNoSuchVolume) {
		return "", err
	}
	parent, name := p.split()
	if !v.alphabet.legalName(name) {
		return "", ncp.ErrBadDirName
	}
	if _, err := v.ensureDirectory(parent); err != nil {
		return "", err
	}
	defer Operator.claim(p).release()
	dir, err := parent.walk()
	if err != nil {
		return "", err
	}
	if n, ok := dir.lookUp(name); ok && n.stat.IsDir() {
		return n.hostPath(), nil
	}
	v.records.inherit(p)
	e, err := dir.addEntry(name, v.alphabet.page.Decode(name), makeFolder)
	if err == nil {
		dir.node(e) // which anchors it
		err = dir.folder.sync()
	}
	return dir.folder.hostPath(e.host), v.refusal(err, ncp.ErrNoCreateRights)
}

// writable reads a full path on a volume that is not read-only.
func (s *Set) writable(path string) (Path, error) {
	p, err := s.ParseText(path)
	if err == nil && p.v.readOnly {
		err = ncp.ErrNoCreateRights
	}
	return p, err
}

// CheckFolder returns the canonical form, such as SYS:SYSTEM, of the full path
// of a directory that exists and can take a queue's.
func (s *Set) CheckFolder(path string) (canonical string, err error) {
	p, err := s.writable(path)
	if err != nil {
		return "", err
	}
	if _, err := p.walk(); err != nil {
		return "", err
	}
	return p.String(), nil
}

// OpenFolder opens a queue's directory at a full path, for the caller to use
// directly and close. What is missing of the path is made, and is on disk when
// it returns. From then on no station can rename or remove any of that path.
func (s *Set) OpenFolder(path string) (*os.Root, error) {
	p, err := s.writable(path)
	if err != nil {
		return nil, err
	}
	if err := p.v.present(); err != nil {
		return nil, err
	}
	if host, known := s.queueHosts.Load(p); known {
		if folder, err := p.v.root.OpenRoot(host.(string)); err == nil {
			return folder, nil
		}
	}
	host, err := p.v.ensureDirectory(p)
	if err == nil && !p.v.records.get(p).queue {
		claim := Operator.claim(p)
		err = p.v.records.edit(p, func(f *facts) { f.queue = true })
		claim.release()
	}
	if err != nil {
		return nil, err
	}
	s.queueHosts.Store(p, host)
	folder, err := p.v.root.OpenRoot(host)
	return folder, p.v.refusal(err, ncp.ErrBadPath)
}

// QueueFolders returns the full paths that OpenFolder has opened and RemoveFolder has
// not removed, in this run or an earlier one, as the present code page spells them.
func (s *Set) QueueFolders() (paths []string) {
	for _, v := range s.volumes {
		v.records.mu.RLock()
		v.records.tree.top.each(func(b *branch) {
			if !b.queue {
				return
			}
			if names := b.names(); !isDisplaced(names) {
				paths = append(paths, Path{v, names}.String())
			}
		})
		v.records.mu.RUnlock()
	}
	return paths
}

// OnQueueLook has f called before a station looks in a queue's directory, with
// the path that OpenFolder got. f reports whether it has made files there.
func (s *Set) OnQueueLook(f func(folder string) (madeFiles bool)) {
	for _, v := range s.volumes {
		v.onQueueLook = f
	}
}

// RemoveFolder removes the directory at a full path, with its contents. One
// that is gone already is no error.
func (s *Set) RemoveFolder(path string) error {
	p, err := s.writable(path)
	if err != nil {
		return err
	}
	s.queueHosts.Delete(p)
	if p.IsTop() {
		return ncp.ErrNoDeleteRights
	}
	defer Operator.claim(p).release() // not what lies below: a station that looks there may be waiting for the caller
	n, err := Operator.find(p)
	if err == nil && n.stat.IsDir() {
		err = n.remove((*openFolder).RemoveAll)
	} else if Code(err, 0) == ncp.ErrBadPath {
		err = p.v.records.forget(p)
	}
	return p.v.refusal(err, ncp.ErrNoDeleteRights)
}
