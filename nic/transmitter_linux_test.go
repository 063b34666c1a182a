package nic

import (
	"errors"
	"testing"

	"golang.org/x/sys/unix"

	"ncpd/ipx"
)

func TestEachLostFrameIsReported(t *testing.T) {
	out := &transmitter{holding: true}
	out.init(-1)
	frame := ipx.Frame{Packet: packetOf(ipx.Node{1}, ipx.Node{2}, "lost")}
	must(t, errors.Join(out.add(frame), out.add(frame)))
	out.flush()
	for n, want := range []error{unix.EBADF, unix.EBADF, nil} {
		if err := out.add(frame); !errors.Is(err, want) {
			t.Errorf("write %d after two losses gave %v", n, err)
		}
	}
}
