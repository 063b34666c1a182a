package ipx

import (
	"context"
	"maps"
	"time"
)

const sweepInterval = 10 * time.Second

// hearNeighbour notes the sender of an advert, and reports whether to believe
// it. The caller holds r.mu.
func (r *Router) hearNeighbour(in *arrival, isRouter bool, now time.Time) bool {
	from := in.party()
	if in.packet.hops() > 0 { // it tells of another cable
		r.drop(dropNotForUs)
		return false
	}
	if twin := r.own[in.source.Network]; twin != nil && twin.port != in.cable.port && twin.port.link.Node() == from.node {
		r.conflict(numberConflict, from, now, "is this server's own link %s, so two links are on one cable: leave one of them out", twin.port.name)
		return false
	}
	if n, known := r.neighbours[from]; known || len(r.neighbours) < maxNeighbours {
		r.neighbours[from] = NeighbourStatus{from.place(), in.source.Network, n.Router || isRouter, now}
	}
	return true
}

func (r *Router) learnRoutes(in *arrival, rip RIP) {
	now, from := time.Now(), in.party()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.hearNeighbour(in, true, now) {
		return
	}
	leaving := true
	for route := range rip.Routes() {
		leaving = leaving && route.Hops >= Unreachable
		switch {
		case route.Network == 0 || route.Network == AllNetworks:
		case route.Network != r.internal:
			r.tally(r.routes.hear(route.Network, offer{cable: in.cable, hop: in.hop, hops: route.Hops, ticks: route.Ticks, heard: now}))
		case route.Hops <= internalHops: // with more, it may be our own route coming back
			r.conflict(internalConflict, from, now, "has a network %v, which is this server's internal network: %s", r.internal, internalCure)
		case route.Hops >= Unreachable:
			delete(r.conflicts, conflictKey{internalConflict, from})
		}
	}
	if !leaving && in.onCable() {
		r.hearNumber(from, in.source.Network, now)
	}
}

func (r *Router) learnServices(in *arrival, sap SAP) {
	now, from := time.Now(), in.party()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.hearNeighbour(in, false, now) {
		return
	}
	for s := range sap.Services() {
		s.Name = s.Name[:min(len(s.Name), maxServiceName)]
		if s.Addr.Network == 0 { // a print server that has not learned the number
			s.Addr.Network = in.cable.network()
		}
		switch {
		case s.Name == "" || s.Type == ServiceAll:
			r.drop(dropMalformed)
		case s.Type == ServiceFileServer && sameName(s.Name, r.service.Name):
			r.hearOurName(from, s, now)
		case s.Addr.Network != r.internal:
			if r.tally(r.services.hear(serviceKey{s.Type, s.Name}, offer{cable: in.cable, hop: in.hop, hops: s.Hops, addr: s.Addr, heard: now})) {
				signal(r.changed)
			}
		case s.Hops < Unreachable:
			r.conflict(internalConflict, from, now, "advertises %q on %v, which is this server's internal network: %s", s.Name, r.internal, internalCure)
		}
	}
}

// tally acts on what a table made of an offer, and returns news.
func (r *Router) tally(news, full bool) bool {
	if full {
		r.drop(dropTableFull)
	}
	if news {
		r.spreadNews()
	}
	return news
}

func (r *Router) spreadNews() {
	for _, c := range r.cables {
		signal(c.wake)
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// keepHouse ages the tables and reports changes, until ctx ends.
func (r *Router) keepHouse(ctx context.Context) {
	sweep := time.NewTicker(sweepInterval)
	defer sweep.Stop()
	for {
		select {
		case <-sweep.C:
			r.expire(time.Now())
		case <-r.changed:
			r.report()
			pause(ctx, newsInterval)
		case <-ctx.Done():
			return
		}
	}
}

func (r *Router) report() {
	if r.onChange != nil {
		r.onChange(r.Status())
	}
}

func (r *Router) expire(now time.Time) {
	for _, p := range r.ports {
		p.expireStations(now)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tally(r.routes.expire(now), false)
	if r.tally(r.services.expire(now), false) {
		signal(r.changed)
	}
	maps.DeleteFunc(r.neighbours, func(_ party, n NeighbourStatus) bool { return now.Sub(n.LastHeard) > lifetime })
	maps.DeleteFunc(r.conflicts, func(_ conflictKey, c conflict) bool { return now.Sub(c.LastHeard) > lifetime })
	for _, p := range r.ports {
		r.reviewWithholding(p)
	}
}
