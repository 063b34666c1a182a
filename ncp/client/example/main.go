// Example adds a job to a queue and services it. It starts a throw-away server;
// to reach a real one, pass client.New a link from nic.OpenEthernet or
// nic.DialDOSBox instead.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"strings"

	"ncpd/ncp"
	"ncpd/ncp/client"
	"ncpd/ncp/ncptest"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	server, err := ncptest.Start(ncptest.Options{})
	if err != nil {
		return err
	}
	defer server.Close()
	if err := errors.Join(server.AddQueue("LASER"), server.AddPrintServer("PRINTER", "TONER", "LASER")); err != nil {
		return err
	}
	station := client.New(server.Link())
	defer station.Close()
	if err := submit(ctx, station); err != nil {
		return err
	}
	return serveOneJob(ctx, station)
}

func submit(ctx context.Context, station *client.Workstation) error {
	conn, err := station.Attach(ctx, "") // the nearest server
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.Login(ctx, client.User("SUPERVISOR"), ncptest.SupervisorPassword); err != nil {
		return err
	}
	queue, err := conn.Queue(ctx, client.PrintQueue("LASER"))
	if err != nil {
		return err
	}
	_, err = queue.Submit(ctx, ncp.NewTicket("Greeting"), strings.NewReader("Hello, NetWare"))
	return err
}

func serveOneJob(ctx context.Context, station *client.Workstation) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	err := station.Serve(ctx, client.JobServer{
		Login: client.PrintServer("PRINTER"), Password: "TONER", Queue: client.PrintQueue("LASER"),
		Handle: func(_ context.Context, job *client.Job) error {
			text, err := io.ReadAll(job)
			fmt.Printf("%s: %s\n", ncp.BeforeNUL(job.Description[:]), text)
			stop() // a real job server would carry on
			return err
		},
	})
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}
