package pserver_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/internal/calls"
	"ncpd/internal/config"
	"ncpd/internal/daemon"
	"ncpd/internal/operate/admin"
	"ncpd/internal/printing/printers"
	"ncpd/internal/printing/pserver"
	"ncpd/internal/spx"
	"ncpd/internal/spx/spxtest"
	"ncpd/ipx"
	"ncpd/ncp"
	"ncpd/ncp/client"
	"ncpd/nic"
)

type office struct {
	*testing.T
	*daemon.Daemon
	cable *nic.Cable
}

func (o *office) check(err error) {
	o.Helper()
	if err != nil {
		o.Fatal(err)
	}
}

func act[In, Out any](o *office, action admin.Action[In, Out], in In) Out {
	o.Helper()
	out, err := action.Call(o.Admin, in)
	o.check(err)
	return out
}

// inOffice has ALICE, BOB, the queue BARE, and LASER, whose printer 0 waits for forms.
func inOffice(t *testing.T, test func(*office)) {
	synctest.Test(t, func(t *testing.T) {
		o := &office{T: t, cable: nic.NewCable()}
		settings, err := config.Parse([]byte("name = 'SRV'\ninternal_network = 'C0DE'"))
		o.check(err)
		o.Daemon, err = daemon.Start(daemon.Options{
			Dir: t.TempDir(), Settings: settings, Links: []ipx.Link{o.cable.Attach()}, Log: slog.New(slog.DiscardHandler),
			NoAdminSocket: true, NoDOSPrograms: true, FirstPassword: func() string { return "SUPERVISOR" },
		})
		o.check(err)
		t.Cleanup(func() { o.check(o.Stop()) })
		for _, name := range []string{"ALICE", "BOB"} {
			act(o, admin.AddUser, admin.NewUser{UserChange: admin.UserChange{Name: name}, Password: name})
		}
		act(o, admin.AddQueue, admin.NewQueue{QueueChange: admin.QueueChange{Queue: "LASER", Output: new("dir:" + t.TempDir())}})
		act(o, admin.AddQueue, admin.NewQueue{QueueChange: admin.QueueChange{Queue: "BARE"}})
		act(o, admin.MountForm, admin.PrinterOrder{Printer: "0", Form: 1})
		test(o)
	})
}

// A card gives its station's SPX packets to a test, and the rest to the NCP client.
type card struct {
	ipx.Link
	spx chan []byte
}

func (c card) Read(b []byte) (ipx.Packet, ipx.Hop, error) {
	for {
		packet, hop, err := c.Link.Read(b)
		if err != nil || packet.Type() != spx.PacketType {
			return packet, hop, err
		}
		c.spx <- slices.Clone(packet.Payload())
	}
}

type station struct {
	*office
	ncp        *client.Conn
	connection uint16
	node       ipx.Node
	*spxtest.Conn
}

// station logs a user in at the file server, and connects to the print server that the bindery names.
func (o *office) station(user string) *station {
	o.Helper()
	link := card{o.cable.Attach(ipx.EthernetII), make(chan []byte, 1000)}
	workstation := client.New(link)
	o.Cleanup(func() { workstation.Close() })
	conn, err := workstation.Attach(o.Context(), "SRV")
	o.check(err)
	o.check(conn.Login(o.Context(), client.User(user), user))
	s := &station{office: o, ncp: conn, node: link.Node()}
	for _, c := range o.Admin.Server.Report().Connections {
		if c.Station.Addr.Node == link.Node() {
			s.connection = c.Number
		}
	}
	value, err := conn.Call(o.Context(), 23, 61, []byte("\x00\x47\x03SRV\x01\x0BNET_ADDRESS"))
	o.check(err)
	to := ipx.Addr{Network: 0xC0DE, Node: ipx.InternalNode, Socket: pserver.Socket}
	if !bytes.HasPrefix(value, ipx.AppendAddr(nil, to)) {
		o.Fatalf("the print server's address is %X", value[:12])
	}
	s.Conn, err = spxtest.Dial(spxtest.Wire{Received: link.spx, Send: func(payload []byte) {
		packet := ipx.AppendPacket(nil, spx.PacketType, ipx.Addr{Node: link.Node(), Socket: 0x5555}, to, payload)
		_ = link.Write(packet, ipx.Hop{Framing: ipx.EthernetII, Node: ipx.Broadcast})
	}}, 7)
	o.check(err)
	return s
}

func name(text string) string { return text + strings.Repeat("\x00", 48-len(text)) }

// ask checks a command's code and, if it succeeds, that its reply fills the catalogue's layout.
func (s *station) ask(want printers.Code, command string) calls.Values {
	s.Helper()
	s.check(s.Write([]byte(command)))
	reply, err := s.Read(time.Minute)
	s.check(err)
	if got := printers.Code(binary.LittleEndian.Uint16(reply)); got != want || got != 0 && len(reply) > 4 {
		s.Fatalf("%.3q gives %04X in %d bytes, want %04X", command, uint16(got), len(reply), uint16(want))
	}
	if want != 0 {
		return nil
	}
	row := calls.FindPrintCommand([]byte(command))
	fields := row.SplitReply(reply)
	if fields.Named("rest").Bytes != nil || len(row.SplitReply(append(reply, 0)).Named("rest").Bytes) != 1 {
		s.Fatalf("the reply to %s has %d bytes, which is not its layout", row.Name, len(reply))
	}
	return fields
}

