package ipx

import (
	"hash/crc32"
	"time"
)

// routeFor returns the route to a network as c's stations should hear it. The
// caller holds r.mu.
func (r *Router) routeFor(c *cable, n Network) (Route, bool) {
	if own := r.own[n]; own != nil || n == r.internal {
		return Route{n, internalHops, internalTicks}, own != c
	}
	known := r.routes.entries[n]
	if known == nil {
		return Route{}, false
	}
	best, ok := known.beyond(c)
	return Route{n, best.hops + 1, max(best.ticks, best.ticks+1)}, ok
}

// eachRoute calls f for all that c should hear, the internal network first. The
// caller holds r.mu.
func (r *Router) eachRoute(c *cable, f func(Route)) {
	tell := func(n Network) {
		if route, ok := r.routeFor(c, n); ok {
			f(route)
		}
	}
	tell(r.internal)
	for _, own := range r.cables {
		tell(own.network())
	}
	for n := range r.routes.entries {
		if r.own[n] == nil {
			tell(n)
		}
	}
}

// eachService calls f for all of a type that c should hear, this server first.
// The caller holds r.mu.
func (r *Router) eachService(c *cable, kind uint16, f func(Service)) {
	if isOurs(kind) && !c.port.withheld {
		f(r.service)
	}
	for _, s := range r.others {
		if (kind == s.Type || kind == ServiceAll) && !c.port.withheld {
			f(s)
		}
	}
	for key, known := range r.services.entries {
		if kind != ServiceAll && kind != key.kind {
			continue
		}
		if best, ok := known.beyond(c); ok && r.reaches(best.addr.Network) {
			f(Service{key.kind, key.name, best.addr, best.hops + 1})
		}
	}
}

func isOurs(kind uint16) bool { return kind == ServiceFileServer || kind == ServiceAll }

// nearest leaves the answer to a server on the asker's own cable, if there is
// one as near. The caller holds r.mu.
func (r *Router) nearest(c *cable, kind uint16) (found Service, ok bool) {
	if isOurs(kind) {
		return r.service, !c.port.withheld
	}
	for _, s := range r.others {
		if kind == s.Type && !c.port.withheld {
			return s, true
		}
	}
	found.Hops = Unreachable
	for key, known := range r.services.entries {
		if key.kind != kind {
			continue
		}
		best, beyond := known.beyond(c)
		s := Service{kind, key.name, best.addr, best.hops}
		if beyond {
			s.Hops++
		}
		if r.reaches(s.Addr.Network) && (s.Hops < found.Hops || s.Hops == found.Hops && !beyond) {
			found, ok = s, beyond
		}
	}
	return found, ok
}

// An answer gathers entries into packets, in its port's own buffer. The first
// packet goes at once, and the others are left to the port's pacer.
type answer struct {
	router  *Router
	in      *arrival
	socket  Socket
	payload []byte
	packets int
	rest    *longAnswer // nil unless there is a second packet, and the pacer takes it
}

func (r *Router) beginAnswer(in *arrival, socket Socket, operation uint16) answer {
	buf := &in.cable.port.answer
	buf[0], buf[1] = byte(operation>>8), byte(operation)
	return answer{router: r, in: in, socket: socket, payload: buf[:operationSize]}
}

func (a *answer) addRoute(route Route) {
	if a.payload = appendRoute(a.payload, route); len(a.payload) == operationSize+routesInPacket*routeSize {
		a.flush()
	}
}

func (a *answer) addService(s Service) {
	if a.payload = appendService(a.payload, s); len(a.payload) == operationSize+servicesInPacket*serviceSize {
		a.flush()
	}
}

func (a *answer) flush() {
	if len(a.payload) == operationSize {
		return
	}
	c := a.in.cable
	switch a.packets {
	case 0:
		a.router.sendFromCard(c, c.network(), a.in.sender(), a.socket, a.payload)
	case 1:
		var full bool
		a.rest, full = c.port.pacer.reserve(query{c, a.in.sender(), a.socket, crc32.ChecksumIEEE(a.in.packet.Payload())})
		if full {
			a.router.drop(dropTooManyQueries)
		}
	}
	if a.rest != nil {
		a.rest.add(a.payload)
	}
	a.packets++
	a.payload = a.payload[:operationSize]
}

func (a *answer) finish() {
	a.flush()
	if a.rest != nil {
		a.in.cable.port.pacer.schedule(a.rest)
	}
}

// isProbe reports whether a request for everything comes from another router
// while we are still listening. It gets no answer, or two servers that start
// together would each give way to the other. It hears our broadcast instead.
// The caller holds Router.mu.
func (in *arrival) isProbe() bool {
	return in.source.Socket == in.packet.Destination().Socket && time.Now().Before(in.cable.port.listenUntil)
}

func (r *Router) receiveRIP(in *arrival) {
	rip, err := ParseRIP(in.packet.Payload())
	if err != nil {
		r.drop(dropMalformed)
		return
	}
	if rip.Operation() == RIPResponse {
		r.learnRoutes(in, rip)
		return
	}
	var all, forUs bool
	for asked := range rip.Routes() {
		all = all || asked.Network == AllNetworks
		forUs = forUs || all || asked.Network == r.internal
	}
	a := r.beginAnswer(in, SocketRIP, uint16(RIPResponse))
	r.mu.RLock()
	if !all {
		for asked := range rip.Routes() {
			if route, ok := r.routeFor(in.cable, asked.Network); ok {
				a.addRoute(route)
			}
		}
	} else if !in.isProbe() {
		r.eachRoute(in.cable, a.addRoute)
	}
	r.mu.RUnlock()
	a.finish()
	in.note(func(s *station) {
		if forUs {
			s.RouteRequests++
			s.Answered = a.packets > 0
		}
	})
}

func (r *Router) receiveSAP(in *arrival) {
	sap, err := ParseSAP(in.packet.Payload())
	if err != nil {
		r.drop(dropMalformed)
		return
	}
	op, kind := sap.Operation(), sap.QueryType()
	if op == SAPGeneralResponse || op == SAPNearestResponse {
		r.learnServices(in, sap)
		return
	}
	a := r.beginAnswer(in, SocketSAP, uint16(op)+1) // each response follows its query
	r.mu.RLock()
	if op == SAPGeneralQuery && !in.isProbe() {
		r.eachService(in.cable, kind, a.addService)
	} else if op == SAPNearestQuery && !r.noNearestReplies {
		if s, ok := r.nearest(in.cable, kind); ok {
			a.addService(s)
		}
	}
	withheld := in.cable.port.withheld
	r.mu.RUnlock()
	a.finish()
	in.note(func(s *station) {
		switch {
		case !isOurs(kind):
			s.OtherQueries++
			return
		case op == SAPNearestQuery:
			s.NearestQueries++
		default:
			s.GeneralQueries++
		}
		s.Answered = a.packets > 0 && !withheld
	})
}
