package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"ncpd/ncp"
)

const (
	minPoll    = 20 * time.Millisecond
	minBackOff = 250 * time.Millisecond
	maxBackOff = 30 * time.Second
)

// A JobServer describes a job server for [Workstation.Serve].
type JobServer struct {
	Server   string // the file server's name; empty for the nearest
	Login    Name   // an object of any type in the queue's QueueServers
	Password string
	Queue    Name

	// JobType, if not nil, limits service to jobs of that type.
	JobType *uint16
	// Poll is the longest pause between looks at an empty queue; 0 means a second.
	Poll time.Duration
	// OnError, if not nil, is told of each failure that Serve carries on from.
	OnError func(error)

	// Handle does one job, reading its bytes from it. The job is finished if
	// Handle returns nil, and aborted if it returns an error or reading failed.
	// It may see a job again if the connection is lost before the finish.
	//
	// Its ctx ends with Serve's only if the job has [ncp.JobRestart]. Any other
	// job would be lost by giving up, so Serve waits for it.
	Handle func(ctx context.Context, job *Job) error
}

// Serve services a queue until ctx ends, and then returns ctx's error. It
// waits for a server that is absent or restarts, and pauses for longer after
// each failure in a row. A refusal that waiting cannot cure, such as a wrong
// password or missing rights, ends it with that [ncp.Code].
func (w *Workstation) Serve(ctx context.Context, config JobServer) error {
	if config.Handle == nil {
		return errors.New("the job server has nothing to do with its jobs: set JobServer.Handle")
	}
	worker := worker{JobServer: config}
	for {
		err := worker.session(ctx, w)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-w.stopped:
			return w.linkErr
		default:
		}
		if !passes(err) {
			return err
		}
		worker.backOff(ctx, err)
	}
}

// passes reports whether an error may go away by itself.
func passes(err error) bool {
	passing := []error{
		ErrNoServer, ErrConnectionLost, ncp.ErrNoFreeSlot, ncp.ErrNoMemory, ncp.ErrBinderyLocked,
		ncp.ErrQueueHalted, ncp.ErrTooManyServers, ncp.ErrNotAttached, ncp.ErrQueueIO, ncp.ErrLockedOut, errUnsettled,
	}
	return slices.ContainsFunc(passing, func(target error) bool { return errors.Is(err, target) })
}

var errUnsettled = errors.New("the server did not take the job's outcome")

type worker struct {
	JobServer
	pause time.Duration // after the last failure; 0 once a job has succeeded
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

func (k *worker) report(ctx context.Context, err error) {
	if k.OnError != nil && ctx.Err() == nil {
		k.OnError(err)
	}
}

func (k *worker) backOff(ctx context.Context, err error) {
	k.report(ctx, err)
	k.pause = min(max(2*k.pause, minBackOff), maxBackOff)
	sleep(ctx, k.pause)
}

// session serves on one connection, until that fails.
func (k *worker) session(ctx context.Context, w *Workstation) error {
	conn, err := w.Attach(ctx, k.Server)
	if err != nil {
		return err
	}
	defer conn.Close()
	k.Server = conn.Server().Name // after a restart, another server may be nearer
	if err := conn.Login(ctx, k.Login, k.Password); errors.Is(err, ncp.ErrGraceLogin) {
		k.report(ctx, err)
	} else if err != nil {
		return err
	}
	queue, err := conn.Queue(ctx, k.Queue)
	if err != nil {
		return err
	}
	if err := queue.Attach(ctx); err != nil {
		return fmt.Errorf("attaching %q to queue %q as a job server: %w", conn.page.Decode(k.Login.Name), queue.shownName(), err)
	}
	return k.serve(ctx, queue)
}

func (k *worker) serve(ctx context.Context, queue *Queue) error {
	jobType := *cmp.Or(k.JobType, new(uint16(ncp.AnyJobType)))
	for idle := time.Duration(0); ctx.Err() == nil; {
		job, err := queue.Service(ctx, jobType)
		if errors.Is(err, ncp.ErrNoJob) || errors.Is(err, ncp.ErrQueueHalted) {
			idle, k.pause = min(max(2*idle, minPoll), cmp.Or(k.Poll, time.Second)), 0
			sleep(ctx, idle)
			continue
		}
		if err != nil {
			return err
		}
		idle = 0
		if err := k.do(ctx, job); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (k *worker) do(ctx context.Context, job *Job) error {
	failure := k.Handle(job.ctx, job)
	if failure == nil && !errors.Is(job.readErr, io.EOF) {
		failure = job.readErr
	}
	settle := job.Finish
	if failure != nil {
		settle = job.Abort
	}
	if err := settle(ctx); err != nil && !errors.Is(err, ncp.ErrNoJob) {
		return fmt.Errorf("job %d: %w: %w", job.Number, errUnsettled, err)
	}
	if failure == nil {
		k.pause = 0
		return nil
	}
	k.backOff(ctx, fmt.Errorf("job %d was aborted: %w", job.Number, failure))
	return nil
}
