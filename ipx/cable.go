package ipx

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"sync/atomic"
	"time"
)

const (
	// defaultRoute is reserved by NetWare 4, so no cable takes it.
	defaultRoute Network = 0xFFFFFFFE

	// crossingTime is how long two routers' adverts can be under way at once.
	crossingTime = 5 * time.Second
	// maxRenumberings, in a minute, keeps a confused router from wearing the store.
	maxRenumberings = 4
)

// A cable is one framing of one link, and so one network.
type cable struct {
	port      *port
	framing   Framing
	wake      chan struct{} // there may be news to broadcast
	recovered chan struct{} // its link has come back

	number, previous atomic.Uint32 // written under Router.mu

	// Guarded by Router.mu.
	origin       Origin
	teacher      Node // the router whose number we follow
	taught       time.Time
	renumbered   time.Time
	renumberings budget
}

func (c *cable) network() Network { return Network(c.number.Load()) }

// goesBy reports whether a station may mean this cable by a number.
func (c *cable) goesBy(n Network) bool {
	return n == 0 || n == c.network() || n == Network(c.previous.Load())
}

// settled reports whether the number is the operator's or a live router's.
func (c *cable) settled(now time.Time) bool {
	return c.origin == Configured || c.origin == Learned && now.Sub(c.taught) <= lifetime
}

func (c *cable) String() string { return fmt.Sprintf("%v on %s", c.framing, c.port.name) }

// hearNumber takes a router's word for a cable's number, unless we have a
// better one. The caller holds r.mu.
func (r *Router) hearNumber(from party, number Network, now time.Time) {
	c, other := from.cable, r.own[number]
	disagree := func(cure string, args ...any) {
		r.conflict(numberConflict, from, now, "calls the network %v, which this server calls %v: %s", number, c.network(), fmt.Sprintf(cure, args...))
	}
	switch {
	case number == 0 || number >= defaultRoute:
	case other == c:
		delete(r.conflicts, conflictKey{numberConflict, from})
		if from.node == c.teacher || !c.settled(now) {
			c.teacher, c.taught = from.node, now
		}
	case number == r.internal:
		r.conflict(internalConflict, from, now, "calls the cable %v, which is this server's internal network: %s", number, internalCure)
	case c.origin == Configured:
		disagree("configure the same number on both")
	case other != nil && other.settled(now):
		disagree("%v has that number already, so connect only one link to the cable, or give each network its own number", other)
	case c.settled(now) && from.node != c.teacher:
		disagree("ours is from the router %v, so configure the same number on those two", c.teacher)
	case c.goesBy(number) && number > c.network() && now.Sub(c.renumbered) < crossingTime:
		// Each took the other's number at the same moment. Both settle on the lower.
	case !c.renumberings.spend():
		disagree("the number keeps changing, so configure the right one")
	default:
		if other != nil {
			r.renumber(other, r.unusedNumber(), Made, now)
		}
		r.log.Info("network number learned", "link", c.port.name, "frame", c.framing, "number", number, "was", c.network(), "from", from.node)
		r.renumber(c, number, Learned, now)
		c.teacher, c.taught = from.node, now
	}
}

func (r *Router) renumber(c *cable, number Network, origin Origin, now time.Time) {
	delete(r.own, c.network())
	r.own[number] = c
	c.previous.Store(c.number.Swap(uint32(number)))
	c.origin, c.renumbered = origin, now
	maps.DeleteFunc(r.conflicts, func(key conflictKey, _ conflict) bool { return key.kind == numberConflict && key.party.cable == c })
	r.spreadNews()
	signal(r.changed)
}

func (r *Router) unusedNumber() Network {
	for {
		if n := Network(1 + rand.Uint32N(uint32(defaultRoute)-1)); !r.reaches(n) {
			return n
		}
	}
}

// reaches reports whether there is a way to a network. The caller holds r.mu.
func (r *Router) reaches(n Network) bool {
	return n == r.internal || r.own[n] != nil || r.routes.entries[n] != nil
}
