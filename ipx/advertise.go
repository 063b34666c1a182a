package ipx

import (
	"context"
	"time"
)

// The figures of a real NetWare server.
const (
	advertiseInterval = 60 * time.Second
	internalHops      = 1
	internalTicks     = 2
)

// adverts holds the RIP and SAP payloads, which never change. The only route
// is the internal network, since the router forwards to no other.
type adverts struct {
	route, routeGone     []byte
	service, serviceGone []byte
	nearest              []byte
}

func newAdverts(name string, internal Network) adverts {
	route := func(hops uint16) []byte {
		return AppendRIPResponse(nil, Route{internal, hops, internalTicks})
	}
	service := func(op SAPOperation, hops uint16) []byte {
		return AppendSAPResponse(nil, op, Service{ServiceFileServer, name, Addr{internal, InternalNode, SocketNCP}, hops})
	}
	return adverts{
		route:       route(internalHops),
		routeGone:   route(Unreachable),
		service:     service(SAPGeneralResponse, internalHops),
		serviceGone: service(SAPGeneralResponse, Unreachable),
		nearest:     service(SAPNearestResponse, internalHops),
	}
}

// advertise announces the server on p until ctx ends, then withdraws it.
func (r *Router) advertise(ctx context.Context, p *port) {
	var recovered <-chan struct{}
	if link, ok := p.link.(Recoverer); ok {
		recovered = link.Recovered()
	}
	ticker := time.NewTicker(advertiseInterval)
	defer ticker.Stop()
	for {
		r.broadcast(p, r.adverts.route, r.adverts.service)
		select {
		case <-ticker.C:
		case <-recovered:
		case <-ctx.Done():
			r.broadcast(p, r.adverts.routeGone, r.adverts.serviceGone)
			return
		}
	}
}

// broadcast sends the route first, as NetWare does, so that a listener knows
// the way to the service when it hears of it.
func (r *Router) broadcast(p *port, route, service []byte) {
	for framing, network := range p.networks {
		if network == 0 {
			continue
		}
		hop := Hop{Framing: Framing(framing), Node: Broadcast}
		r.sendFromCard(Station{Addr{network, Broadcast, SocketRIP}, p, hop}, SocketRIP, TypeRIP, route)
		r.sendFromCard(Station{Addr{network, Broadcast, SocketSAP}, p, hop}, SocketSAP, TypeSAP, service)
	}
}

// sendFromCard sends from the link's own address, which is how a station
// learns its cable's number and its next hop.
func (r *Router) sendFromCard(to Station, from Socket, packetType uint8, payload []byte) {
	r.send(to, Addr{to.port.networks[to.hop.Framing], to.port.link.Node(), from}, packetType, payload)
}

func (r *Router) answerRIP(from Station, payload []byte) {
	rip, err := ParseRIP(payload)
	if err != nil {
		r.drop(dropMalformed)
		return
	}
	if rip.Operation() != RIPRequest {
		return
	}
	for asked := range rip.Routes() {
		if asked.Network == r.internal || asked.Network == AllNetworks {
			r.sendFromCard(from, SocketRIP, TypeRIP, r.adverts.route)
			return
		}
	}
}

func (r *Router) answerSAP(from Station, payload []byte) {
	sap, err := ParseSAP(payload)
	if err != nil {
		r.drop(dropMalformed)
		return
	}
	var answer []byte
	switch sap.Operation() {
	case SAPGeneralQuery:
		answer = r.adverts.service
	case SAPNearestQuery:
		answer = r.adverts.nearest
	default:
		return
	}
	if asked := sap.QueryType(); asked == ServiceFileServer || asked == ServiceAll {
		r.sendFromCard(from, SocketSAP, TypeSAP, answer)
	}
}
