package ipx

import (
	"fmt"
	"time"
)

const (
	maxConflicts = 256
	// A conflict is logged once in complaintInterval, and no more than
	// maxComplaints of them.
	complaintInterval = 10 * time.Minute
	maxComplaints     = 32

	internalCure = "change the internal network number of one of them"
)

type conflictKind int

const (
	numberConflict conflictKind = iota
	internalConflict
	nameConflict
)

type conflictKey struct {
	kind  conflictKind
	party party
}

type conflict struct {
	Conflict
	logged time.Time
}

// conflict records a problem with a neighbour, and reports whether there was
// room to. The caller holds r.mu.
func (r *Router) conflict(kind conflictKind, with party, now time.Time, format string, args ...any) bool {
	key := conflictKey{kind, with}
	c, known := r.conflicts[key]
	if !known && len(r.conflicts) == maxConflicts {
		r.drop(dropTableFull)
		return false
	}
	c.Conflict = Conflict{with.place(), fmt.Sprintf("%v %s", with.place(), fmt.Sprintf(format, args...)), now}
	if now.Sub(c.logged) >= complaintInterval && r.complaints.spend() {
		c.logged = now
		r.log.Warn("conflict: " + c.Problem)
	}
	r.conflicts[key] = c
	return true
}

// hearOurName takes an advert for a file server of our name. The caller holds r.mu.
func (r *Router) hearOurName(from party, s Service, now time.Time) {
	p := from.cable.port
	// With our network and a router's extra hop, it is our own advert, perhaps
	// from before a crash. With 1 hop it is a copy of this server.
	relayed := s.Addr.Network == r.internal && (s.Hops > internalHops || from.node == p.link.Node())
	switch {
	case s.Hops >= Unreachable || relayed:
		delete(r.conflicts, conflictKey{nameConflict, from})
		r.reviewWithholding(p)
	case p.withheld || now.Before(p.listenUntil):
		if r.conflict(nameConflict, from, now, "advertises a server named %q at %v, which was there first, so this server is not advertised on that link: "+
			"rename one of them, or stop the other and this one takes over", r.service.Name, s.Addr) {
			p.withheld = true
		}
	default:
		r.conflict(nameConflict, from, now, "advertises another server named %q at %v, so stations may reach either: rename or stop one of them", r.service.Name, s.Addr)
	}
}

// reviewWithholding lets the server be advertised on p once no other has its
// name. The caller holds r.mu.
func (r *Router) reviewWithholding(p *port) {
	if !p.withheld {
		return
	}
	for key := range r.conflicts {
		if key.kind == nameConflict && key.party.cable.port == p {
			return
		}
	}
	p.withheld = false
	r.log.Info("the other server of this name has gone, so this one is advertised", "link", p.name)
	r.spreadNews()
}

// sameName folds ASCII letters only: the other bytes are a code page's.
func sameName(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) {
		if lower := a[i] | 0x20; a[i] != b[i] && (lower != b[i]|0x20 || lower < 'a' || lower > 'z') {
			return false
		}
	}
	return true
}
