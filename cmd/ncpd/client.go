package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"

	"ncpd/internal/config"
	"ncpd/internal/daemon"
	"ncpd/ipx"
	"ncpd/ncp"
	"ncpd/ncp/client"
	"ncpd/nic"
)

const clientPasswordVariable = "NCPD_PASSWORD"

type clientCommand struct {
	Servers clientServers `cmd:"" help:"List the file servers that answer."`
	Ls      clientLs      `cmd:"" help:"List a server's volumes, or files and directories."`
	Get     clientGet     `cmd:"" help:"Copy files and trees from a server into a folder."`
	Put     clientPut     `cmd:"" help:"Copy files and trees into a server's directory."`
	Print   clientPrint   `cmd:"" help:"Add files, or standard input, to a queue."`
	Jobs    clientJobs    `cmd:"" help:"List a queue's jobs."`
	Work    clientWork    `cmd:"" help:"Service a queue with a command, until stopped."`
}

type linkFlags struct {
	Ethernet          string `xor:"link" placeholder:"IFACE" help:"Use this interface. Needs CAP_NET_RAW."`
	Tap               string `xor:"link" placeholder:"NAME" help:"Be the far end of this TAP, which is bridged to the server's cable."`
	DOSBox            string `xor:"link" name:"dosbox" placeholder:"ADDR" help:"Use this DOSBox tunnel (default: ${dosbox})."`
	UDPEthernet       string `xor:"link" name:"udp-ethernet" placeholder:"ADDR" help:"Send Ethernet frames in UDP to this address."`
	Stream            string `xor:"link" placeholder:"ADDR" help:"Send Ethernet frames over TCP, or a Unix socket as unix:PATH."`
	LocalSwitch       bool   `xor:"link" help:"Join 86Box's Local Switch."`
	LocalSwitchSecret string `xor:"link" placeholder:"SECRET" help:"Join the Local Switch that has this secret."`

	CodePage config.CodePage `default:"437" placeholder:"N" help:"The server's code page (default: 437)."`
}

func (l *linkFlags) open(a *app) (ipx.Link, error) {
	log := a.logger(slog.LevelWarn)
	node := ipx.Node{0x02} // a locally administered MAC address
	rand.Read(node[1:])
	switch {
	case l.Ethernet != "":
		return nic.OpenEthernet(l.Ethernet, log)
	case l.Tap != "":
		return nic.OpenTap(l.Tap, node, log)
	case l.LocalSwitch || l.LocalSwitchSecret != "":
		return nic.JoinLocalSwitch(l.LocalSwitchSecret, node, log)
	case l.Stream != "":
		address, err := daemon.StreamAddress(l.Stream)
		if err != nil {
			return nil, err
		}
		return nic.DialStream(a.ctx, address, node, log)
	}
	address, err := daemon.HostPort(cmp.Or(l.UDPEthernet, l.DOSBox, daemon.DefaultDOSBox))
	switch {
	case err != nil:
		return nil, err
	case l.UDPEthernet != "":
		return nic.DialUDPEthernet(address, node)
	}
	return nic.DialDOSBox(a.ctx, address)
}

// station runs f on a workstation.
func (l *linkFlags) station(a *app, f func(*client.Workstation) error) error {
	link, err := l.open(a)
	if err != nil {
		return err
	}
	w := client.New(link)
	w.CodePage = int(l.CodePage.Page)
	return errors.Join(f(w), w.Close())
}

// loginFlags say how to reach a server, and who to be there.
type loginFlags struct {
	linkFlags
	Server    string         `short:"S" placeholder:"NAME" help:"The file server (default: the nearest)."`
	User      string         `short:"U" required:"" env:"NCPD_USER" placeholder:"NAME" help:"Who to log in as."`
	Password  string         `empty:"" short:"P" env:"NCPD_PASSWORD" help:"The password. Other users of this host can see a flag, but not the variable."`
	LoginType ncp.ObjectType `default:"1" placeholder:"N" help:"The object type to log in as: 1 for a user (the default), 7 for a print server."`
}

// account returns the flags in the server's code page.
func (l *loginFlags) account() (server string, login client.Name, password string, err error) {
	encode := func(text string) string {
		dos, failure := l.CodePage.Encode(text)
		err = cmp.Or(err, failure)
		return dos
	}
	server, login, password = encode(l.Server), client.Name{Type: l.LoginType, Name: encode(l.CodePage.Upper(l.User))}, encode(l.Password)
	return server, login, password, err
}

// explainLogin adds the cure to the refusals of a login that a flag can cure.
func (l *loginFlags) explainLogin(err error) error {
	switch {
	case errors.Is(err, ncp.ErrNoSuchObject):
		return fmt.Errorf("%w: check the name, and --login-type", err)
	case errors.Is(err, ncp.ErrFailure) && l.Password == "":
		return fmt.Errorf("%w: give the password in %s", err, clientPasswordVariable)
	}
	return err
}

// loggedIn runs f on a connection that is logged in.
func (l *loginFlags) loggedIn(a *app, f func(*client.Conn) error) error {
	server, login, password, err := l.account()
	if err != nil {
		return err
	}
	return l.station(a, func(w *client.Workstation) error {
		conn, err := w.Attach(a.ctx, server)
		if err != nil {
			return err
		}
		defer conn.Close() // all is settled by then; at worst the watchdog clears it
		if err := conn.Login(a.ctx, login, password); errors.Is(err, ncp.ErrGraceLogin) {
			a.complain(err)
		} else if err != nil {
			return l.explainLogin(err)
		}
		return f(conn)
	})
}

type clientServers struct {
	linkFlags
	jsonFlag
}

func (c *clientServers) Run(a *app) error {
	type server struct {
		Name    string      `json:"name"`
		Address string      `json:"address"`
		Frame   ipx.Framing `json:"frame"`
	}
	return c.station(a, func(w *client.Workstation) error {
		found, err := w.Servers(a.ctx)
		if err != nil {
			return err
		}
		var servers []server
		for _, s := range found {
			servers = append(servers, server{c.CodePage.Decode(s.Name), s.Addr.String(), s.Framing})
		}
		return listing(a, c.jsonFlag, "No server answered.", row{"NAME", "ADDRESS", "FRAME"},
			func(s server) row { return row{s.Name, s.Address, s.Frame} })(servers)
	})
}
