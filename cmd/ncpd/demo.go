package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"ncpd/ipx"
	"ncpd/ncp"
	"ncpd/ncp/client"
	"ncpd/ncp/ncptest"
	"ncpd/nic"
)

type demoCommand struct{}

// A demo is a server and two workstations, which meet over a loopback socket.
type demo struct {
	*app
	address string
	steps   int
	closers []io.Closer
}

func (d *demo) step(format string, args ...any) {
	d.steps++
	fmt.Fprintf(d.stdout, "%d. %s\n", d.steps, fmt.Sprintf(format, args...))
}

func (*demoCommand) Run(a *app) (err error) {
	hub, err := nic.ListenDOSBox("127.0.0.1:0")
	if err != nil {
		return err
	}
	server, err := ncptest.Start(ncptest.Options{Name: "DEMO", Links: []ipx.Link{hub}})
	if err != nil {
		return err
	}
	d := &demo{app: a, address: hub.Addr().String(), closers: []io.Closer{server}}
	defer func() {
		for i := len(d.closers) - 1; i >= 0; i-- {
			err = errors.Join(err, d.closers[i].Close())
		}
	}()
	d.step("Started the server DEMO, with IPX tunnelled over UDP on %s", d.address)
	const password = "TONER"
	if err := server.AddPrintServer("PRINTER", password); err != nil {
		return err
	}
	report := []byte(strings.Repeat("Invoice 1993-0312   Widgets, blue   12 x 4.50\r\n", 100))
	if err := d.submit(report); err != nil {
		return err
	}
	return d.service(password, report)
}

func (d *demo) login(name client.Name, password string) (*client.Conn, error) {
	link, err := nic.DialDOSBox(d.ctx, d.address)
	if err != nil {
		return nil, err
	}
	station := client.New(link)
	d.closers = append(d.closers, station)
	conn, err := station.Attach(d.ctx, "")
	if err != nil {
		return nil, err
	}
	d.closers = append(d.closers, conn)
	if err := conn.Login(d.ctx, name, password); err != nil {
		return nil, err
	}
	d.step("A station found %s, got connection %d and logged in as %s", conn.Server().Name, conn.Number(), name.Name)
	return conn, nil
}

func (d *demo) submit(report []byte) error {
	conn, err := d.login(client.User("SUPERVISOR"), ncptest.SupervisorPassword)
	if err != nil {
		return err
	}
	queue, err := conn.CreateQueue(d.ctx, client.PrintQueue("LASER"), "")
	if err != nil {
		return err
	}
	if err := conn.AddMember(d.ctx, client.PrintQueue("LASER"), client.QueueServers, client.PrintServer("PRINTER")); err != nil {
		return err
	}
	d.step("It created the queue %s (ID %s) and let PRINTER service it", queue.Name, queue.ID)
	number, err := queue.Submit(d.ctx, ncp.NewTicket("Invoices"), bytes.NewReader(report))
	if err == nil {
		d.step("It added job %d, of %d bytes, which is now on disk", number, len(report))
	}
	return err
}

func (d *demo) service(password string, report []byte) error {
	conn, err := d.login(client.PrintServer("PRINTER"), password)
	if err != nil {
		return err
	}
	queue, err := conn.Queue(d.ctx, client.PrintQueue("LASER"))
	if err != nil {
		return err
	}
	if err := queue.Attach(d.ctx); err != nil {
		return err
	}
	job, err := queue.Service(d.ctx, ncp.AnyJobType)
	if err != nil {
		return err
	}
	d.step("It attached to %s as a job server and took job %d, %q", queue.Name, job.Number, ncp.BeforeNUL(job.Description[:]))
	got, err := io.ReadAll(job)
	if err != nil {
		return err
	}
	if !bytes.Equal(got, report) {
		return fmt.Errorf("the %d bytes read differ from the %d that were sent: please report this", len(got), len(report))
	}
	d.step("It read %d bytes, the same that were sent", len(got))
	if err := job.Finish(d.ctx); err != nil {
		return err
	}
	if _, err := queue.Service(d.ctx, ncp.AnyJobType); !errors.Is(err, ncp.ErrNoJob) {
		return errors.Join(errors.New("the queue is not empty after its only job: please report this"), err)
	}
	d.step("It finished the job, and the queue is empty")
	return nil
}
