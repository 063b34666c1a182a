package ipx

import (
	"encoding/binary"
	"fmt"
	"iter"
)

// A RIPOperation says whether a RIP packet asks or tells.
type RIPOperation uint16

// The RIP operations.
const (
	RIPRequest  RIPOperation = 1
	RIPResponse RIPOperation = 2
)

// Unreachable is the hop count that withdraws a route or a service.
const Unreachable = 16

const (
	operationSize = 2
	routeSize     = 8
)

var errBadRIP = fmt.Errorf("%w: not a RIP request or response", ErrMalformed)

// A Route is one entry of a RIP packet.
type Route struct {
	Network Network
	Hops    uint16 // routers to cross
	Ticks   uint16 // time to get there, in eighteenths of a second
}

// RIP is a view of the payload of a Routing Information Protocol packet.
type RIP []byte

// ParseRIP checks that payload holds a known operation and at least one route.
func ParseRIP(payload []byte) (RIP, error) {
	r := RIP(payload)
	if len(r) < operationSize+routeSize || (r.Operation() != RIPRequest && r.Operation() != RIPResponse) {
		return nil, errBadRIP
	}
	return r, nil
}

// Operation returns the packet's operation.
func (r RIP) Operation() RIPOperation { return RIPOperation(binary.BigEndian.Uint16(r)) }

// Routes yields the whole entries in order.
func (r RIP) Routes() iter.Seq[Route] {
	return func(yield func(Route) bool) {
		for b := r[operationSize:]; len(b) >= routeSize; b = b[routeSize:] {
			route := Route{
				Network: Network(binary.BigEndian.Uint32(b)),
				Hops:    binary.BigEndian.Uint16(b[4:]),
				Ticks:   binary.BigEndian.Uint16(b[6:]),
			}
			if !yield(route) {
				return
			}
		}
	}
}

// AppendRIPRequest appends a request for the route to one network, or to
// [AllNetworks].
func AppendRIPRequest(dst []byte, network Network) []byte {
	dst = binary.BigEndian.AppendUint16(dst, uint16(RIPRequest))
	return appendRoute(dst, Route{Network: network, Hops: 0xFFFF, Ticks: 0xFFFF})
}

// AppendRIPResponse appends a response. Routers expect at most 50 routes in one.
func AppendRIPResponse(dst []byte, routes ...Route) []byte {
	dst = binary.BigEndian.AppendUint16(dst, uint16(RIPResponse))
	for _, route := range routes {
		dst = appendRoute(dst, route)
	}
	return dst
}

func appendRoute(dst []byte, route Route) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(route.Network))
	dst = binary.BigEndian.AppendUint16(dst, route.Hops)
	return binary.BigEndian.AppendUint16(dst, route.Ticks)
}
