//go:build !linux

package nic

import (
	"fmt"
	"log/slog"
	"runtime"
)

func openCard(name string, _ *slog.Logger) (card, error) {
	return nil, fmt.Errorf("cannot open %q: raw Ethernet needs Linux; on %s, use the DOSBox tunnel", name, runtime.GOOS)
}
