package volume

import (
	"strings"

	"ncpd/internal/lock"
	"ncpd/ncp"
)

// A User is on whose behalf something is done. The zero User has not logged in.
type User struct {
	ID         ncp.ObjectID
	Supervisor bool          // or equivalent
	Locks      *lock.Station // of the connection; nil for the host, which opens no files
}

// Rights are what a user may do with a file or in a directory.
type Rights uint8

// The rights, as the bits of NetWare's mask.
const (
	MayRead Rights = 1 << iota
	MayWrite
	mayOpen // NetWare 3 ignores it, but PCONSOLE looks for it
	MayCreate
	MayErase
	MayGrant
	MayScan
	MayModify

	AllRights  Rights = 0xFF
	readRights        = MayRead | mayOpen | MayScan
)

func (r Rights) has(wanted Rights) bool { return r&wanted == wanted }

// rights is the one place that decides what a user may do.
func (u User) rights(p Path) Rights {
	onSYS := p.v.number == 0
	switch {
	case u.Supervisor:
		return AllRights
	case inQueueDirectory(p):
		return 0
	case onSYS && within(p.names, "LOGIN"), onSYS && u.ID != 0 && within(p.names, "PUBLIC"):
		return readRights
	}
	return 0
}

// sees reports whether p exists as far as the user can tell: one has rights
// to it, or it is on the way to something that one has rights to.
func (u User) sees(p Path) bool { return p.IsTop() || u.rights(p) != 0 }

func inQueueDirectory(p Path) bool {
	for name := range strings.SplitSeq(p.names, "/") {
		if id, ok := strings.CutSuffix(name, ".QDR"); ok && len(id) == maxBase && strings.Trim(id, "0123456789ABCDEF") == "" {
			return true
		}
	}
	return false
}

// MayLock reports whether the user may put a file lock on p, which need not exist.
func (u User) MayLock(p Path) bool { return u.rights(p)&(MayRead|MayWrite) != 0 }
