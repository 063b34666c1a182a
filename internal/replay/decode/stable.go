package decode

import (
	"fmt"

	"ncpd/internal/calls"
	"ncpd/internal/replay/capture"
	"ncpd/internal/spx"
	"ncpd/ipx"
)

const (
	masked = "*"
	// maxAliases is how many values get a number. Further ones are masked outright.
	maxAliases = 100_000
)

// isIncidental reports whether a packet depends on timing: a repeat, an acknowledgement, the
// watchdog, or what servers and routers broadcast.
func isIncidental(p *capture.Packet) bool {
	switch p.Kind {
	case capture.Working, capture.Poll, capture.PollAnswer, capture.Hangup:
		return true
	case capture.SPX:
		if p.Header.Control&spx.System != 0 && !p.Header.IsConnect() {
			return true
		}
	}
	return p.Repeat || p.Late || p.IsRouting()
}

type aliasKey struct {
	class string
	owner capture.Address
	value string
}

// alias numbers the values of each class in the order in which they appear. A value that is
// handed out anew gets a new number, so that it does not matter whether the server uses a freed one again.
func (d *decoder) alias(key aliasKey, anew bool) string {
	_, known := d.aliases[key]
	if !known && len(d.aliases) >= maxAliases {
		return masked
	}
	if !known || anew {
		d.lastAlias[key.class]++
		d.aliases[key] = d.lastAlias[key.class]
	}
	return fmt.Sprintf("%s%d", key.class, d.aliases[key])
}

func (d *decoder) address(a capture.Address) string {
	switch {
	case !d.Stable:
		return a.String()
	case a.IP.IsValid():
		return d.alias(aliasKey{class: "host", owner: a.Host()}, false)
	case a.IPX.Node == ipx.Broadcast:
		return "all"
	}
	// A station learns its network as it goes, but every server has node 1.
	host := a.Host()
	if host.IPX.Node != ipx.InternalNode {
		host.IPX.Network = 0
	}
	return d.alias(aliasKey{class: "host", owner: host}, false)
}

func (d *decoder) network(n ipx.Network) string {
	if !d.Stable || n == ipx.AllNetworks {
		return n.String()
	}
	return d.alias(aliasKey{class: "net", value: n.String()}, false)
}

var classes = map[calls.Kind]string{
	calls.Connection: "conn", calls.Object: "id", calls.DirHandle: "dir", calls.FileHandle: "file",
	calls.Semaphore: "sem", calls.Job: "job",
}

// varying are plain fields that stations or links choose afresh.
var varying = map[string]bool{
	"network": true, "node": true, "socket": true, "station_id": true, "packet": true, "delay": true, "digits": true, "time": true,
}

func (d *decoder) mask(station capture.Address, f calls.Value, value any) any {
	class, numbered := classes[f.Kind]
	switch {
	case varying[f.Name]:
		return masked
	case f.Kind == calls.Plain || f.Kind == calls.Timeout || f.Kind == calls.Secret || f.IsBlank():
		return value
	case !numbered:
		return masked
	}
	key := aliasKey{class: class, value: f.Identity()}
	if f.Kind == calls.DirHandle || f.Kind == calls.FileHandle {
		key.owner = station.Host()
	}
	return d.alias(key, f.New)
}