func logInAs(connection uint16) string {
	return "\x01" + name("srv") + string(binary.LittleEndian.AppendUint16(nil, connection))
}

func (s *station) logIn(want calls.PrintLevel) *station {
	s.Helper()
	if level := s.ask(0, logInAs(s.connection)).Named("level").Number(); level != uint64(want) {
		s.Fatalf("the level is %d, want %d", level, want)
	}
	return s
}

func (s *station) submit(queue string) {
	q, err := s.ncp.Queue(s.Context(), client.PrintQueue(queue))
	s.check(err)
	ticket := ncp.NewTicket("Cheque")
	ticket.Type = 2
	_, err = q.Submit(s.Context(), ticket, strings.NewReader("pay"))
	s.check(err)
}

const status, start = "\x05\x00", "\x07\x00\x00"

func TestALoginIsBelievedOnlyFromItsOwnStation(t *testing.T) {
	inOffice(t, func(o *office) {
		supervisor, alice := o.station("SUPERVISOR"), o.station("ALICE")
		alice.ask(printers.ErrNoRights, status)
		alice.logIn(calls.PrintUser).ask(0, status)
		alice.ask(printers.ErrNoRights, start)
		for _, claimed := range []uint16{supervisor.connection, 0, 999, 0xFFFF} {
			alice.ask(printers.ErrNoRights, logInAs(claimed))
			alice.ask(printers.ErrNoRights, status)
		}
		alice.ask(printers.ErrOtherServer, strings.Replace(logInAs(alice.connection), "srv", "abc", 1))

		alice.logIn(calls.PrintUser)
		operator := admin.Membership{Role: "operator", Name: "ALICE"}
		act(o, admin.SetPrintServerMember, operator)
		alice.ask(0, start)
		operator.Revoke = true
		act(o, admin.SetPrintServerMember, operator)
		alice.ask(printers.ErrNoRights, start)
		act(o, admin.SetPrintServerMember, admin.Membership{Role: "user", Name: "EVERYONE", Revoke: true})
		alice.ask(printers.ErrNoRights, status)
		alice.logIn(calls.PrintLimited)

		supervisor.logIn(calls.PrintOperator).ask(0, start)
		_, err := supervisor.ncp.Call(o.Context(), 25, 0, nil)
		o.check(err)
		supervisor.ask(printers.ErrNoRights, status)
		o.check(supervisor.ncp.Login(o.Context(), client.User("SUPERVISOR"), "SUPERVISOR"))
		supervisor.ask(printers.ErrNoRights, status)
	})
}

func TestEveryCommandChecksItsLevelLengthAndPrinter(t *testing.T) {
	inOffice(t, func(o *office) {
		alice, supervisor := o.station("ALICE").logIn(calls.PrintUser), o.station("SUPERVISOR").logIn(calls.PrintOperator)
		stranger := o.station("BOB")
		for _, row := range calls.PrintCommands() {
			command := string([]byte{row.Code}) + strings.Repeat("\x09", 120)
			supervisor.ask(printers.ErrBadParameter, command[:1])
			if row.Level > calls.PrintLimited {
				stranger.ask(printers.ErrNoRights, command)
			}
			if row.Level == calls.PrintOperator {
				alice.ask(printers.ErrNoRights, command)
			}
			if row.Request[0].Name == "printer" {
				supervisor.ask(printers.ErrNoPrinter, command)
			}
		}
		supervisor.ask(printers.ErrUnsupported, "\x02")
		supervisor.ask(printers.ErrUnsupported, "")
		for _, bad := range []string{"\x03\x01\x03", "\x06\x00\x03", "\x0C\x00\x04", "\x0E\x00\x03", "\x10\x00" + name("SRV") + name("LASER") + "\x00"} {
			supervisor.ask(printers.ErrBadParameter, bad)
		}
	})
}

func TestUsersAbortOnlyTheirOwnJobs(t *testing.T) {
	inOffice(t, func(o *office) {
		alice, bob := o.station("ALICE").logIn(calls.PrintUser), o.station("BOB").logIn(calls.PrintUser)
		const discard = "\x0E\x00\x02"
		alice.ask(printers.ErrNoJob, discard)
		alice.submit("LASER")
		if job := bob.ask(0, "\x0D\x00"); job.Named("description").Text() != "Cheque" || job.Named("form").Number() != 2 {
			t.Errorf("the job is %v", job)
		}
		bob.ask(printers.ErrNoRights, discard)
		alice.ask(0, discard)
		if history := act(o, admin.ListHistory, ""); len(history) != 1 || !history[0].Reprintable {
			t.Errorf("the history is %+v", history)
		}
	})
}

