package ipx

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"time"
)

// The figures of a real NetWare server.
const (
	advertiseInterval = 60 * time.Second
	internalHops      = 1
	internalTicks     = 2
	routesInPacket    = 50
	servicesInPacket  = 7
)

const (
	// The router listens for listenTime and up to listenJitter more before it
	// advertises. The jitter makes one of two that start together the first.
	listenTime   = 750 * time.Millisecond
	listenJitter = 250 * time.Millisecond
	probes       = 3

	// packetGap is one tick: an old card holds only a few frames.
	packetGap = 55 * time.Millisecond
	// newsInterval gathers a burst of changes into one update.
	newsInterval = 100 * time.Millisecond
)

// startUp begins the time in which another server of our name comes first.
func (r *Router) startUp(ports ...*port) {
	until := time.Now().Add(listenTime + rand.N(listenJitter))
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range ports {
		p.listenUntil = until
	}
}

// pause reports false if ctx ended first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// An advertiser is one cable's voice. It remembers what it has said, so that it
// can tell what is news and what to take back.
type advertiser struct {
	router   *Router
	cable    *cable
	network  Network
	routes   []Route
	services []Service
}

// advertise listens to c, announces the server on it until ctx ends, then
// withdraws all that it said.
func (r *Router) advertise(ctx context.Context, c *cable) {
	a := &advertiser{router: r, cable: c}
	defer a.announce(ctx, nil, nil, false) // which withdraws it all
	a.listen(ctx)
	ticker := time.NewTicker(advertiseInterval)
	defer ticker.Stop()
	for everything := true; ctx.Err() == nil; {
		a.update(ctx, everything)
		pause(ctx, newsInterval)
		select {
		case <-c.wake:
			everything = false
		case <-ticker.C:
			everything = true
		case <-c.recovered: // perhaps on another cable
			a.listen(ctx)
			everything = true
		case <-ctx.Done():
		}
	}
}

// listen asks who is there. It asks from network 0, since NetWare complains of
// a router that has another number for the cable.
func (a *advertiser) listen(ctx context.Context) {
	a.router.mu.RLock()
	until := a.cable.port.listenUntil
	a.router.mu.RUnlock()
	if time.Now().Before(until) {
		// Nobody heard what we said, and taking it back could withdraw a namesake.
		a.routes, a.services = nil, nil
	}
	kind := uint16(ServiceAll)
	for range probes {
		a.broadcast(0, SocketRIP, AppendRIPRequest(nil, AllNetworks))
		a.broadcast(0, SocketSAP, AppendSAPQuery(nil, SAPGeneralQuery, kind))
		kind = ServiceFileServer // the rest can wait for their next broadcast
		if !pause(ctx, listenTime/probes) {
			return
		}
	}
	pause(ctx, time.Until(until))
}

// update broadcasts what has changed, or everything.
func (a *advertiser) update(ctx context.Context, everything bool) {
	var routes []Route
	var services []Service
	r := a.router
	r.mu.RLock()
	network := a.cable.network()
	r.eachRoute(a.cable, func(route Route) { routes = append(routes, route) })
	r.eachService(a.cable, ServiceAll, func(s Service) { services = append(services, s) })
	r.mu.RUnlock()

	a.announce(ctx, routes, services, everything || network != a.network)
	a.network = network
}

// announce broadcasts how the lists differ from the last ones, or everything in them.
func (a *advertiser) announce(ctx context.Context, routes []Route, services []Service, everything bool) {
	routeNews := news(a.routes, routes, everything, func(r Route) Network { return r.Network }, Route.withdrawn)
	serviceNews := news(a.services, services, everything, func(s Service) serviceKey { return serviceKey{s.Type, s.Name} }, Service.withdrawn)
	a.routes, a.services = routes, services
	a.say(ctx, routeNews, serviceNews)
}

func (r Route) withdrawn() Route {
	r.Hops = Unreachable
	return r
}

func (s Service) withdrawn() Service {
	s.Hops = Unreachable
	return s
}

// news returns the entries of now that are new, or all of them, and the
// withdrawal of those that have gone.
func news[E, K comparable](before, now []E, all bool, key func(E) K, withdrawn func(E) E) (list []E) {
	said := make(map[K]E, len(before))
	for _, e := range before {
		said[key(e)] = e
	}
	for _, e := range now {
		if all || said[key(e)] != e {
			list = append(list, e)
		}
		delete(said, key(e))
	}
	for _, e := range said {
		list = append(list, withdrawn(e))
	}
	return list
}

// say sends the routes first, as NetWare does, so that a listener knows the way
// to a service when it hears of it. Once ctx has ended, it leaves no gaps.
func (a *advertiser) say(ctx context.Context, routes []Route, services []Service) {
	slices.SortFunc(routes, func(a, b Route) int { return cmp.Or(cmp.Compare(a.Hops, b.Hops), cmp.Compare(a.Network, b.Network)) })
	slices.SortFunc(services, func(a, b Service) int { return cmp.Or(cmp.Compare(a.Hops, b.Hops), compareServices(a, b)) })
	for chunk := range slices.Chunk(routes, routesInPacket) {
		a.broadcast(a.cable.network(), SocketRIP, AppendRIPResponse(nil, chunk...))
		if len(chunk) == routesInPacket {
			pause(ctx, packetGap)
		}
	}
	for chunk := range slices.Chunk(services, servicesInPacket) {
		a.broadcast(a.cable.network(), SocketSAP, AppendSAPResponse(nil, SAPGeneralResponse, chunk...))
		if len(chunk) == servicesInPacket {
			pause(ctx, packetGap)
		}
	}
}

func (a *advertiser) broadcast(network Network, socket Socket, payload []byte) {
	c := a.cable
	everyone := Station{Addr{network, Broadcast, socket}, c.port, Hop{Framing: c.framing, Node: Broadcast}}
	a.router.sendFromCard(c, network, everyone, socket, payload)
}

// sendFromCard sends RIP or SAP from the link's own address, which is how a
// station learns its cable's number and its next hop.
func (r *Router) sendFromCard(c *cable, network Network, to Station, socket Socket, payload []byte) {
	packetType := uint8(TypeSAP)
	if socket == SocketRIP {
		packetType = TypeRIP
	}
	p := c.port
	p.mu.Lock()
	defer p.mu.Unlock()
	r.write(p, AppendPacket(p.out[:0], packetType, Addr{network, p.link.Node(), socket}, to.Addr, payload), to.hop)
}

// relayRecoveries tells each of a port's cables when its link has come back. A
// link that has never carried anything is only now starting up.
func (r *Router) relayRecoveries(ctx context.Context, p *port, recovered <-chan struct{}) {
	for {
		select {
		case <-recovered:
			if first := p.firstHeard.Load(); first == nil || time.Since(*first) < listenTime {
				r.startUp(p)
			}
			for _, c := range r.cables {
				if c.port == p {
					signal(c.recovered)
				}
			}
		case <-ctx.Done():
			return
		}
	}
}
