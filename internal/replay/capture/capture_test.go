package capture

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/gopacket"
	"github.com/google/gopacket/layers"
	"github.com/google/gopacket/pcapgo"

	"ncpd/ipx"
	"ncpd/ncp"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var (
	station = ipx.Addr{Node: ipx.Node{2, 5: 7}, Socket: 0x4003}
	server  = ipx.Addr{Network: 1, Node: ipx.InternalNode, Socket: ipx.SocketNCP}
	connect = []byte("\x11\x11\x00\xFF\x00\xFF\x00")
	request = ipx.AppendPacket(nil, ipx.TypeNCP, station, server, connect)
)

func framed(framing ipx.Framing, vlan uint16, packet ipx.Packet) []byte {
	return ipx.AppendFrame(nil, ipx.Frame{Framing: framing, Source: station.Node, Destination: ipx.Node{2}, VLAN: vlan, Packet: packet})
}

func serialized(all ...gopacket.SerializableLayer) []byte {
	buf := gopacket.NewSerializeBuffer()
	if err := gopacket.SerializeLayers(buf, gopacket.SerializeOptions{FixLengths: true}, all...); err != nil {
		panic(err)
	}
	return buf.Bytes()
}

func ipv4(protocol layers.IPProtocol) *layers.IPv4 {
	return &layers.IPv4{Version: 4, Protocol: protocol, SrcIP: net.IP{192, 0, 2, 1}, DstIP: net.IP{192, 0, 2, 2}}
}

func udp(port layers.UDPPort, data []byte) []byte {
	return serialized(ipv4(layers.IPProtocolUDP), &layers.UDP{SrcPort: 40000, DstPort: port}, gopacket.Payload(data))
}

func pcap(linkType uint32, frames ...[]byte) []byte {
	var file bytes.Buffer
	w := pcapgo.NewWriter(&file)
	_ = w.WriteFileHeader(65535, 0) // a buffer takes all
	for _, f := range frames {
		_ = w.WritePacket(gopacket.CaptureInfo{Timestamp: time.Unix(1, 0), CaptureLength: len(f), Length: len(f)}, f)
	}
	binary.LittleEndian.PutUint32(file.Bytes()[20:], linkType)
	return file.Bytes()
}

func pcapng(t *testing.T, frames ...[]byte) []byte {
	var file bytes.Buffer
	w, err := pcapgo.NewNgWriter(&file, layers.LinkTypeEthernet)
	check(t, err)
	for _, f := range frames {
		check(t, w.WritePacket(gopacket.CaptureInfo{Timestamp: time.Unix(1, 0), CaptureLength: len(f), Length: len(f)}, f))
	}
	check(t, w.Flush())
	return file.Bytes()
}

func scan(file []byte) (packets []Packet, warnings []string, err error) {
	warnings, err = Scan(bytes.NewReader(file), func(p *Packet) error {
		p.Payload = slices.Clone(p.Payload)
		packets = append(packets, *p)
		return nil
	})
	return packets, warnings, err
}

const ethernet, null, raw, cooked, cooked2 = 1, 0, 101, 113, 276

