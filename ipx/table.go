package ipx

import (
	"cmp"
	"slices"
	"time"
)

const (
	maxRoutes     = 4096
	maxServices   = 4096
	maxOffers     = 16 // for each route or service
	maxNeighbours = 4096

	// lifetime allows for three missed broadcasts.
	lifetime = 3*advertiseInterval + 10*time.Second
)

// A party is a neighbour on one cable.
type party struct {
	cable *cable
	node  Node
}

func (p party) place() Place { return Place{p.cable.port.name, p.cable.framing, p.node} }

// An offer is what one neighbour said about a route or a service.
type offer struct {
	cable       *cable
	hop         Hop
	hops, ticks uint16
	addr        Addr // a service's
	heard       time.Time
}

func (o offer) from() party { return party{o.cable, o.hop.Node} }

func compareOffers(a, b offer) int {
	return cmp.Or(cmp.Compare(a.ticks, b.ticks), cmp.Compare(a.hops, b.hops))
}

// offers are oldest first, and never none.
type offers []offer

// best takes the oldest of equals, so that a route does not flap. Of one
// neighbour's framings it takes the first, so that stations whom we route reach
// that neighbour the same way after our restart, and keep their connections.
func (all offers) best() offer {
	best := slices.MinFunc(all, compareOffers)
	for _, o := range all {
		if o.cable.port == best.cable.port && o.hop.Node == best.hop.Node && o.cable.framing < best.cable.framing && compareOffers(o, best) == 0 {
			best = o
		}
	}
	return best
}

// beyond returns the best offer if c's stations need this router for it. That
// is split horizon, extended to a neighbour who is as near in c's framing as in
// the one that we use.
func (all offers) beyond(c *cable) (offer, bool) {
	best := all.best()
	for i := range all {
		if all[i].cable == c && all[i].hops <= best.hops {
			return best, false
		}
	}
	return best, best.hops+1 < Unreachable
}

// without removes offers. If the best goes, so do the longer ones, which may
// be its echoes; the real ones come again within a minute.
func (all offers) without(gone func(offer) bool) offers {
	best := all.best()
	lostBest := gone(best)
	return slices.DeleteFunc(all, func(o offer) bool { return gone(o) || lostBest && o.hops > best.hops })
}

type serviceKey struct {
	kind uint16
	name string
}

// A table holds the routes or the services that neighbours offer.
type table[K comparable] struct {
	entries map[K]offers
	limit   int
}

func newTable[K comparable](limit int) table[K] { return table[K]{map[K]offers{}, limit} }

// hear takes an offer, or its withdrawal. It reports whether that was news, and
// whether it was refused for lack of room.
func (t table[K]) hear(key K, o offer) (news, full bool) {
	all := t.entries[key]
	same := func(other offer) bool { return other.from() == o.from() }
	at := slices.IndexFunc(all, same)
	switch {
	case o.hops >= Unreachable:
		return at >= 0 && t.remove(key, same), false
	case at >= 0:
		news = compareOffers(all[at], o) != 0 || all[at].addr != o.addr
		all[at] = o
		return news, false
	case all == nil && len(t.entries) == t.limit:
		return false, true
	case len(all) == maxOffers:
		worst := slices.MaxFunc(all, compareOffers)
		if compareOffers(o, worst) >= 0 {
			return false, false
		}
		all = slices.DeleteFunc(all, func(other offer) bool { return other.from() == worst.from() })
	}
	t.entries[key] = append(all, o)
	return true, false
}

func (t table[K]) remove(key K, gone func(offer) bool) (news bool) {
	before := t.entries[key]
	after := before.without(gone)
	if t.entries[key] = after; len(after) == 0 {
		delete(t.entries, key)
	}
	return len(after) < len(before)
}

func (t table[K]) expire(now time.Time) (news bool) {
	for key := range t.entries {
		news = t.remove(key, func(o offer) bool { return now.Sub(o.heard) > lifetime }) || news
	}
	return news
}

// A budget allows so many of something in each period.
type budget struct {
	limit  int
	period time.Duration
	began  time.Time
	spent  int
}

func (b *budget) spend() bool {
	if now := time.Now(); now.Sub(b.began) >= b.period {
		b.began, b.spent = now, 0
	}
	if b.spent == b.limit {
		return false
	}
	b.spent++
	return true
}
