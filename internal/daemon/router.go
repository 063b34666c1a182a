package daemon

import (
	"context"
	"slices"

	"ncpd/bindery"
	"ncpd/internal/printing/pserver"
	"ncpd/ipx"
	"ncpd/ncp"
	"ncpd/nic"
)

// openRouter puts the server on the links, and keeps the bindery told of what the router learns there.
func (d *Daemon) openRouter() error {
	a, settings, log := d.Admin, d.options.Settings, d.log
	numbers, err := loadNumbering(a.Store, settings)
	if err != nil {
		return err
	}
	internal, ports, err := numbers.assign(d.impairedLinks(), log)
	if err != nil {
		return err
	}
	if err := a.Bindery.Advertise(ipx.AppendAddr(nil, ipx.Addr{Network: internal, Node: ipx.InternalNode, Socket: ipx.SocketNCP})); err != nil {
		return err
	}
	printServer := bindery.Service{
		Type: pserver.ServiceType, Name: a.Bindery.Server().Name,
		Address: ipx.AppendAddr(nil, ipx.Addr{Network: internal, Node: ipx.InternalNode, Socket: pserver.Socket}),
	}
	a.Bindery.Learn([]bindery.Service{printServer})
	a.Router, err = ipx.NewRouter(ipx.RouterConfig{
		Name: a.Bindery.Server().Name, Internal: internal, Ports: ports, Log: log, NoNearestReplies: !settings.NearestReplies,
		Others: map[uint16]ipx.Socket{pserver.ServiceType: pserver.Socket},
		Changed: func(status ipx.Status) {
			services := []bindery.Service{printServer} // first, so that no other machine can pass for it
			for _, s := range status.Services {
				services = append(services, bindery.Service{Type: ncp.ObjectType(s.Type), Name: s.Name, Address: ipx.AppendAddr(nil, s.Addr)})
			}
			a.Bindery.Learn(services)
			if err := numbers.follow(status.Networks); err != nil {
				log.Warn("cannot keep a learned network number, so the next start will learn it again", "error", err)
			}
		},
	})
	if err != nil {
		return err
	}
	d.tasks.add(task{name: "router", run: d.runRouter})
	return nil
}

// runRouter keeps the links open until SPX has said goodbye on them, so that stations' printers look for the server at once.
func (d *Daemon) runRouter(ctx context.Context) error {
	linksOpen, closeLinks := context.WithCancel(context.WithoutCancel(ctx))
	defer closeLinks()
	defer context.AfterFunc(ctx, func() {
		d.Admin.SPX.Close()
		closeLinks()
	})()
	return d.Admin.Router.Run(linksOpen)
}

// impairedLinks wraps the links after the capture has, so that a capture shows what the cable really carried.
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