func TestEveryCarrier(t *testing.T) {
	sll := func(protocol string, framing ipx.Framing) []byte {
		return slices.Concat(make([]byte, 14), []byte(protocol), framed(framing, 0, request)[14:])
	}
	tagged, macs := framed(ipx.SNAP, 7, request), make([]byte, 12)
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, err := zipper.Write(pcapng(t, tagged))
	check(t, err)
	check(t, zipper.Close())
	inUDP := serialized(&layers.UDP{SrcPort: 1, DstPort: 2}, gopacket.Payload(framed(ipx.EthernetII, 0, request)))
	head, tail := ipv4(layers.IPProtocolUDP), ipv4(layers.IPProtocolUDP)
	head.Flags, tail.FragOffset = layers.IPv4MoreFragments, 4
	v6 := &layers.IPv6{Version: 6, NextHeader: layers.IPProtocolUDP, SrcIP: net.IPv6loopback, DstIP: net.IPv6loopback}

	for i, c := range []struct {
		via  string
		file []byte
	}{
		{"Ethernet_II", pcap(ethernet, framed(ipx.EthernetII, 0, request))},
		{"Ethernet_802.3", pcap(ethernet, framed(ipx.Raw8023, 0, request))},
		{"Ethernet_802.2", pcapng(t, framed(ipx.LLC8022, 0, request))},
		{"Ethernet_SNAP/VLAN7", zipped.Bytes()},
		{"Ethernet_SNAP/VLAN7", pcap(ethernet, slices.Concat(macs, []byte("\x88\xA8\x00\x09"), tagged[12:]))},
		{"Ethernet_II", pcap(cooked, sll("\x81\x37", ipx.EthernetII))},
		{"Ethernet_802.3", pcap(cooked, sll("\x00\x01", ipx.Raw8023))},
		{"Ethernet_802.2", pcap(cooked, sll("\x00\x04", ipx.LLC8022))},
		{"Ethernet_SNAP", pcap(cooked2, slices.Concat([]byte{0, 4}, make([]byte, 18), framed(ipx.SNAP, 0, request)[14:]))},
		{"DOSBox", pcap(raw, udp(10213, request))},
		{"DOSBox", pcap(null, append([]byte{2, 0, 0, 0}, udp(53, request)...))},
		{"Ethernet_802.2/UDP", pcap(ethernet, slices.Concat(macs, []byte("\x81\x00\x00\x05\x08\x00"), udp(10214, framed(ipx.LLC8022, 0, request))))},
		{"Ethernet_802.3/UDP", pcap(raw, udp(8086, append(make([]byte, 32), framed(ipx.Raw8023, 0, request)...)))},
		{"Ethernet_II/UDP", pcap(raw, serialized(tail, gopacket.Payload(inUDP[32:])), serialized(head, gopacket.Payload(inUDP[:32])))},
		{"UDP", pcap(raw, udp(10524, connect))},
		{"UDP", pcap(raw, serialized(v6, &layers.UDP{DstPort: 524}, gopacket.Payload(connect)))},
	} {
		packets, warnings, err := scan(c.file)
		if err != nil || warnings != nil || len(packets) != 1 || packets[0].Via != c.via || packets[0].Kind != Request || !bytes.Equal(packets[0].Payload, connect) {
			t.Errorf("%d, %s: got %+v, %q, %v", i, c.via, packets, warnings, err)
		}
	}
	if packets, _, _ := scan(pcap(raw, udp(9, []byte("\x22\x22 is not NCP on any port")), udp(524, []byte("nor is this")))); packets != nil {
		t.Errorf("other UDP gave %+v", packets)
	}
}

func TestLayers(t *testing.T) {
	to := func(socket ipx.Socket, payload []byte) ipx.Packet {
		return ipx.AppendPacket(nil, 0, station, ipx.Addr{Socket: socket}, payload)
	}
	for last, packet := range map[gopacket.LayerType]ipx.Packet{
		layerTypeNCP:                    request,
		layerTypeRIP:                    to(ipx.SocketRIP, ipx.AppendRIPRequest(nil, 1)),
		layerTypeSAP:                    to(ipx.SocketSAP, ipx.AppendSAPQuery(nil, ipx.SAPNearestQuery, 4)),
		gopacket.LayerTypePayload:       to(0x455, []byte("NetBIOS")),
		gopacket.LayerTypeDecodeFailure: to(ipx.SocketNCP, connect[:5]),
	} {
		frame := framed(ipx.LLC8022, 3, packet)
		var types []gopacket.LayerType
		var joined []byte
		for _, layer := range gopacket.NewPacket(frame, layerTypeFrame, gopacket.Default).Layers() {
			types, joined = append(types, layer.LayerType()), append(joined, layer.LayerContents()...)
		}
		if !slices.Equal(types, []gopacket.LayerType{layerTypeFrame, layerTypeIPX, last}) || !bytes.Equal(joined, frame[:21+len(packet)]) {
			t.Errorf("want %v: got %v with %x", last, types, joined)
		}
	}
}

func TestTCPIsPutTogether(t *testing.T) {
	message := slices.Concat([]byte("DmdT\x00\x00\x00\x17\x00\x00\x00\x01\x00\x00\x00\x00"), connect)
	stream := bytes.Repeat(message, 3)
	part := func(from, to int) []byte {
		const start = 1<<32 - 30 // so that it wraps
		header := &layers.TCP{SrcPort: 40000, DstPort: 10524, Seq: start + uint32(from), FIN: to == len(stream)}
		return serialized(ipv4(layers.IPProtocolTCP), header, gopacket.Payload(stream[from:to]))
	}
	for name, c := range map[string]struct {
		segments       [][]byte
		requests, gaps int
	}{
		"in one":        {[][]byte{part(0, 69)}, 3, 0},
		"cut anywhere":  {[][]byte{part(0, 5), part(5, 30), part(30, 69)}, 3, 0},
		"sent again":    {[][]byte{part(0, 23), part(0, 23), part(10, 40), part(40, 69)}, 3, 0},
		"out of order":  {[][]byte{part(0, 5), part(10, 30), part(5, 10), part(30, 69)}, 3, 0},
		"with one lost": {[][]byte{part(0, 30), part(46, 69)}, 2, 1},
	} {
		packets, warnings, err := scan(pcap(raw, c.segments...))
		check(t, err)
		if len(packets) != c.requests+1 || len(warnings) != c.gaps || packets[c.requests].Kind != Hangup || !bytes.Equal(packets[c.requests-1].Payload, connect) {
			t.Errorf("%s: got %+v, %q", name, packets, warnings)
		}
	}
}

