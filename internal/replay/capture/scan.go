package capture

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"slices"

	"github.com/google/gopacket"
	"github.com/google/gopacket/ip4defrag"
	"github.com/google/gopacket/layers"

	"ncpd/ipx"
)

const (
	// linkTypeCooked2 is 276, as much of it as gopacket's byte holds.
	linkTypeCooked2 layers.LinkType = 276 & 0xFF

	ncpPort       = 524
	maxFragments  = 512 // of unfinished IP packets
	switchHashLen = 32  // what 86Box's Local Switch may put before a frame
)

var lazily = gopacket.DecodeOptions{Lazy: true, NoCopy: true}

type scanner struct {
	visit func(*Packet) error
	err   error // visit's

	number int
	frame  frame
	cut    int             // frames whose packet is lost to the snap length
	alien  int             // frames of a link type that is not read
	alienT layers.LinkType // the last of those types

	pairs     pairing
	spx       spxFlows
	servers   recent[netip.AddrPort, bool] // of NCP over UDP, on other ports than 524
	streams   streams
	defrag    *ip4defrag.IPv4Defragmenter
	fragments int
}

// Scan calls visit for each packet of a capture, in constant memory. It returns
// warnings about what the file lacks. If the file is damaged, the packets
// before the damage have been visited.
func Scan(file io.Reader, visit func(*Packet) error) (warnings []string, err error) {
	next, err := frames(file)
	if err != nil {
		return nil, err
	}
	s := &scanner{visit: visit}
	for s.err == nil {
		if s.frame, err = next(); err != nil {
			break
		}
		s.number++
		s.link(s.frame.linkType, s.frame.data)
	}
	if s.cut > 0 {
		warnings = append(warnings, fmt.Sprintf("%d frames are cut short, and their packets left out: capture whole frames, as `tcpdump -s 0` does", s.cut))
	}
	if s.alien > 0 {
		warnings = append(warnings, fmt.Sprintf("%d frames of link type %d are left out: capture on an Ethernet or loopback interface", s.alien, s.alienT))
	}
	if s.streams.broken > 0 {
		warnings = append(warnings, fmt.Sprintf("NCP over TCP has %d gaps, where packets are left out", s.streams.broken))
	}
	switch {
	case s.err != nil:
		return warnings, s.err
	case errors.Is(err, errTruncated):
		warnings = append(warnings, fmt.Sprintf("the file is truncated after frame %d", s.number))
	case !errors.Is(err, io.EOF):
		return warnings, fmt.Errorf("the file is damaged after frame %d: %w", s.number, err)
	}
	return warnings, nil
}

func (s *scanner) emit(p Packet) {
	p.Frame, p.Time = s.number, s.frame.time
	s.pairs.pair(&p)
	s.spx.follow(&p)
	if s.err == nil {
		s.err = s.visit(&p)
	}
}

func (s *scanner) link(linkType layers.LinkType, data []byte) {
	switch linkType {
	case layers.LinkTypeEthernet:
		s.ethernet(data)
	case layers.LinkTypeLinuxSLL:
		if len(data) >= 16 {
			s.cooked(data[6:12], data[14:16], data[16:])
		}
	case linkTypeCooked2:
		if len(data) >= 20 {
			s.cooked(data[12:18], data[:2], data[20:])
		}
	case layers.LinkTypeNull, layers.LinkTypeLoop:
		s.ip(data[min(4, len(data)):])
	case layers.LinkTypeRaw, layers.LinkTypeIPv4, layers.LinkTypeIPv6:
		s.ip(data)
	default:
		s.alien, s.alienT = s.alien+1, linkType
	}
}

// cooked rebuilds the frame. Linux's protocols 1 and 4, for raw 802.3 and
// 802.2, pass for length fields.
func (s *scanner) cooked(source, protocol, data []byte) {
	s.ethernet(slices.Concat(make([]byte, 6), source, protocol, data))
}

func (s *scanner) ethernet(data []byte) {
	const typeAt, tagSize = 12, 4
	typeOf := func(at int) layers.EthernetType {
		if len(data) < at+2 {
			return 0
		}
		return layers.EthernetType(binary.BigEndian.Uint16(data[at:]))
	}
	at := typeAt
	for typeOf(at) == layers.EthernetTypeDot1Q || typeOf(at) == layers.EthernetTypeQinQ {
		at += tagSize
	}
	if t := typeOf(at); t == layers.EthernetTypeIPv4 || t == layers.EthernetTypeIPv6 {
		s.ip(data[at+2:])
		return
	}
	if at > typeAt { // the innermost tag is the station's
		data = slices.Concat(data[:typeAt], []byte{0x81, 0}, data[at-2:])
	}
	if startsFrame(data) {
		s.ipx(gopacket.NewPacket(data, layerTypeFrame, lazily), "")
	}
}

