package ipx_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/gopacket"
	"github.com/google/gopacket/pcapgo"

	"ncpd/ipx"
)

// publicCapture returns the frames of a capture from someone else's network.
func publicCapture(t *testing.T, name string) [][]byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", "shared", "captures", "public", name))
	if errors.Is(err, os.ErrNotExist) {
		t.Skip("other people's captures are not part of the project, and are not beside it")
	} else if err != nil {
		t.Fatal(err)
	}
	var source gopacket.PacketDataSource
	if filepath.Ext(name) == ".pcapng" {
		source, err = pcapgo.NewNgReader(bytes.NewReader(data), pcapgo.DefaultNgReaderOptions)
	} else {
		source, err = pcapgo.NewReader(bytes.NewReader(data))
	}
	var frames [][]byte
	for err == nil {
		var frame []byte
		if frame, _, err = source.ReadPacketData(); err == nil {
			frames = append(frames, frame)
		}
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	return frames
}

// The counts are Wireshark's.
func TestCapturesDecode(t *testing.T) {
	type counts struct {
		framings         [4]int
		routes, services int
	}
	for name, want := range map[string]counts{
		"four-frame-types-sap.pcap":   {[4]int{3, 3, 3, 3}, 0, 0},
		"netware-server-sap-rip.pcap": {[4]int{11, 12, 4334, 11}, 303, 9},
		"novell_eth2_netbios.pcapng":  {[4]int{21, 0, 0, 0}, 0, 0},
		"novell_llc_netbios.pcapng":   {[4]int{0, 0, 16, 0}, 0, 0},
		"novell_raw_netbios.pcapng":   {[4]int{0, 18, 0, 0}, 0, 0},
		"print-servers-sap.pcap":      {[4]int{3, 6, 90, 3}, 0, 83},
		"vlan-ipx.pcap":               {[4]int{122, 0, 1, 0}, 603, 28},
		"wireshark-ipx_rip.pcap":      {[4]int{0, 1, 0, 0}, 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			var got counts
			for i, b := range publicCapture(t, name) {
				frame, err := ipx.ParseFrame(b)
				if err != nil {
					t.Fatalf("frame %d: %v", i+1, err)
				}
				got.framings[frame.Framing]++
				switch frame.Packet.Destination().Socket {
				case ipx.SocketRIP:
					rip, err := ipx.ParseRIP(frame.Packet.Payload())
					if err != nil {
						t.Fatalf("frame %d: %v", i+1, err)
					}
					got.routes += len(slices.Collect(rip.Routes()))
				case ipx.SocketSAP:
					sap, err := ipx.ParseSAP(frame.Packet.Payload())
					if err != nil {
						t.Fatalf("frame %d: %v", i+1, err)
					}
					got.services += len(slices.Collect(sap.Services()))
				}
			}
			if got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}

func TestEncodesAsARealServerDoes(t *testing.T) {
	frames := publicCapture(t, "netware-server-sap-rip.pcap")
	card := ipx.Node{0x00, 0x00, 0xE2, 0x13, 0x98, 0xF5}

	routes := ipx.AppendRIPResponse(nil, ipx.Route{Network: 0xA01, Hops: 1, Ticks: 2}, ipx.Route{Network: 0xB, Hops: 1, Ticks: 2})
	from := ipx.Addr{Network: 0xA, Node: card, Socket: ipx.SocketRIP}
	to := ipx.Addr{Network: 0xA, Node: ipx.Broadcast, Socket: ipx.SocketRIP}
	packet := ipx.AppendPacket(nil, ipx.TypeRIP, from, to, routes)
	got := ipx.AppendFrame(nil, ipx.Frame{Framing: ipx.LLC8022, Destination: ipx.Broadcast, Source: card, Packet: packet})
	if !bytes.Equal(got, frames[4]) {
		t.Errorf("RIP broadcast\n got %x\nwant %x", got, frames[4])
	}

	advert, err := ipx.ParseFrame(frames[5])
	if err != nil {
		t.Fatal(err)
	}
	server := ipx.Service{Type: ipx.ServiceFileServer, Name: "GNPLOTENET", Addr: ipx.Addr{Network: 0xB, Node: ipx.InternalNode, Socket: ipx.SocketNCP}, Hops: 1}
	if got := ipx.AppendSAPResponse(nil, ipx.SAPGeneralResponse, server); !bytes.HasPrefix(advert.Packet.Payload(), got) {
		t.Errorf("SAP entry %x does not start %x", got, advert.Packet.Payload())
	}
}
