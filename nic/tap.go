package nic

import (
	"context"
	"log/slog"

	"ncpd/ipx"
)

// OpenTap is a card at the far end of a TAP interface, on Linux, as a virtual
// machine's would be. It hears what the host sends or bridges into the interface.
//
// A TAP that exists is used as it is, which its owner may do without privilege.
// Otherwise one is made, which needs CAP_NET_ADMIN and lasts until Close. If
// the interface is deleted, Read opens it again.
func OpenTap(name string, node ipx.Node, log *slog.Logger) (*Virtual, error) {
	return openReopening(context.Background(), "tap:", name, node, log, func(context.Context) (frameConn, error) {
		return openTap(name, orDiscard(log))
	})
}
