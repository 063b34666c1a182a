package capture

import (
	"errors"

	"github.com/google/gopacket"

	"ncpd/ipx"
	"ncpd/ncp"
)

// The gopacket layers. Decoding may start at a frame, at IPX or at NCP.
var (
	layerTypeFrame = register(0, "Novell frame", decodeFrame)
	layerTypeIPX   = register(1, "IPX", decodeIPX)
	layerTypeRIP   = register(2, "IPX RIP", decodeRIP)
	layerTypeSAP   = register(3, "IPX SAP", decodeSAP)
	layerTypeNCP   = register(4, "NCP", decodeNCP)
)

func register(n int, name string, decode gopacket.DecodeFunc) gopacket.LayerType {
	const first = 8137 // gopacket leaves numbers from 2000 to programs
	return gopacket.RegisterLayerType(first+n, gopacket.LayerTypeMetadata{Name: name, Decoder: decode})
}

// frameLayer is an Ethernet frame that holds IPX, in any of the four framings.
// gopacket's own Ethernet layer takes raw 802.3 for LLC.
type frameLayer struct {
	ipx.Frame
	header []byte
}

// ipxLayer is an IPX packet.
type ipxLayer struct{ ipx.Packet }

// ripLayer is a RIP request or response.
type ripLayer struct{ ipx.RIP }

// sapLayer is a SAP query or response.
type sapLayer struct{ ipx.SAP }

// ncpLayer is an NCP packet that has all of its header.
type ncpLayer struct{ ncp.Header }

func (frameLayer) LayerType() gopacket.LayerType { return layerTypeFrame }
func (l frameLayer) LayerContents() []byte       { return l.header }
func (l frameLayer) LayerPayload() []byte        { return l.Packet }

func (ipxLayer) LayerType() gopacket.LayerType { return layerTypeIPX }
func (l ipxLayer) LayerContents() []byte       { return l.Packet[:ipx.HeaderSize] }
func (l ipxLayer) LayerPayload() []byte        { return l.Payload() }

func (ripLayer) LayerType() gopacket.LayerType { return layerTypeRIP }
func (l ripLayer) LayerContents() []byte       { return l.RIP }
func (ripLayer) LayerPayload() []byte          { return nil }

func (sapLayer) LayerType() gopacket.LayerType { return layerTypeSAP }
func (l sapLayer) LayerContents() []byte       { return l.SAP }
func (sapLayer) LayerPayload() []byte          { return nil }

func (ncpLayer) LayerType() gopacket.LayerType { return layerTypeNCP }
func (l ncpLayer) LayerContents() []byte       { return l.Header }
func (ncpLayer) LayerPayload() []byte          { return nil }

func decodeFrame(data []byte, p gopacket.PacketBuilder) error {
	frame, err := ipx.ParseFrame(data)
	if err != nil {
		return err
	}
	p.AddLayer(frameLayer{frame, data[:cap(data)-cap(frame.Packet)]})
	return p.NextDecoder(gopacket.DecodeFunc(decodeIPX))
}

func decodeIPX(data []byte, p gopacket.PacketBuilder) error {
	packet, err := ipx.Parse(data)
	if err != nil {
		return err
	}
	p.AddLayer(ipxLayer{packet})
	// A well-known destination counts before a well-known source.
	for _, socket := range []ipx.Socket{packet.Destination().Socket, packet.Source().Socket} {
		switch socket {
		case ipx.SocketRIP:
			return p.NextDecoder(gopacket.DecodeFunc(decodeRIP))
		case ipx.SocketSAP:
			return p.NextDecoder(gopacket.DecodeFunc(decodeSAP))
		case ipx.SocketNCP:
			return p.NextDecoder(gopacket.DecodeFunc(decodeNCP))
		}
	}
	return p.NextDecoder(gopacket.LayerTypePayload)
}

func decodeRIP(data []byte, p gopacket.PacketBuilder) error {
	rip, err := ipx.ParseRIP(data)
	if err == nil {
		p.AddLayer(ripLayer{rip})
	}
	return err
}

func decodeSAP(data []byte, p gopacket.PacketBuilder) error {
	sap, err := ipx.ParseSAP(data)
	if err == nil {
		p.AddLayer(sapLayer{sap})
	}
	return err
}

// overIPWatchdog is the type of the watchdog's poll and answer over UDP.
const overIPWatchdog ncp.PacketType = 0x3E3E

var headerSizes = map[ncp.PacketType]int{
	ncp.CreateConnection: ncp.RequestHeaderSize, ncp.Request: ncp.RequestHeaderSize, ncp.DestroyConnection: ncp.RequestHeaderSize,
	ncp.Reply: ncp.ReplyHeaderSize, ncp.Working: ncp.ReplyHeaderSize, ncp.Burst: ncp.BurstHeaderSize, overIPWatchdog: 10,
}

func isNCP(data []byte) bool {
	if len(data) < 2 {
		return false
	}
	size, known := headerSizes[ncp.Header(data).Type()]
	return known && len(data) >= size
}

var errNotNCP = errors.New("malformed packet: no whole NCP header")

func decodeNCP(data []byte, p gopacket.PacketBuilder) error {
	switch {
	case len(data) == 2: // some servers send the watchdog's poll from the NCP socket
		return gopacket.DecodePayload.Decode(data, p)
	case !isNCP(data):
		return errNotNCP
	}
	p.AddLayer(ncpLayer{data})
	return nil
}
