package main

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"ncpd/ncp"
	"ncpd/ncp/client"
)

// stalled is a job's content that never ends. It says when its text has been written.
type stalled struct {
	written chan<- struct{}
	until   <-chan struct{}
}

func (s stalled) Read([]byte) (int, error) {
	s.written <- struct{}{}
	<-s.until
	return 0, io.ErrClosedPipe
}

func TestKilledServerKeepsWhatItAcknowledged(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	s.run("queue add LASER")
	s.run("printserver add JET LASER --password INK")
	s.serve()
	queue, printer := s.queueOf(client.User("SUPERVISOR"), "SECRET"), s.queueOf(client.PrintServer("JET"), "INK")
	large, open := strings.Repeat("large ", 50_000), strings.Repeat("open", 512) // whole packets
	for _, text := range []string{"finished", "in service", large, "small"} {
		ticket := ncp.NewTicket("")
		ticket.Flags = 0
		_, err := queue.Submit(ctx, ticket, strings.NewReader(text))
		check(t, err)
	}
	written := make(chan struct{})
	for _, flags := range []ncp.JobFlags{0, ncp.JobAutoStart} {
		ticket := ncp.NewTicket("")
		ticket.Flags = flags
		go func() {
			_, _ = queue.Submit(ctx, ticket, io.MultiReader(strings.NewReader(open), stalled{written, ctx.Done()}))
		}()
		<-written
	}
	check(t, printer.Attach(ctx))
	job, err := printer.Service(ctx, ncp.AnyJobType)
	check(t, err)
	check(t, job.Finish(ctx))
	_, err = printer.Service(ctx, ncp.AnyJobType)
	check(t, err)

	_ = s.stop(os.Kill)
	s.serve()
	printer = s.queueOf(client.PrintServer("JET"), "INK")
	check(t, printer.Attach(ctx))
	var got []string
	for job, err = printer.Service(ctx, ncp.AnyJobType); !errors.Is(err, ncp.ErrNoJob); job, err = printer.Service(ctx, ncp.AnyJobType) {
		check(t, err)
		text, err := io.ReadAll(job)
		check(t, errors.Join(err, job.Finish(ctx)))
		got = append(got, string(text))
	}
	if !slices.Equal(got, []string{"in service", large, "small", open}) {
		t.Errorf("after the restart the jobs are %.20q", got)
	}
	s.says("No jobs", "job list")
}
