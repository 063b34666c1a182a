package daemon

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"ncpd/bindery"
	"ncpd/internal/config"
	"ncpd/internal/operate/admin"
	"ncpd/ipx"
	"ncpd/ncp"
	"ncpd/ncp/client"
	"ncpd/nic"
)

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func startOn(b *testing.B, dir string, cable *nic.Cable) *Daemon {
	d, err := Start(Options{
		Dir: dir, Settings: config.Default(), Links: []ipx.Link{cable.Attach()}, Log: slog.New(slog.DiscardHandler),
		NoAdminSocket: true, FirstPassword: func() string { return "SECRET" },
	})
	must(b, err)
	return d
}

// populate makes so many queues, each one job short of full, and a hundred objects for each.
func populate(b *testing.B, d *Daemon, queues int) {
	var all sync.WaitGroup
	for n := range queues {
		all.Go(func() {
			name := fmt.Sprint("Q", n)
			_, err := admin.AddQueue.Call(d.Admin, admin.NewQueue{QueueChange: admin.QueueChange{Queue: name}})
			queue, findErr := d.Admin.Bindery.As(ncp.Supervisor).Find(bindery.Ref{Type: ncp.TypePrintQueue, Name: bindery.NameOf(name)})
			err = errors.Join(err, findErr, d.Admin.Bindery.Change(ncp.Supervisor, func(e bindery.Editor) (err error) {
				for i := 1; i < 100 && err == nil; i++ {
					_, err = e.Create(bindery.Ref{Type: ncp.TypeUser, Name: bindery.NameOf(fmt.Sprint("U", n, "_", i))}, 0, 0x31)
				}
				return err
			}))
			for i := 1; i < 250 && err == nil; i++ {
				_, err = d.Admin.Queues.Host().Submit(queue.ID, 0, ncp.NewTicket("Waiting"), strings.NewReader("text"))
			}
			if err != nil {
				b.Error(err)
			}
		})
	}
	all.Wait()
}

// BenchmarkScale compares 100,000 objects and 1,000 full queues with a tenth of that.
func BenchmarkScale(b *testing.B) {
	for _, queues := range []int{100, 1000} {
		dir, cable := b.TempDir(), nic.NewCable()
		d := startOn(b, dir, cable)
		populate(b, d, queues)
		b.Run(fmt.Sprint("start/queues=", queues), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				must(b, d.Stop())
				b.StartTimer()
				d = startOn(b, dir, cable)
			}
		})
		station := client.New(cable.Attach())
		for name, call := range scaleCalls(b, station, queues/2) {
			b.Run(fmt.Sprint(name, "/queues=", queues), func(b *testing.B) {
				for b.Loop() {
					must(b, call())
				}
			})
		}
		must(b, errors.Join(station.Close(), d.Stop()))
	}
}

func scaleCalls(b *testing.B, station *client.Workstation, middle int) map[string]func() error {
	ctx := b.Context()
	conn, err := station.Attach(ctx, "")
	must(b, err)
	must(b, conn.Login(ctx, client.User("SUPERVISOR"), "SECRET"))
	queue, err := conn.Queue(ctx, client.PrintQueue(fmt.Sprint("Q", middle)))
	must(b, err)
	user := client.User(fmt.Sprint("U", middle, "_1"))
	second := func(_ any, err error) error { return err }
	return map[string]func() error{
		"find":         func() error { return second(conn.Find(ctx, user)) },
		"property":     func() error { return second(conn.Members(ctx, client.Group("EVERYONE"), "GROUP_MEMBERS")) },
		"scan servers": func() error { return second(conn.Objects(ctx, client.Name{Type: ncp.TypeFileServer, Name: "*"})) },
		"scan prefix":  func() error { return second(conn.Objects(ctx, client.User(fmt.Sprint("U", middle, "_1?")))) },
		"scan suffix":  func() error { return second(conn.Objects(ctx, client.User("*NOBODY"))) },
		"read job":     func() error { return second(queue.Job(ctx, 200)) },
		"login":        func() error { return conn.Login(ctx, client.User("SUPERVISOR"), "SECRET") },
		"rename": func() error {
			return errors.Join(conn.Rename(ctx, user, "OTHER"), conn.Rename(ctx, client.User("OTHER"), user.Name))
		},
		"add and remove job": func() error {
			number, err := queue.Submit(ctx, ncp.NewTicket(""), strings.NewReader("text"))
			return errors.Join(err, queue.Remove(ctx, number))
		},
	}
}
