package daemon

import (
	"slices"

	"ncpd/bindery"
	"ncpd/ipx"
	"ncpd/ncp"
	"ncpd/nic"
)

// openRouter puts the server on the links, and keeps the bindery told of what the router learns there.
func (d *Daemon) openRouter() error {
	c, settings, log := d.core, d.options.Settings, d.log
	numbers, err := loadNumbering(c.store, settings)
	if err != nil {
		return err
	}
	internal, ports, err := numbers.assign(d.impairedLinks(), log)
	if err != nil {
		return err
	}
	if err := c.bindery.Advertise(ipx.AppendAddr(nil, ipx.Addr{Network: internal, Node: ipx.InternalNode, Socket: ipx.SocketNCP})); err != nil {
		return err
	}
	d.Admin.Router, err = ipx.NewRouter(ipx.RouterConfig{
		Name: c.bindery.Server().Name, Internal: internal, Ports: ports, Log: log, NoNearestReplies: !settings.NearestReplies,
		Changed: func(status ipx.Status) {
			services := make([]bindery.Service, len(status.Services))
			for i, s := range status.Services {
				services[i] = bindery.Service{Type: ncp.ObjectType(s.Type), Name: s.Name, Address: ipx.AppendAddr(nil, s.Addr)}
			}
			c.bindery.Learn(services)
			if err := numbers.follow(status.Networks); err != nil {
				log.Warn("cannot keep a learned network number, so the next start will learn it again", "error", err)
			}
		},
	})
	if err != nil {
		return err
	}
	d.tasks.add(task{name: "router", run: d.Admin.Router.Run})
	return nil
}

// impairedLinks lie outside the capture, which so shows what the cable carried.
func (d *Daemon) impairedLinks() []ipx.Link {
	how, links := d.options.Settings.Impair.Impairment, slices.Clone(d.links)
	if how != (nic.Impairment{}) {
		d.log.Warn("the links are impaired on purpose", "loss", how.Loss, "duplicate", how.Duplicate, "reorder", how.Reorder, "seed", how.Seed)
		for i, link := range links {
			links[i] = nic.Impair(link, how)
		}
	}
	return links
}
