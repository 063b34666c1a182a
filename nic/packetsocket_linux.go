package nic

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/mdlayher/packet"
	"github.com/vishvananda/netlink"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"

	"ncpd/ipx"
)

// A packetSocket is an AF_PACKET socket for one interface index and MAC address.
// It makes its own system calls, from functions made once, since packet.Conn's
// ReadFrom and WriteTo allocate.
type packetSocket struct {
	conn     *packet.Conn
	raw      syscall.RawConn
	index    int
	node     ipx.Node
	closed   atomic.Bool
	replaced chan struct{} // closed when the card has a newer socket

	in struct { // the reader's own
		call func(fd uintptr) bool
		buf  []byte
		n    int
		err  error
	}
	out struct {
		sync.Mutex // guards frame and err
		call       func(fd uintptr) bool
		frame      []byte
		err        error
	}
}

func openPacketSocket(attrs *netlink.LinkAttrs) (*packetSocket, error) {
	s := &packetSocket{index: attrs.Index, node: ipx.Node(attrs.HardwareAddr), replaced: make(chan struct{})}
	filter, err := bpf.Assemble(frameFilter(s.node))
	if err != nil {
		return nil, err
	}
	// No other protocol hears all four framings, or frames that leave this host.
	s.conn, err = packet.Listen(&net.Interface{Index: s.index}, packet.Raw, unix.ETH_P_ALL, &packet.Config{Filter: filter})
	if errors.Is(err, os.ErrPermission) {
		program, _ := os.Executable()
		return nil, fmt.Errorf("opening %s needs CAP_NET_RAW (%w): run sudo setcap cap_net_raw+ep %q", attrs.Name, os.ErrPermission, program)
	} else if err != nil {
		return nil, fmt.Errorf("opening %s: %w", attrs.Name, err)
	}
	if s.raw, err = s.conn.SyscallConn(); err != nil {
		s.conn.Close()
		return nil, err
	}
	// The default size only loses more of a burst.
	_ = s.raw.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_RCVBUF, socketBuffer) })

	s.in.call = func(fd uintptr) bool {
		s.in.n, s.in.err = unix.Read(int(fd), s.in.buf)
		return !errors.Is(s.in.err, unix.EAGAIN)
	}
	s.out.call = func(fd uintptr) bool {
		_, s.out.err = unix.Write(int(fd), s.out.frame)
		return true // a full queue loses the frame rather than stall the sender
	}
	return s, nil
}

func (s *packetSocket) read(buf []byte) (int, error) {
	s.in.buf = buf
	if err := s.raw.Read(s.in.call); err != nil {
		return 0, err
	}
	return s.in.n, s.in.err
}

func (s *packetSocket) write(p ipx.Packet, to ipx.Hop) error {
	s.out.Lock()
	defer s.out.Unlock()
	s.out.frame = ipx.AppendFrame(s.out.frame[:0], ipx.Frame{Framing: to.Framing, Destination: to.Node, Source: s.node, Packet: p})
	if err := s.raw.Write(s.out.call); err != nil {
		return err
	}
	return s.out.err
}

func (s *packetSocket) close() error {
	if s.closed.Swap(true) {
		return nil
	}
	return s.conn.Close()
}

// frameFilter has the kernel pass only IPX frames that are for node or for
// everyone, and that belong to no VLAN: a VLAN is served through its own
// interface. It passes outgoing frames too, which is how an emulator or a client
// on this host is heard. The kernel never shows a socket its own.
func frameFilter(node ipx.Node) []bpf.Instruction {
	accept, reject := bpf.RetConstant{Val: ipx.MaxFrame}, bpf.RetConstant{}
	load := func(offset uint32, size int) bpf.Instruction { return bpf.LoadAbsolute{Off: offset, Size: size} }
	skipIf := func(value uint32, n uint8) bpf.Instruction {
		return bpf.JumpIf{Cond: bpf.JumpEqual, Val: value, SkipTrue: n}
	}
	skipUnless := func(value uint32, n uint8) bpf.Instruction {
		return bpf.JumpIf{Cond: bpf.JumpEqual, Val: value, SkipFalse: n}
	}
	return []bpf.Instruction{
		// The kernel has moved any tag out of the frame. ID 0 is only a priority.
		bpf.LoadExtension{Num: bpf.ExtVLANTagPresent}, skipIf(0, 3),
		bpf.LoadExtension{Num: bpf.ExtVLANTag}, bpf.JumpIf{Cond: bpf.JumpBitsSet, Val: 0x0FFF, SkipFalse: 1},
		reject,

		// The destination.
		load(0, 4), skipUnless(binary.BigEndian.Uint32(node[:]), 2),
		load(4, 2), skipIf(uint32(binary.BigEndian.Uint16(node[4:])), 5),
		load(0, 4), skipUnless(0xFFFFFFFF, 2),
		load(4, 2), skipIf(0xFFFF, 1),
		reject,

		// Ethernet II, or else a length.
		load(12, 2), skipUnless(0x8137, 1),
		accept,
		bpf.JumpIf{Cond: bpf.JumpGreaterThan, Val: ethernetMTU, SkipFalse: 1},
		reject,

		// Raw 802.3 and 802.2.
		load(14, 2), skipIf(0xFFFF, 1), skipUnless(0xE0E0, 1),
		accept,

		// SNAP.
		load(14, 4), skipUnless(0xAAAA0300, 3),
		load(18, 4), skipUnless(0x00008137, 1),
		accept,
		reject,
	}
}