func TestLists(t *testing.T) {
	inOffice(t, func(o *office) {
		act(o, admin.SetPrintServerMember, admin.Membership{Role: "operator", Name: "ALICE"})
		alice, bare := o.station("ALICE").logIn(calls.PrintOperator), name("SRV")+name("bare")
		alice.ask(printers.ErrNotQueueServer, "\x11\x00"+bare+"\x05")
		act(o, admin.SetMember, admin.Membership{Queue: "BARE", Role: "server", Name: "SRV"})
		alice.ask(printers.ErrNotListed, "\x10\x00"+bare+"\x05")
		alice.ask(0, "\x11\x00"+bare+"\x05")
		alice.ask(printers.ErrListed, "\x11\x00"+bare+"\x06")
		alice.ask(printers.ErrBadParameter, "\x11\x00"+name("SRV")+name("NONE")+"\x01")
		if second := alice.ask(0, "\x0F\x00\x01\x00"); second.Named("queue_name").Text() != "BARE" || second.Named("priority").Number() != 5 {
			t.Errorf("the second queue is %v", second)
		}
		o.check(alice.Write([]byte("\x0F\x00\x02\x00")))
		if end, err := alice.Read(time.Second); string(end) != "\x0D\x03\x02\x00" {
			t.Errorf("the list ends with %X, %v; want its code and its cursor", end, err)
		}

		owner, bob := name("SRV")+name("")+"\xFF\xFF", name("SRV")+name("BOB")+"\x01\x00"
		alice.ask(0, "\x16\x00"+bob+"\x01\x00\x02\x00")
		alice.ask(0, "\x16\x00"+owner+"\x03\x00\x04\x00")
		alice.ask(printers.ErrListed, "\x16\x00"+owner+"\x03\x00\x04\x00")
		act(o, admin.RemoveUser, "BOB")
		if first := alice.ask(0, "\x14\x00\x00\x00"); first.Named("type").Number() != 0xFFFF || first.Named("next").Number() != 4 {
			t.Errorf("the first notice is %v", first)
		}
		alice.ask(0, "\x17\x00"+owner)
		alice.ask(printers.ErrNotListed, "\x14\x00\x00\x00")
		alice.ask(0, "\x1A\x00")
	})
}

func TestDownStopsOnlyThePrinters(t *testing.T) {
	inOffice(t, func(o *office) {
		s := o.station("SUPERVISOR").logIn(calls.PrintOperator)
		s.ask(0, "\x03\x00\x02")
		s.submit("LASER")
		s.ask(0, "\x08\x00\x02")
		s.Idle(time.Hour)
		if jobs := act(o, admin.ListJobs, ""); len(jobs) != 1 || jobs[0].Why != "printer 0 is stopped" {
			t.Fatalf("the jobs are %+v", jobs)
		}
		s.ask(0, start)
		s.Idle(time.Second)
		if jobs := act(o, admin.ListJobs, ""); len(jobs) != 0 {
			t.Errorf("the jobs are %+v", jobs)
		}
	})
}

func TestAStationsPrinterIsAllowedAndToldOfAShutdown(t *testing.T) {
	inOffice(t, func(o *office) {
		s := o.station("ALICE")
		s.ask(printers.ErrNoRights, "\xE0\x01\x00")
		act(o, admin.SetQueue, admin.QueueChange{Queue: "LASER", Output: new("station:" + s.node.String())})
		s.ask(printers.ErrUnsupported, "\xE0\x02\x00")
		s.ask(0, "\xE0\x01\x00")
		s.Idle(time.Minute)
		if state := act(o, admin.ShowPrinter, "LASER").State; state != "idle" {
			t.Errorf("the printer is %s", state)
		}
		o.check(o.Stop())
		if _, err := s.Read(time.Second); !errors.Is(err, io.EOF) {
			t.Errorf("after the shutdown: %v", err)
		}
	})
}

func TestItAnswersSAPQueries(t *testing.T) {
	inOffice(t, func(o *office) {
		link := o.cable.Attach(ipx.EthernetII)
		defer link.Close()
		from, to := ipx.Addr{Node: link.Node(), Socket: 0x4000}, ipx.Addr{Node: ipx.Broadcast, Socket: ipx.SocketSAP}
		for _, operation := range []ipx.SAPOperation{ipx.SAPNearestQuery, ipx.SAPGeneralQuery} {
			query := ipx.AppendPacket(nil, 0, from, to, ipx.AppendSAPQuery(nil, operation, pserver.ServiceType))
			o.check(link.Write(query, ipx.Hop{Framing: ipx.EthernetII, Node: ipx.Broadcast}))
			var answer ipx.Packet
			for answer == nil || answer.Destination().Socket != from.Socket {
				var err error
				answer, _, err = link.Read(make([]byte, 2000))
				o.check(err)
			}
			want := []ipx.Service{{Type: 0x47, Name: "SRV", Addr: ipx.Addr{Network: 0xC0DE, Node: ipx.InternalNode, Socket: 0x8060}, Hops: 1}}
			if got := slices.Collect(ipx.SAP(answer.Payload()).Services()); !slices.Equal(got, want) {
				t.Errorf("query %d gets %v", operation, got)
			}
		}
	})
}
