//go:build !linux

package nic

import (
	"fmt"
	"log/slog"
	"runtime"
)

func openCard(name string, _ *slog.Logger) (card, error) {
	return nil, fmt.Errorf("cannot open %q: raw Ethernet needs Linux; on %s, use a tunnel such as --udp-ethernet", name, runtime.GOOS)
}

func openTap(name string, _ *slog.Logger) (frameConn, error) {
	return nil, fmt.Errorf("cannot open %q: a TAP needs Linux; on %s, use a tunnel such as --udp-ethernet", name, runtime.GOOS)
}