func TestRepliesArePaired(t *testing.T) {
	ask := func(sequence uint8) []byte {
		return framed(0, 0, ipx.AppendPacket(nil, 0, station, server, append(ncp.AppendHeader(nil, ncp.Request, sequence, 1, 1), 20)))
	}
	answer := func(kind ncp.PacketType, sequence uint8) []byte {
		return framed(0, 0, ipx.AppendPacket(nil, 0, server, station, append(ncp.AppendHeader(nil, kind, sequence, 1, 1), 0, 0)))
	}
	packets, _, err := scan(pcap(ethernet, ask(255), ask(255), answer(ncp.Working, 255), answer(ncp.Reply, 255), ask(0), ask(255),
		answer(ncp.Reply, 255), answer(ncp.Reply, 0), answer(ncp.Reply, 9)))
	check(t, err)
	var got []string
	for _, p := range packets {
		got = append(got, fmt.Sprint(p.AskedIn, p.Repeat, p.Late))
	}
	const want = "0 false false, 0 true false, 1 false false, 1 false false, 0 false false, 0 false true, 1 true false, 5 false false, 0 false false"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q", got)
	}
}

func TestTruncatedAnywhere(t *testing.T) {
	frame := framed(ipx.EthernetII, 0, request)
	for _, write := range []func(...[]byte) []byte{
		func(frames ...[]byte) []byte { return pcap(ethernet, frames...) },
		func(frames ...[]byte) []byte { return pcapng(t, frames...) },
	} {
		whole, none, one := write(frame, frame), len(write()), len(write(frame))
		for size := 4; size < len(whole); size++ {
			packets, warnings, err := scan(whole[:size])
			betweenBlocks := size == none || size == one || size == int(binary.LittleEndian.Uint32(whole[4:]))
			if err != nil || len(packets) != min(size/one, 1) || len(warnings) == 0 != betweenBlocks {
				t.Fatalf("cut to %d: %d packets, %q, %v", size, len(packets), warnings, err)
			}
		}
	}
	short := pcap(ethernet, frame[:40])
	binary.LittleEndian.PutUint32(short[36:], 60)
	if packets, warnings, _ := scan(short); packets != nil || !strings.Contains(fmt.Sprint(warnings), "tcpdump -s 0") {
		t.Errorf("past the snap length: %v, %q", packets, warnings)
	}
}

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestLengthsAreNotBelieved(t *testing.T) {
	frame := framed(ipx.EthernetII, 0, request)
	for _, whole := range [][]byte{pcap(ethernet, frame), pcapng(t, frame)} {
		for at := range len(whole) - 3 {
			for _, claim := range []uint32{0, 0x7FFFFFF0, 0xFFFFFFFC, 0x40404040} {
				file := slices.Clone(whole)
				binary.LittleEndian.PutUint32(file[at:], claim)
				if allocated := allocatedBy(func() { _, _, _ = scan(file) }); allocated > 1<<20 {
					t.Fatalf("%#x at %d allocates %d bytes", claim, at, allocated)
				}
			}
		}
	}
}

func TestAHugeFileTakesBoundedMemory(t *testing.T) {
	reader, writer := io.Pipe()
	go func() {
		defer writer.Close()
		out := pcap(ethernet)
		for i := range uint32(150_000) {
			from := station
			binary.BigEndian.PutUint32(from.Node[2:], i)
			unfinished := serialized(&layers.Ethernet{SrcMAC: from.Node[:], DstMAC: from.Node[:], EthernetType: layers.EthernetTypeIPv4},
				ipv4(layers.IPProtocolTCP), &layers.TCP{SrcPort: layers.TCPPort(i)}, gopacket.Payload("DmdT\x00\x01\x00\x00"))
			out = append(out, pcap(ethernet, framed(0, 0, ipx.AppendPacket(nil, 0, from, server, connect)), unfinished)[24:]...)
			if i%100 == 99 {
				_, _ = writer.Write(out) // the test fails if the reader has left
				out = out[:0]
			}
		}
	}()
	var memory runtime.MemStats
	_, err := Scan(reader, func(p *Packet) error {
		if p.Frame == 299_999 {
			runtime.GC()
			runtime.ReadMemStats(&memory)
		}
		return nil
	})
	if err != nil || memory.HeapAlloc == 0 || memory.HeapAlloc > 24<<20 {
		t.Errorf("%d bytes are held at the end: %v", memory.HeapAlloc, err)
	}
}
