package daemon

import (
	"log/slog"

	"ncpd/bindery"
	"ncpd/internal/config"
	"ncpd/ipx"
	"ncpd/ncp"
)

// newRouter returns a router that puts the core's server on the links, and
// keeps the core told of what it learns there.
func newRouter(c *core, links []ipx.Link, settings config.Config, log *slog.Logger) (*ipx.Router, error) {
	numbers, err := loadNumbering(c.store, settings)
	if err != nil {
		return nil, err
	}
	internal, ports, err := numbers.assign(links, log)
	if err != nil {
		return nil, err
	}
	if err := c.bindery.Advertise(netAddress(ipx.Addr{Network: internal, Node: ipx.InternalNode, Socket: ipx.SocketNCP})); err != nil {
		return nil, err
	}
	return ipx.NewRouter(ipx.RouterConfig{
		Name: c.bindery.Server().Name, Internal: internal, Ports: ports, Log: log, NoNearestReplies: !settings.NearestReplies,
		Changed: func(status ipx.Status) {
			services := make([]bindery.Service, len(status.Services))
			for i, s := range status.Services {
				services[i] = bindery.Service{Type: ncp.ObjectType(s.Type), Name: s.Name, Address: netAddress(s.Addr)}
			}
			c.bindery.Learn(services)
			if err := numbers.follow(status.Networks); err != nil {
				log.Warn("cannot keep a learned network number, so the next start will learn it again", "error", err)
			}
		},
	})
}

// netAddress returns the value of a NET_ADDRESS property.
func netAddress(a ipx.Addr) []byte {
	var value ncp.Writer
	value.U32BE(uint32(a.Network))
	value.Bytes(a.Node[:])
	value.U16BE(uint16(a.Socket))
	return value
}
