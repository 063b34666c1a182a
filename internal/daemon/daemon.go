package daemon

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"time"

	"ncpd/internal/config"
	"ncpd/internal/dosfiles"
	"ncpd/internal/host/datadir"
	"ncpd/internal/host/loglimit"
	"ncpd/internal/operate/admin"
	"ncpd/internal/printing"
	"ncpd/internal/printing/pserver"
	"ncpd/internal/spx"
	"ncpd/ipx"
	"ncpd/ncp"
	"ncpd/ncp/server"
	"ncpd/nic"
)

// startPatience lets a command that has the store open finish first.
const startPatience = 3 * time.Second

// Options are what a server starts from.
type Options struct {
	Dir      string
	Settings config.Config
	Links    []ipx.Link // besides those in the settings; the daemon closes them
	Log      *slog.Logger
	Program  string // its name and version, for backups

	// FirstPassword is asked for SUPERVISOR's password if there is none yet.
	FirstPassword func() string
	// DefaultHTTP is the console's address if the settings name none. Without either, there is no console.
	DefaultHTTP string
	// Adopt names volumes that are whatever folder is at their paths, such as stand-ins.
	Adopt []string
	// NoAdminSocket keeps commands out, and real sockets out of a test with fake time.
	NoAdminSocket bool
	// NoDOSPrograms leaves SYS:LOGIN and SYS:PUBLIC alone.
	NoDOSPrograms bool
	// NoPrinting keeps every queue's output and command from being opened.
	NoPrinting bool
}

// A Daemon is a running server.
type Daemon struct {
	Admin *admin.Admin // has the router, the NCP server and the print server too

	tasks    tasks
	options  Options
	log      *slog.Logger
	links    []ipx.Link
	recorder *nic.Recorder       // nil unless a capture was asked for
	bound    map[string][]string // changes only while the server starts

	stop context.CancelFunc
	done chan struct{}
	err  error // set before done is closed
}

// Start returns once the server answers.
func Start(options Options) (*Daemon, error) {
	ctx, stop := context.WithCancel(context.Background())
	limiter := loglimit.New(options.Log, "call") // the lines of --trace are never left out
	d := &Daemon{
		options: options,
		log:     limiter.Logger(),
		links:   slices.Clone(options.Links),
		bound:   map[string][]string{},
		stop:    stop,
		done:    make(chan struct{}),
	}
	// Each step adds the tasks that run and close what it has opened.
	for _, open := range []func() error{
		d.openDataFolder,
		d.openDOSPrograms,
		d.openLinks,
		d.openCapture,
		d.openRouter,
		d.openNCP,
		d.openPrinting,
		d.openPrintServer,
		d.openIP,
		d.openConsole,
		d.openAdminSocket,
		d.openBackups,
	} {
		if err := open(); err != nil {
			stop()
			defer limiter.Flush()
			return nil, errors.Join(err, d.closeLinks(), d.tasks.close())
		}
	}
	go func() {
		defer close(d.done)
		defer limiter.Flush()
		d.err = errors.Join(d.tasks.run(ctx), d.tasks.close())
	}()
	return d, nil
}

func (d *Daemon) path(name string) string { return filepath.Join(d.options.Dir, name) }

func (d *Daemon) openDataFolder() (err error) {
	d.options.Dir, err = filepath.Abs(d.options.Dir)
	if err != nil {
		return err
	}
	dir, settings := d.options.Dir, d.options.Settings
	d.warnOf(admin.UnwritableVolumes(WrittenVolumes(dir, settings)))
	d.Admin, err = openServices(dir, settings, d.options.Adopt, startPatience, d.log)
	if err != nil {
		return err
	}
	d.tasks.add(task{name: "data folder", close: func() error { return closeServices(d.Admin) }})
	return emptyScratch(d.path(datadir.Scratch))
}

func (d *Daemon) openDOSPrograms() error {
	if !d.options.NoDOSPrograms {
		keeper := dosfiles.Install(d.path(datadir.SYS), d.path(datadir.DOSRecord), d.log)
		d.tasks.add(task{name: "DOS programs", run: neverFailing(keeper.Watch)})
	}
	return nil
}

