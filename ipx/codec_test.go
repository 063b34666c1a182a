package ipx_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"testing"

	"ncpd/ipx"
)

var (
	ethernetFramings = []ipx.Framing{ipx.EthernetII, ipx.Raw8023, ipx.LLC8022, ipx.SNAP}

	alice = ipx.Addr{Network: 0x22, Node: ipx.Node{2, 0, 0, 0, 0, 0xA1}, Socket: 0x4003}
	bob   = ipx.Addr{Network: 0xABCD0001, Node: ipx.InternalNode, Socket: ipx.SocketNCP}
)

// samplePacket is from alice to bob, with the payload "hi!".
const samplePacket = "ffff 0021 00 11 abcd0001 000000000001 0451 00000022 0200000000a1 4003 686921"

func unhex(t testing.TB, text string) []byte {
	t.Helper()
	b, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestPacket(t *testing.T) {
	want := unhex(t, samplePacket)
	if got := ipx.AppendPacket(nil, ipx.TypeNCP, alice, bob, []byte("hi!")); !bytes.Equal(got, want) {
		t.Errorf("AppendPacket = %x, want %x", got, want)
	}
	p, err := ipx.Parse(append(want, "padding"...))
	if err != nil {
		t.Fatal(err)
	}
	if p.Source() != alice || p.Destination() != bob || p.Type() != ipx.TypeNCP || string(p.Payload()) != "hi!" {
		t.Errorf("Parse gave %v to %v, type %d, %q", p.Source(), p.Destination(), p.Type(), p.Payload())
	}
	if got := bob.String(); got != "ABCD0001:000000000001:0451" {
		t.Errorf("String = %s", got)
	}
	want[3] = ipx.HeaderSize - 1
	if _, err := ipx.Parse(want); !errors.Is(err, ipx.ErrMalformed) {
		t.Errorf("a length shorter than the header gave %v", err)
	}
}

func TestFrames(t *testing.T) {
	const addresses = "ffffffffffff 0200000000a1"
	for _, c := range []struct {
		framing  ipx.Framing
		vlan     uint16
		envelope string
	}{
		{ipx.EthernetII, 0, "8137"},
		{ipx.Raw8023, 0, "0021"},
		{ipx.LLC8022, 0, "0024 e0e003"},
		{ipx.SNAP, 0, "0029 aaaa03 000000 8137"},
		{ipx.LLC8022, 104, "8100 0068 0024 e0e003"},
	} {
		bare := unhex(t, addresses+c.envelope+samplePacket)
		padded := append(slices.Clone(bare), make([]byte, 60-len(bare))...)
		for _, b := range [][]byte{bare, padded} {
			frame, err := ipx.ParseFrame(b)
			if err != nil || frame.Framing != c.framing || frame.VLAN != c.vlan || frame.Source != alice.Node ||
				frame.Destination != ipx.Broadcast || !bytes.Equal(frame.Packet, unhex(t, samplePacket)) {
				t.Fatalf("ParseFrame(%x) = %+v, %v", b, frame, err)
			}
			if got := ipx.AppendFrame([]byte("kept"), frame); !bytes.Equal(got, append([]byte("kept"), padded...)) {
				t.Errorf("AppendFrame = %x, want %x after the prefix", got, padded)
			}
		}
		for n := range bare {
			if _, err := ipx.ParseFrame(bare[:n]); !errors.Is(err, ipx.ErrMalformed) {
				t.Errorf("%v cut to %d bytes gave %v", c.framing, n, err)
			}
		}
	}
	for _, envelope := range []string{"0800", "05dd", "0024 424203", "0029 aaaa03 080007 809b"} {
		if _, err := ipx.ParseFrame(unhex(t, addresses+envelope+samplePacket)); !errors.Is(err, ipx.ErrNotIPX) {
			t.Errorf("envelope %s gave %v, want ErrNotIPX", envelope, err)
		}
	}
}

func TestFramingNames(t *testing.T) {
	for framing, name := range map[ipx.Framing]string{
		ipx.EthernetII: "Ethernet_II", ipx.Raw8023: "Ethernet_802.3", ipx.LLC8022: "Ethernet_802.2",
		ipx.SNAP: "Ethernet_SNAP", ipx.Tunnel: "Tunnel",
	} {
		if text, err := framing.MarshalText(); err != nil || string(text) != name || framing.String() != name {
			t.Errorf("%v marshals as %q, %v; want %s", framing, text, err, name)
		}
		var got ipx.Framing
		if err := got.UnmarshalText([]byte(strings.ToUpper(name))); err != nil || got != framing {
			t.Errorf("%s reads as %v, %v", name, got, err)
		}
	}
	if err := new(ipx.Framing).UnmarshalText([]byte("Token-Ring")); err == nil || !strings.Contains(err.Error(), "Ethernet_802.2") {
		t.Errorf("an unknown name gave %v, want the known ones", err)
	}
	if _, err := ipx.Framing(9).MarshalText(); err == nil {
		t.Error("an unknown framing marshalled")
	}
}

func TestQueriesAndLongNames(t *testing.T) {
	if got := ipx.AppendRIPRequest(nil, 0xABCD0001); !bytes.Equal(got, unhex(t, "0001 abcd0001 ffff ffff")) {
		t.Errorf("RIP request = %x", got)
	}
	if got := ipx.AppendSAPQuery(nil, ipx.SAPNearestQuery, ipx.ServiceFileServer); !bytes.Equal(got, unhex(t, "0003 0004")) {
		t.Errorf("SAP query = %x", got)
	}
	sap, err := ipx.ParseSAP(ipx.AppendSAPResponse(nil, ipx.SAPGeneralResponse, ipx.Service{Name: strings.Repeat("X", 60), Addr: bob}))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := slices.Collect(sap.Services()), []ipx.Service{{Name: strings.Repeat("X", 47), Addr: bob}}; !slices.Equal(got, want) {
		t.Errorf("services = %v, want %v", got, want)
	}
}

// FuzzCodecs checks that whatever decodes is encoded to the same meaning.
func FuzzCodecs(f *testing.F) {
	for i, payload := range [][]byte{
		ipx.AppendRIPRequest(nil, ipx.AllNetworks),
		ipx.AppendRIPResponse(nil, ipx.Route{Network: 1, Hops: 1, Ticks: 2}),
		ipx.AppendSAPQuery(nil, ipx.SAPNearestQuery, ipx.ServiceAll),
		ipx.AppendSAPResponse(nil, ipx.SAPGeneralResponse, ipx.Service{Name: "FS1"}),
	} {
		f.Add(ipx.AppendFrame(nil, ipx.Frame{Framing: ethernetFramings[i], Packet: ipx.AppendPacket(nil, 0, alice, bob, payload)}))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		frame, err := ipx.ParseFrame(b[:min(len(b), 1500)])
		if err != nil {
			if !errors.Is(err, ipx.ErrMalformed) {
				t.Fatalf("%v does not wrap ErrMalformed", err)
			}
			return
		}
		again, err := ipx.ParseFrame(ipx.AppendFrame(nil, frame))
		if err != nil || again.Framing != frame.Framing || again.VLAN != frame.VLAN || !bytes.Equal(again.Packet, frame.Packet) {
			t.Fatalf("%+v became %+v, %v", frame, again, err)
		}
		if rip, err := ipx.ParseRIP(frame.Packet.Payload()); err == nil && len(slices.Collect(rip.Routes())) == 0 {
			t.Error("RIP with no route")
		}
		if sap, err := ipx.ParseSAP(frame.Packet.Payload()); err == nil {
			response := sap.Operation() == ipx.SAPGeneralResponse || sap.Operation() == ipx.SAPNearestResponse
			if n := len(slices.Collect(sap.Services())); (n > 0) != response {
				t.Errorf("SAP operation %d with %d services", sap.Operation(), n)
			}
		}
	})
}
