package ipx_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/google/gopacket"
	"github.com/google/gopacket/pcapgo"

	"ncpd/ipx"
	"ncpd/nic"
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

// A playback is a link that hears only what it is given.
type playback struct {
	ipx.Link
	frames chan []byte
}

func (l playback) Read(buf []byte) (ipx.Packet, ipx.Hop, error) {
	b, open := <-l.frames
	if !open {
		return nil, ipx.Hop{}, net.ErrClosed
	}
	frame, err := ipx.ParseFrame(buf[:copy(buf, b)])
	return frame.Packet, ipx.Hop{Framing: frame.Framing, Node: frame.Source}, err
}

func (l playback) Close() error {
	close(l.frames)
	return l.Link.Close()
}

func TestCapturesPlayedAtARouter(t *testing.T) {
	type outcome struct {
		learned                    string
		routes, services, stations int
	}
	for _, c := range []struct {
		name   string
		frames int // from the start; 0 for all
		vlan   uint16
		want   outcome
	}{
		{"netware-server-sap-rip.pcap", 42, 0, outcome{"Ethernet_802.2 0000000A", 4, 3, 26}}, // up to its shutdown
		{"netware-server-sap-rip.pcap", 0, 0, outcome{"Ethernet_802.2 0000000A", 2, 0, 51}},
		{"four-frame-types-sap.pcap", 0, 0, outcome{"", 0, 0, 4}},
		{"vlan-ipx.pcap", 0, 10, outcome{"Ethernet_II 00050A00", 549, 1, 0}},
		{"print-servers-sap.pcap", 0, 0, outcome{"", 0, 77, 10}},
		{"wireshark-ipx_rip.pcap", 0, 0, outcome{"Ethernet_802.3 00000028", 1, 0, 0}},
		{"novell_eth2_netbios.pcapng", 0, 0, outcome{}},
		{"novell_llc_netbios.pcapng", 0, 0, outcome{}},
		{"novell_raw_netbios.pcapng", 0, 0, outcome{}},
	} {
		t.Run(c.name, func(t *testing.T) {
			frames := publicCapture(t, c.name)
			synctest.Test(t, func(t *testing.T) {
				link := playback{nic.NewCable().Attach(), make(chan []byte)}
				port := ipx.Port{Link: link, Networks: networks, Origins: map[ipx.Framing]ipx.Origin{}}
				for f := range networks {
					port.Origins[f] = ipx.Made
				}
				router := startRouter(t, port)
				settle()
				for _, b := range frames[:cmp.Or(c.frames, len(frames))] {
					if frame, _ := ipx.ParseFrame(b); frame.VLAN == c.vlan {
						link.frames <- b
					}
				}
				settle()
				s := router.Status()
				got := outcome{"", len(s.Routes), len(s.Services), len(s.Stations)}
				for _, n := range s.Networks {
					if n.Origin == ipx.Learned {
						got.learned += fmt.Sprint(n.Framing, " ", n.Network)
					}
				}
				if got != c.want || len(s.Conflicts) > 0 || len(router.callers) > 0 || router.Drops()["malformed"] > 0 {
					t.Errorf("got %+v, want %+v; conflicts %v, callers %v, drops %v", got, c.want, s.Conflicts, router.callers, router.Drops())
				}
			})
		})
	}
}
