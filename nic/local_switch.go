package nic

import (
	"crypto/sha3"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"runtime"

	"golang.org/x/net/ipv4"

	"ncpd/ipx"
)

// The figures of 86Box 6.
const (
	localSwitchPort = 8086
	maxSwitchSecret = 255
)

var (
	openSwitchGroup   = netip.AddrFrom4([4]byte{239, 255, 86, 86})
	secretSwitchGroup = netip.AddrFrom4([4]byte{239, 255, 80, 86})
	loopbackBroadcast = netip.AddrFrom4([4]byte{127, 255, 255, 255})
)

// JoinLocalSwitch is a card on 86Box's Local Switch, with the machines that have
// the same secret, or none. Every frame goes to this host and to the networks of
// all the IPv4 interfaces that are up now. The secret only parts groups of
// machines: its hash is sent in the clear.
func JoinLocalSwitch(secret string, node ipx.Node, log *slog.Logger) (*Virtual, error) {
	if len(secret) > maxSwitchSecret {
		return nil, fmt.Errorf("the Local Switch's secret has %d bytes, but 86Box keeps only %d: shorten it", len(secret), maxSwitchSecret)
	}
	s := &localSwitch{node: node, group: netip.AddrPortFrom(openSwitchGroup, localSwitchPort)}
	if secret != "" {
		hash := sha3.Sum256([]byte(secret))
		s.prefix, s.group = hash[:], netip.AddrPortFrom(secretSwitchGroup, localSwitchPort)
	}
	// Given a group, package net binds the port on every address and shares it.
	conn, err := listenUDP("Local Switch", "udp4", net.UDPAddrFromAddrPort(s.group))
	if err != nil {
		return nil, err
	}
	s.conn = conn
	s.senders.start()
	if err := s.addPaths(orDiscard(log)); err != nil {
		return nil, errors.Join(fmt.Errorf("joining the Local Switch: %w", err), s.close())
	}
	return &Virtual{name: "local-switch", node: node, medium: s}, nil
}

type localSwitch struct {
	node    ipx.Node
	group   netip.AddrPort
	prefix  []byte // the secret's hash, if there is one
	conn    *net.UDPConn
	paths   []switchPath
	senders senderTable

	datagram [maxDatagram]byte // the reader's own
	out      []byte            // the sender's own
}

// A switchPath is the way out through one interface.
type switchPath struct {
	conn *net.UDPConn
	to   netip.AddrPort
}

func (s *localSwitch) addPaths(log *slog.Logger) error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, via := range interfaces {
		ip := firstIPv4(via)
		if ip == nil || via.Flags&net.FlagUp == 0 || via.Flags&(net.FlagLoopback|net.FlagMulticast) == 0 {
			continue
		}
		if err := s.addPath(&via, ip); err != nil {
			log.Warn("the Local Switch does not reach an interface", "interface", via.Name, "error", err)
		}
	}
	if len(s.paths) == 0 {
		return errors.New("no interface is up with an IPv4 address: bring up loopback at least")
	}
	return nil
}

func firstIPv4(via net.Interface) net.IP {
	addresses, _ := via.Addrs() // it may have gone since it was listed
	for _, address := range addresses {
		if prefix, ok := address.(*net.IPNet); ok && prefix.IP.To4() != nil {
			return prefix.IP
		}
	}
	return nil
}

// addPath does as 86Box does: this host gets one copy, through loopback, and
// that is a broadcast where the system has one.
func (s *localSwitch) addPath(via *net.Interface, ip net.IP) error {
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: ip})
	if err != nil {
		return err
	}
	to, loopback := s.group, via.Flags&net.FlagLoopback != 0
	if loopback && (runtime.GOOS == "linux" || runtime.GOOS == "windows") {
		to = netip.AddrPortFrom(loopbackBroadcast, localSwitchPort)
	} else {
		in, out := ipv4.NewPacketConn(s.conn), ipv4.NewPacketConn(conn)
		err = errors.Join(in.JoinGroup(via, net.UDPAddrFromAddrPort(s.group)), out.SetMulticastInterface(via), out.SetMulticastLoopback(loopback))
	}
	if err != nil {
		return errors.Join(err, conn.Close())
	}
	s.paths = append(s.paths, switchPath{conn, to})
	return nil
}

func (s *localSwitch) receive() ([]byte, netip.AddrPort, error) {
	for {
		n, from, err := s.conn.ReadFromUDPAddrPort(s.datagram[:])
		if err != nil {
			return nil, from, err
		}
		// The port is shared with the other secrets, so what is not ours is no fault.
		if n < len(s.prefix) || subtle.ConstantTimeCompare(s.datagram[:len(s.prefix)], s.prefix) == 0 {
			continue
		}
		frame := s.datagram[len(s.prefix):n]
		if fitsEthernet(frame) && isFor(s.node, frame) && frameSource(frame) != s.node && !s.senders.isCopy(frame, from) {
			return frame, from, nil
		}
	}
}

// send succeeds if the frame left by any path.
func (s *localSwitch) send(frame []byte, _ netip.AddrPort) (err error) {
	s.out = append(append(s.out[:0], s.prefix...), frame...)
	sent := false
	for _, path := range s.paths {
		_, err = path.conn.WriteToUDPAddrPort(s.out, path.to)
		sent = sent || err == nil
	}
	if sent {
		return nil
	}
	return err
}

func (s *localSwitch) status() Status {
	return Status{Address: s.group.String(), Up: true, Peers: s.senders.count()}
}

func (s *localSwitch) close() error {
	s.senders.stop()
	errs := []error{s.conn.Close()}
	for _, path := range s.paths {
		errs = append(errs, path.conn.Close())
	}
	return errors.Join(errs...)
}
