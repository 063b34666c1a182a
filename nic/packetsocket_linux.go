package nic

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"sync/atomic"

	"github.com/mdlayher/packet"
	"github.com/vishvananda/netlink"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"

	"ncpd/ipx"
)

// A packetSocket is an AF_PACKET socket for one interface index and MAC address.
// Package packet opens it, but it makes its own system calls, since
// packet.Conn's ReadFrom and WriteTo allocate.
type packetSocket struct {
	index    int
	node     ipx.Node
	closed   atomic.Bool
	replaced chan struct{} // closed when the card has a newer socket

	// Each lock also keeps the socket open during its system call.
	inMu  sync.Mutex // guards in
	in    receiver
	outMu sync.Mutex // guards out, whose holding changes under both
	out   transmitter
}

func openPacketSocket(attrs *netlink.LinkAttrs) (*packetSocket, error) {
	s := &packetSocket{index: attrs.Index, node: ipx.Node(attrs.HardwareAddr), replaced: make(chan struct{})}
	filter, err := bpf.Assemble(frameFilter(s.node))
	if err != nil {
		return nil, err
	}
	// It gets its protocol last: a socket that has one stays deaf if its interface comes up while its ring is made.
	conn, err := packet.Listen(&net.Interface{Index: s.index}, packet.Raw, 0, &packet.Config{Filter: filter})
	if errors.Is(err, os.ErrPermission) {
		program, _ := os.Executable()
		return nil, fmt.Errorf("opening %s needs CAP_NET_RAW (%w): run sudo setcap cap_net_raw+ep %q", attrs.Name, os.ErrPermission, program)
	} else if err != nil {
		return nil, fmt.Errorf("opening %s: %w", attrs.Name, err)
	}
	fd, err := leavePoller(conn)
	if err != nil {
		return nil, err
	}
	if err := s.in.init(fd); err != nil {
		return nil, fmt.Errorf("opening %s: %w", attrs.Name, errors.Join(err, unix.Close(fd)))
	}
	s.out.init(fd)
	// No other protocol hears all four framings, or frames that leave this host.
	everything := binary.NativeEndian.Uint16([]byte{0, unix.ETH_P_ALL})
	if err := unix.Bind(fd, &unix.SockaddrLinklayer{Protocol: everything, Ifindex: s.index}); err != nil {
		return nil, fmt.Errorf("opening %s: %w", attrs.Name, errors.Join(err, s.in.close()))
	}
	return s, nil
}

// leavePoller closes conn, and returns a descriptor of its socket that Go's poller does not watch.
func leavePoller(conn *packet.Conn) (fd int, err error) {
	defer conn.Close()
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	controlErr := raw.Control(func(own uintptr) { fd, err = unix.FcntlInt(own, unix.F_DUPFD_CLOEXEC, 0) })
	return fd, errors.Join(controlErr, err)
}

// read has the frames that came together answered together, if that is asked for.
func (s *packetSocket) read(buf []byte, batchWrites bool) (int, error) {
	s.inMu.Lock()
	defer s.inMu.Unlock()
	if s.closed.Load() {
		return 0, net.ErrClosed
	}
	if s.in.isEmpty() {
		s.holdWrites(false)
	}
	n, err := s.in.read(buf)
	if batchWrites && !s.in.isEmpty() {
		s.holdWrites(true)
	}
	return n, err
}

// holdWrites needs inMu.
func (s *packetSocket) holdWrites(hold bool) {
	if s.out.holding != hold {
		s.outMu.Lock()
		defer s.outMu.Unlock()
		s.out.holding = hold
		s.out.flush()
	}
}

func (s *packetSocket) flush() {
	s.outMu.Lock()
	defer s.outMu.Unlock()
	s.out.flush() // a closed socket holds nothing
}

func (s *packetSocket) write(p ipx.Packet, to ipx.Hop) error {
	s.outMu.Lock()
	defer s.outMu.Unlock()
	if s.closed.Load() {
		return net.ErrClosed
	}
	return s.out.add(ipx.Frame{Framing: to.Framing, Destination: to.Node, Source: s.node, Packet: p})
}

func (s *packetSocket) close() error {
	if s.closed.Swap(true) {
		return nil
	}
	err := s.in.interrupt()
	s.inMu.Lock()
	defer s.inMu.Unlock()
	s.outMu.Lock()
	defer s.outMu.Unlock()
	s.out.flush()
	return errors.Join(err, s.in.close())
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
