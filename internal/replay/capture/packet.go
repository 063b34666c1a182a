package capture

import (
	"net/netip"
	"slices"
	"time"

	"ncpd/internal/calls"
	"ncpd/internal/spx"
	"ncpd/ipx"
	"ncpd/ncp"
)

// An Address is one end of a packet: over IPX, or over UDP or TCP.
type Address struct {
	IPX ipx.Addr
	IP  netip.AddrPort
	TCP bool
}

func (a Address) String() string {
	if a.IP.IsValid() {
		return a.IP.String()
	}
	return a.IPX.String()
}

// Host returns the address without its socket or port.
func (a Address) Host() Address {
	a.IPX.Socket, a.IP, a.TCP = 0, netip.AddrPortFrom(a.IP.Addr(), 0), false
	return a
}

// Anywhere returns a station's address without its network, which it may not know yet.
func (a Address) Anywhere() Address {
	a.IPX.Network = 0
	return a
}

// A Kind says what a packet is.
type Kind uint8

// The kinds of packet.
const (
	Other Kind = iota
	Malformed
	RIP
	SAP
	Request // of type 1111, 2222 or 5555
	Reply
	Working
	Burst
	Poll           // the watchdog's
	PollAnswer     // a station's
	MessageWaiting // a server's signal
	Hangup         // the end of a TCP stream that carried NCP
	SPX            // but for the next two
	Command        // to a print server
	CommandReply
)

// A Packet is an IPX packet, or an NCP packet over IP. Its slices are good
// until the next one is read.
type Packet struct {
	Frame    int // counted from 1, as Wireshark does
	Time     time.Time
	Kind     Kind
	Via      string // the framing, and what carried it
	From, To Address
	Payload  []byte
	Problem  error // of a Malformed one

	Envelope ipx.Frame // zero over IP; without nodes on a DOSBox tunnel

	// Asked is the start of a reply's request, and AskedIn that request's frame.
	// They are zero if the capture lacks it.
	Asked   ncp.Header
	AskedIn int
	Repeat  bool // the request or reply was seen before
	Late    bool // a request from behind the station's sequence

	// These are set for SPX. Command is nil if the catalogue lacks it.
	Header  spx.Header
	Message []byte
	Command *calls.PrintCommand
}

// IsRouting reports whether a packet is of the talk among routers and servers:
// a broadcast advert, or a router's query for everything. The shells ask from
// the RIP socket too, but for one network.
func (p *Packet) IsRouting() bool {
	fromRouter := p.From.IPX.Socket == p.To.IPX.Socket
	switch p.Kind {
	case RIP:
		if rip := ipx.RIP(p.Payload); rip.Operation() == ipx.RIPRequest {
			return fromRouter && slices.Collect(rip.Routes())[0].Network == ipx.AllNetworks
		}
	case SAP:
		if op := ipx.SAP(p.Payload).Operation(); op == ipx.SAPGeneralQuery || op == ipx.SAPNearestQuery {
			return fromRouter && op == ipx.SAPGeneralQuery
		}
	default:
		return false
	}
	return p.To.IPX.Node == ipx.Broadcast
}

// signals are what the last byte of a watchdog packet means.
var signals = map[byte]Kind{'?': Poll, 'Y': PollAnswer, '!': MessageWaiting}

func kindOfNCP(h ncp.Header) Kind {
	switch h.Type() {
	case ncp.Reply:
		return Reply
	case ncp.Working:
		return Working
	case ncp.Burst:
		return Burst
	case overIPWatchdog:
		return signals[h[9]]
	}
	return Request
}
