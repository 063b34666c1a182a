package capture

import (
	"errors"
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

// classify sets an IPX packet's kind by its sockets, or says why its payload does not suit them.
func (p *Packet) classify() error {
	// A well-known destination counts before a well-known source.
	socket := p.To.IPX.Socket
	if socket != ipx.SocketRIP && socket != ipx.SocketSAP && socket != ipx.SocketNCP {
		socket = p.From.IPX.Socket
	}
	switch {
	case len(p.Payload) == 0:
	case socket == ipx.SocketRIP:
		_, err := ipx.ParseRIP(p.Payload)
		p.Kind = RIP
		return err
	case socket == ipx.SocketSAP:
		sap, err := ipx.ParseSAP(p.Payload)
		p.Kind, p.Payload = SAP, sap
		return err
	case len(p.Payload) == 2: // some servers send the watchdog's poll from the NCP socket
		p.Kind = signals[p.Payload[1]]
	case socket == ipx.SocketNCP:
		if !isNCP(p.Payload) {
			return errNotNCP
		}
		p.Kind = kindOfNCP(p.Payload)
	}
	return nil
}

// overIPWatchdog is the type of the watchdog's poll and answer over UDP.
const overIPWatchdog ncp.PacketType = 0x3E3E

var headerSizes = map[ncp.PacketType]int{
	ncp.CreateConnection: ncp.RequestHeaderSize, ncp.Request: ncp.RequestHeaderSize, ncp.DestroyConnection: ncp.RequestHeaderSize,
	ncp.Reply: ncp.ReplyHeaderSize, ncp.Working: ncp.ReplyHeaderSize, ncp.Burst: ncp.BurstHeaderSize, overIPWatchdog: 10,
}

var errNotNCP = errors.New("malformed packet: no whole NCP header")

func isNCP(data []byte) bool {
	if len(data) < 2 {
		return false
	}
	size, known := headerSizes[ncp.Header(data).Type()]
	return known && len(data) >= size
}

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
