package main

import (
	"crypto/rand"
	"log/slog"
	"os"

	"ncpd/internal/config"
	"ncpd/internal/daemon"
)

const supervisorPasswordVariable = "NCPD_SUPERVISOR_PASSWORD"

type serveCommand struct {
	Name     config.ServerName `placeholder:"NAME" help:"The server's name, which is kept (at first NCPD)."`
	Ethernet []string          `placeholder:"IFACE" sep:"none" help:"Serve an Ethernet interface, in all four frame types. Needs CAP_NET_RAW. Repeatable."`
	DOSBox   []string          `name:"dosbox" placeholder:"ADDR" sep:"none" help:"Be DOSBox's IPXNET hub on this UDP address (${dosbox} if no link is named). Repeatable."`
	Pcap     string            `placeholder:"FILE" help:"Record every link for Wireshark."`

	AllowUnencryptedPasswords *bool `help:"Accept passwords in clear text."`
}

func (c *serveCommand) override(settings *config.Config) {
	if c.Name.Text != "" {
		settings.Name = c.Name
	}
	if len(c.Ethernet) > 0 {
		settings.Ethernet = c.Ethernet
	}
	if len(c.DOSBox) > 0 {
		settings.DOSBox = c.DOSBox
	}
	if c.Pcap != "" {
		settings.Pcap = c.Pcap
	}
	if c.AllowUnencryptedPasswords != nil {
		settings.AllowUnencryptedPasswords = *c.AllowUnencryptedPasswords
	}
}

func (c *serveCommand) Run(a *app) error {
	dir, err := a.dataDir()
	if err != nil {
		return err
	}
	settings, err := config.Load(dir)
	if err != nil {
		return err
	}
	c.override(&settings)
	log := a.logger(slog.LevelInfo)
	server, err := daemon.Start(daemon.Options{Dir: dir, Settings: settings, Log: log, FirstPassword: a.firstPassword})
	if err != nil {
		return err
	}
	log.Info("serving", "name", server.Name(), "data", dir)
	select {
	case <-a.ctx.Done():
	case <-server.Done():
	}
	err = server.Stop()
	log.Info("stopped", "dropped_packets", server.Drops())
	return err
}

func (a *app) firstPassword() string {
	if given := os.Getenv(supervisorPasswordVariable); given != "" {
		return given
	}
	made := newPassword()
	// If nobody reads this, `ncpd user passwd SUPERVISOR` sets another.
	_ = a.say("SUPERVISOR's password is %s. It is shown only this once.", made)
	return made
}

// newPassword returns 60 random bits that any DOS keyboard can type.
func newPassword() string { return rand.Text()[:12] }
