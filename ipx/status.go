package ipx

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Status is what a [Router] knows of its surroundings. Names are as they were
// sent, so escape them for a terminal or a page.
type Status struct {
	Networks   []NetworkStatus
	Neighbours []NeighbourStatus
	Routes     []RouteStatus   // to other routers' networks, by number
	Services   []ServiceStatus // other than this server, by type and name
	Conflicts  []Conflict
	Stations   []StationStatus
}

// A Place is a node in one framing of one link.
type Place struct {
	Link    string
	Framing Framing
	Node    Node
}

// String returns the node, link and framing.
func (p Place) String() string { return fmt.Sprintf("%v on %s (%v)", p.Node, p.Link, p.Framing) }

func (p Place) compare(q Place) int {
	return cmp.Or(cmp.Compare(p.Link, q.Link), cmp.Compare(p.Framing, q.Framing), slices.Compare(p.Node[:], q.Node[:]))
}

// NetworkStatus describes one framing of one link.
type NetworkStatus struct {
	Link    string
	Framing Framing
	Network Network
	Origin  Origin
	// Withheld is set while the server is not advertised here, because another
	// had its name at start-up.
	Withheld bool
}

// NeighbourStatus describes a node that advertises routes or services.
type NeighbourStatus struct {
	Place     Place
	Network   Network // its number for the cable; 0 if it knows none
	Router    bool    // it sends RIP, not only SAP
	LastHeard time.Time
}

// RouteStatus is the best route to a network, as a neighbour advertised it.
type RouteStatus struct {
	Route
	Via       Place
	LastHeard time.Time
}

// ServiceStatus is the best way to a service, as a neighbour advertised it.
type ServiceStatus struct {
	Service
	Via       Place
	LastHeard time.Time
}

// A Conflict is a disagreement about a network number or the server's name.
type Conflict struct {
	Party     Place  // on Ethernet, its Node is the MAC address
	Problem   string // names the party, the cause and the cure; safe to print
	LastHeard time.Time
}

// StationStatus tells how far a station has come in finding the server.
type StationStatus struct {
	Place   Place
	Network Network // as the station last gave it; 0 if it knows none

	NearestQueries uint64 // for a file server
	GeneralQueries uint64 // for file servers, or all services
	RouteRequests  uint64 // for the internal network, or all networks
	Answered       bool   // the latest of those three was answered
	OtherQueries   uint64 // for other services, such as NDS
	Packets        uint64 // to the server's own sockets, such as NCP's
	LastHeard      time.Time
}

// Status returns a copy of the router's tables. It is safe for concurrent use.
func (r *Router) Status() Status {
	var s Status
	r.mu.RLock()
	for _, c := range r.cables {
		s.Networks = append(s.Networks, NetworkStatus{c.port.name, c.framing, c.network(), c.origin, c.port.withheld})
	}
	s.Neighbours = slices.Collect(maps.Values(r.neighbours))
	for network, known := range r.routes.entries {
		if best := known.best(); r.own[network] == nil {
			s.Routes = append(s.Routes, RouteStatus{Route{network, best.hops, best.ticks}, best.from().place(), best.heard})
		}
	}
	for key, known := range r.services.entries {
		best := known.best()
		s.Services = append(s.Services, ServiceStatus{Service{key.kind, key.name, best.addr, best.hops}, best.from().place(), best.heard})
	}
	for _, c := range r.conflicts {
		s.Conflicts = append(s.Conflicts, c.Conflict)
	}
	r.mu.RUnlock()
	for _, p := range r.ports {
		s.Stations = p.appendStations(s.Stations)
	}

	slices.SortFunc(s.Neighbours, func(a, b NeighbourStatus) int { return a.Place.compare(b.Place) })
	slices.SortFunc(s.Routes, func(a, b RouteStatus) int { return cmp.Compare(a.Network, b.Network) })
	slices.SortFunc(s.Services, func(a, b ServiceStatus) int { return compareServices(a.Service, b.Service) })
	slices.SortFunc(s.Conflicts, func(a, b Conflict) int { return cmp.Or(a.Party.compare(b.Party), cmp.Compare(a.Problem, b.Problem)) })
	slices.SortFunc(s.Stations, func(a, b StationStatus) int { return a.Place.compare(b.Place) })
	return s
}

func compareServices(a, b Service) int {
	return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Name, b.Name))
}