func (s *scanner) ipx(decoded gopacket.Packet, carrier string) {
	p := Packet{Envelope: ipx.Frame{Framing: ipx.Tunnel}, Via: "DOSBox"}
	for _, layer := range decoded.Layers() {
		switch l := layer.(type) {
		case frameLayer:
			if p.Envelope, p.Via = l.Frame, l.Framing.String()+carrier; l.VLAN != 0 {
				p.Via += fmt.Sprintf("/VLAN%d", l.VLAN)
			}
		case ipxLayer:
			p.Envelope.Packet, p.From.IPX, p.To.IPX, p.Payload = l.Packet, l.Source(), l.Destination(), l.Payload()
		case ripLayer:
			p.Kind = RIP
		case sapLayer:
			p.Kind, p.Payload = SAP, l.SAP
		case ncpLayer:
			p.Kind = kindOfNCP(l.Header)
		case gopacket.ErrorLayer:
			p.Kind, p.Problem = Malformed, l.Error()
		default:
			if len(p.Payload) == 2 {
				p.Kind = signals[p.Payload[1]]
			}
		}
	}
	if p.Envelope.Packet == nil {
		if p.Via = "Ethernet"; s.frame.cut {
			s.cut++
			return
		}
	}
	s.emit(p)
}

func (s *scanner) ip(data []byte) {
	first := layers.LayerTypeIPv4
	if len(data) > 0 && data[0]>>4 == 6 {
		first = layers.LayerTypeIPv6
	}
	decoded := gopacket.NewPacket(data, first, lazily)
	network := decoded.NetworkLayer()
	if network == nil {
		return
	}
	if v4, ok := network.(*layers.IPv4); ok && (v4.Flags&layers.IPv4MoreFragments != 0 || v4.FragOffset != 0) {
		if v4 = s.reassemble(v4); v4 == nil {
			return
		}
		decoded = gopacket.NewPacket(v4.Payload, v4.Protocol, lazily)
	}
	source, _ := netip.AddrFromSlice(network.NetworkFlow().Src().Raw())
	destination, _ := netip.AddrFromSlice(network.NetworkFlow().Dst().Raw())
	switch l := decoded.TransportLayer().(type) {
	case *layers.UDP:
		s.udp(netip.AddrPortFrom(source, uint16(l.SrcPort)), netip.AddrPortFrom(destination, uint16(l.DstPort)), l.Payload)
	case *layers.TCP:
		from, to := netip.AddrPortFrom(source, uint16(l.SrcPort)), netip.AddrPortFrom(destination, uint16(l.DstPort))
		s.streams.add(flow{Address{IP: from, TCP: true}, Address{IP: to, TCP: true}}, l, s.emit)
	}
}

// reassemble is for tunnels: a full Ethernet frame in UDP does not fit in another.
func (s *scanner) reassemble(fragment *layers.IPv4) (whole *layers.IPv4) {
	if s.frame.cut || fragment.Protocol != layers.IPProtocolUDP || int(fragment.Length) != 20+len(fragment.Payload) {
		return nil // ip4defrag trusts the length, and knows no options
	}
	if s.defrag == nil || s.fragments >= maxFragments {
		s.defrag, s.fragments = ip4defrag.NewIPv4Defragmenter(), 0
	}
	s.fragments++
	kept := *fragment
	kept.Payload = slices.Clone(kept.Payload)
	if whole, _ = s.defrag.DefragIPv4(&kept); whole != nil { // a refused fragment is a lost packet
		s.fragments = max(s.fragments-2, 0)
	}
	return whole
}

// udp knows a tunnel by its content, since users choose the ports.
func (s *scanner) udp(from, to netip.AddrPort, data []byte) {
	isServer := func(end netip.AddrPort) bool {
		_, known := s.servers.get(end)
		return known || end.Port() == ncpPort
	}
	if isNCP(data) && data[0] == 0x11 && data[3] == 0xFF { // a 1111, which has no connection yet
		s.servers.set(to, true)
	}
	overIP := isNCP(data) && (isServer(from) || isServer(to))
	switch {
	case overIP && s.frame.cut:
		s.cut++
	case overIP:
		s.emit(Packet{Kind: kindOfNCP(data), Via: "UDP", From: Address{IP: from}, To: Address{IP: to}, Payload: data})
	case isTunnelled(data):
		s.ipx(gopacket.NewPacket(data, layerTypeIPX, lazily), "")
	case isFrame(data):
		s.ipx(gopacket.NewPacket(data, layerTypeFrame, lazily), "/UDP")
	case len(data) > switchHashLen && isFrame(data[switchHashLen:]):
		s.ipx(gopacket.NewPacket(data[switchHashLen:], layerTypeFrame, lazily), "/UDP")
	case s.frame.cut && (len(data) > 2 && data[0]&data[1] == 0xFF || startsFrame(data)):
		s.cut++
	}
}

// startsFrame reports whether data begins as an Ethernet frame of IPX does, whole or not.
func startsFrame(data []byte) bool {
	_, err := ipx.ParseFrame(data)
	return !errors.Is(err, ipx.ErrNotIPX)
}

// isFrame wants the packet to fill the datagram, but for padding.
func isFrame(data []byte) bool {
	const mostAround, leastFrame = 26 + 5, 64
	frame, err := ipx.ParseFrame(data)
	return err == nil && len(data) <= max(len(frame.Packet)+mostAround, leastFrame)
}

func isTunnelled(data []byte) bool {
	const cardAddress = 6 // which DOSBox-X may append to its registration
	packet, err := ipx.Parse(data)
	return err == nil && data[0]&data[1] == 0xFF && len(data)-len(packet) <= cardAddress
}
