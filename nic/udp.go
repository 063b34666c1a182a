package nic

import (
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"
)

// maxDatagram is room for any datagram. Windows fails the read of one that
// does not fit.
const maxDatagram = 1 << 16

// family keeps 0.0.0.0 to IPv4, which package net would take for IPv6 as well.
func family(network string, ip net.IP) string {
	if ip.To4() != nil {
		return network + "4"
	}
	return network
}

func listenUDP(what, network string, local *net.UDPAddr) (*net.UDPConn, error) {
	conn, err := net.ListenUDP(network, local)
	if err != nil {
		return nil, listenError(what, err)
	}
	// The default sizes work too, but hold less of a burst.
	_ = conn.SetReadBuffer(socketBuffer)
	_ = conn.SetWriteBuffer(socketBuffer)
	return conn, nil
}

func listenError(what string, err error) error {
	switch {
	case errors.Is(err, os.ErrPermission):
		return fmt.Errorf("%s: %w: choose a port from 1024 up", what, err)
	case errors.Is(err, syscall.EADDRINUSE):
		return fmt.Errorf("%s: %w: stop the program that has the port, or choose another", what, err)
	case errors.Is(err, syscall.EADDRNOTAVAIL):
		return fmt.Errorf("%s: %w: give one of this host's own addresses, or 0.0.0.0 for all", what, err)
	}
	return fmt.Errorf("%s: %w", what, err)
}

// writeConnected sends a datagram on a connected socket, whether or not
// anybody is at the other end.
func writeConnected(conn *net.UDPConn, datagram []byte) error {
	_, err := conn.Write(datagram)
	if farEndAway(err) {
		// That was news of an earlier datagram, and this one has not left.
		if _, err = conn.Write(datagram); farEndAway(err) {
			return nil // lost, as on a cable
		}
	}
	return err
}

// farEndAway reports whether err is an ICMP message about an earlier datagram,
// which a connected socket hands, once, to its next read or write.
func farEndAway(err error) bool {
	return errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.EHOSTUNREACH) || errors.Is(err, syscall.ENETUNREACH)
}
