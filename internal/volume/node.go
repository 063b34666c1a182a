package volume

import (
	"io/fs"
	"iter"
	"math"
	"strings"
	"time"

	"ncpd/ncp"
)

// Attributes are a file's or directory's attribute bits.
type Attributes uint8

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
)

// MaxFileSize is the most that NetWare's 32-bit sizes can say.
const MaxFileSize = math.MaxUint32

const ownerWrites = 0o200

// Info describes a file or directory.
type Info struct {
	Name       string
	Attributes Attributes
	Size       uint32
	Modified   time.Time // in the volume's time zone
}

// A directory is one that exists, with an up-to-date listing.
type directory struct {
	*listing
	path Path
}

// A node is a regular file or a directory that exists.
type node struct {
	entry
	in   directory
	path Path
	stat fs.FileInfo
}

func (n node) hostPath() string { return n.in.hostPath(n.entry) }

// walk finds a directory, whatever the rights.
func (p Path) walk() (directory, error) {
	l := p.v.listings.get(p.v, ".")
	for name := range strings.FieldsFuncSeq(p.names, func(r rune) bool { return r == '/' }) {
		if err := l.refresh(); err != nil {
			return directory{}, err
		}
		e, ok := l.find(name)
		if !ok {
			return directory{}, ncp.ErrBadPath
		}
		l = p.v.listings.get(p.v, l.hostPath(e))
	}
	return directory{l, p}, l.refresh()
}

// enter finds a directory that the user can see.
func (u User) enter(p Path) (directory, error) {
	if !u.sees(p) {
		return directory{}, ncp.ErrBadPath
	}
	return p.walk()
}

// enterParent finds the directory that holds p, and returns p's last name.
func (u User) enterParent(p Path) (directory, string, error) {
	parent, name := p.split()
	dir, err := u.enter(parent)
	return dir, name, err
}

// node looks at an entry. Special files, and links that dangle or lead out of
// the volume, do not exist for stations.
func (d directory) node(e entry) (node, bool) {
	stat, err := d.v.root.Stat(d.hostPath(e))
	return node{e, d, d.path.child(e.name), stat}, err == nil && (stat.IsDir() || stat.Mode().IsRegular())
}

func (d directory) lookUp(name string) (node, bool) {
	if e, ok := d.find(name); ok {
		return d.node(e)
	}
	return node{}, false
}

// matching yields what the user can see of the nodes that fit a pattern and
// search attributes, from a slot on. The directory may change meanwhile.
func (d directory) matching(u User, pattern string, search Attributes, from int) iter.Seq[node] {
	return func(yield func(node) bool) {
		for e, ok := d.next(pattern, from); ok; e, ok = d.next(pattern, e.slot+1) {
			if n, ok := d.node(e); ok && u.sees(n.path) && n.fits(search) && !yield(n) {
				return
			}
		}
	}
}

func (n node) fits(search Attributes) bool {
	has := n.attributes()
	return has&(Hidden|System)&^search == 0 && has&Directory == search&Directory
}

func (n node) attributes() Attributes {
	kept := n.path.v.records.get(n.path)
	attributes := kept.attributes
	if n.stat.IsDir() {
		return attributes | Directory
	}
	if n.readOnly() {
		attributes |= ReadOnly
	}
	if kept.backedUp != stamp(n.stat.ModTime()) {
		attributes |= Archive
	}
	return attributes
}

func (n node) readOnly() bool { return !n.stat.IsDir() && n.stat.Mode()&ownerWrites == 0 }

func (n node) info() Info {
	info := Info{Name: n.name, Attributes: n.attributes(), Modified: n.stat.ModTime().In(n.path.v.location)}
	if !n.stat.IsDir() {
		info.Size = uint32(min(n.stat.Size(), MaxFileSize))
	}
	return info
}

// setAttributes needs the volume's change lock.
func (n *node) setAttributes(attributes Attributes) error {
	v := n.path.v
	if n.stat.IsDir() {
		return v.records.set(n.path, record{attributes: attributes & (Hidden | System)})
	}
	if readOnly := attributes&ReadOnly != 0; readOnly != n.readOnly() {
		mode := n.stat.Mode() | ownerWrites
		if readOnly {
			mode &^= 0o222
		}
		if err := v.root.Chmod(n.hostPath(), mode); err != nil {
			return err
		}
		stat, err := v.root.Stat(n.hostPath())
		if err != nil {
			return err
		}
		n.stat = stat
	}
	next := record{attributes: attributes &^ (ReadOnly | Directory | Archive)}
	if attributes&Archive == 0 {
		next.backedUp = stamp(n.stat.ModTime())
	}
	return v.records.set(n.path, next)
}
