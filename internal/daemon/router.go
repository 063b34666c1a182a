package daemon

import (
	"log/slog"

	"ncpd/internal/config"
	"ncpd/ipx"
	"ncpd/ncp"
)

// newRouter returns a router that puts the core's server on the links.
func newRouter(c *core, links []ipx.Link, settings config.Config, log *slog.Logger) (*ipx.Router, error) {
	internal, ports, err := numberNetworks(c.store, links, settings, log)
	if err != nil {
		return nil, err
	}
	var address ncp.Writer
	address.U32BE(uint32(internal))
	address.Bytes(ipx.InternalNode[:])
	address.U16BE(uint16(ipx.SocketNCP))
	if err := c.bindery.Advertise(address); err != nil {
		return nil, err
	}
	return ipx.NewRouter(ipx.RouterConfig{Name: c.bindery.Server().Name, Internal: internal, Ports: ports, Log: log})
}
