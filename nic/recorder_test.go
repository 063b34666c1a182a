package nic

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/google/gopacket/pcapgo"

	"ncpd/ipx"
)

// A disk takes so many writes and fails the rest.
type disk struct {
	bytes.Buffer
	writes, room int
}

func (d *disk) Write(b []byte) (int, error) {
	if d.writes++; d.writes > d.room {
		return 0, errors.New("disk full")
	}
	return d.Buffer.Write(b)
}

func TestRecorder(t *testing.T) {
	file := &disk{room: 100}
	recorder, err := NewRecorder(file)
	if err != nil {
		t.Fatal(err)
	}
	cable := NewCable()
	card, pc := watch(t, recorder.Wrap(cable.Attach())), watch(t, cable.Attach())
	link := listen(t, "127.0.0.1:0")
	hub, dosbox := watch(t, recorder.Wrap(link)), dial(t, link)

	pc.say(ipx.LLC8022, ipx.Broadcast, "one")
	card.expect("one")
	card.say(ipx.Raw8023, pc.Node(), "two")
	dosbox.say(ipx.Tunnel, hub.Node(), "three")
	hub.expect("three")
	hub.say(ipx.Tunnel, dosbox.Node(), "four")

	if file.writes != 5 {
		t.Errorf("%d writes, want the header and one for each packet", file.writes)
	}
	reader, err := pcapgo.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		framing  ipx.Framing
		from, to ipx.Node
		text     string
	}{
		{ipx.LLC8022, pc.Node(), ipx.Broadcast, "one"},
		{ipx.Raw8023, card.Node(), pc.Node(), "two"},
		{ipx.EthernetII, dosbox.Node(), hub.Node(), "three"},
		{ipx.EthernetII, hub.Node(), dosbox.Node(), "four"},
	} {
		want := ipx.AppendFrame(nil, ipx.Frame{Framing: c.framing, Source: c.from, Destination: c.to, Packet: packetOf(c.from, c.to, c.text)})
		if c.framing == ipx.EthernetII {
			want[0], want[6] = 126, 126 // 127 would make them group addresses
		}
		if got, _, err := reader.ReadPacketData(); err != nil || !bytes.Equal(got, want) {
			t.Errorf("recorded %x, %v; want %x", got, err, want)
		}
	}
	if _, _, err := reader.ReadPacketData(); !errors.Is(err, io.EOF) {
		t.Errorf("after the last packet: %v", err)
	}
}

func TestRecorderOnAFullDisk(t *testing.T) {
	if _, err := NewRecorder(&disk{}); err == nil {
		t.Error("NewRecorder hid a write error")
	}
	recorder, err := NewRecorder(&disk{room: 2})
	if err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	recorder.Log = slog.New(slog.NewTextHandler(&log, nil))
	cable := NewCable()
	testContract(t, watch(t, recorder.Wrap(cable.Attach())), watch(t, cable.Attach()))
	if strings.Count(log.String(), "disk full") != 1 {
		t.Errorf("want one report, got:\n%s", &log)
	}
}