func (d *Daemon) openNCP() error {
	settings := d.options.Settings
	ncp := server.New(server.Config{
		Services: server.Services{
			Bindery: d.Admin.Bindery, Queues: d.Admin.Queues, Printers: d.Admin.Printers, Volumes: d.Admin.Volumes, Gate: d.Admin.Gate,
			Accounting: d.Admin.Accounting,
			Location:   settings.TimeZone.Location, SerialNumber: settings.SerialNumber.BCD, SpoolDir: d.path(datadir.Scratch),
			AllowUnencryptedPasswords: settings.AllowUnencryptedPasswords, Down: d.stop, Log: d.log,
		},
		Trace: settings.Trace, LargePackets: settings.LargePackets, PacketBurst: settings.PacketBurst,
		FirstPoll: settings.Watchdog.FirstPoll.Duration, PollInterval: settings.Watchdog.Interval.Duration, Polls: settings.Watchdog.Polls.N,
	})
	d.tasks.add(task{name: "NCP", close: func() error {
		ncp.Close()
		return nil
	}})
	ncp.ServeIPX(d.Admin.Router)
	d.Admin.Server = ncp
	err := giveFirstPassword(d.Admin, d.options.FirstPassword)
	d.Admin.Log = d.log // the first password is nobody's change
	return err
}

func (d *Daemon) openPrinting() error {
	settings := d.options.Settings
	d.Admin.Printer = printing.New(printing.Config{
		Queues: d.Admin.Queues, Printers: d.Admin.Printers, Bindery: d.Admin.Bindery, Tell: d.Admin.Server.Tell, Pretend: d.options.NoPrinting,
		CodePage: settings.CodePage.Page, ScratchDir: d.path(datadir.Scratch), Log: d.log,
		MaxServersActive: settings.Printing.MaxServersActive.N, PollTime: settings.Printing.PollTime.Duration, ForcePoll: settings.Printing.ForcePoll,
	})
	if !d.options.NoPrinting {
		d.warnOf(d.Admin.UnwritableOutputs())
		d.tasks.add(task{name: "printing", run: neverFailing(d.Admin.Printer.Run)})
	}
	return nil
}

func (d *Daemon) openPrintServer() error {
	listener := spx.Listen(d.Admin.Router, pserver.Socket)
	server := &pserver.Server{
		Bindery: d.Admin.Bindery, Printers: d.Admin.Printers, Scheduler: d.Admin.Printer, Log: d.log, LoginAt: d.Admin.Server.LoginAt,
	}
	d.Admin.SPX = listener
	d.tasks.add(task{name: "print server", run: neverFailing(func(ctx context.Context) { server.Serve(ctx, listener) })})
	return nil
}

func (d *Daemon) openAdminSocket() error {
	if d.options.NoAdminSocket {
		return nil
	}
	socket, err := admin.Listen(d.path(datadir.Scratch), d.Admin)
	if socket != nil {
		d.tasks.add(task{name: "admin socket", close: socket.Close})
	}
	return err
}

func (d *Daemon) warnOf(problems []string) {
	for _, problem := range problems {
		d.log.Warn(problem)
	}
}

// noteBound keeps an address for Bound.
func (d *Daemon) noteBound(key, address string) { d.bound[key] = append(d.bound[key], address) }

// Bound returns the addresses that the server has opened, under their keys in the settings.
func (d *Daemon) Bound() map[string][]string { return d.bound }

// Name returns the server's name.
func (d *Daemon) Name() string { return d.Admin.Bindery.Server().Name }

// Done is closed when the server has stopped, as it does if a link fails for good.
func (d *Daemon) Done() <-chan struct{} { return d.done }

// Stop says goodbye on the links, finishes the running calls and closes the store.
func (d *Daemon) Stop() error {
	d.stop()
	<-d.done
	return d.err
}

const (
	farewell = "The server is going down. Save your work elsewhere."
	// farewellTime lets the shells fetch the message: the server sends only word that there is one.
	farewellTime = 2 * time.Second
)

// WarnStations tells those who are logged in that the server is about to stop.
func (d *Daemon) WarnStations() {
	if len(d.Admin.Server.Broadcast(farewell, func(int, ncp.ObjectID) bool { return true })) == 0 {
		return
	}
	select {
	case <-time.After(farewellTime):
	case <-d.done:
	}
}
