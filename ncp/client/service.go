package client

import (
	"context"
	"errors"
	"io"

	"ncpd/ncp"
)

// Attach makes the connection one of the queue's job servers. Its object must
// be in [QueueServers].
func (q *Queue) Attach(ctx context.Context) error { return q.do(ctx, 111, 111, nil, nil) }

// Detach undoes Attach, and aborts the jobs in service.
func (q *Queue) Detach(ctx context.Context) error { return q.do(ctx, 112, 112, nil, nil) }

// A Job is a job in service. Read it, then finish or abort it. It is for one
// goroutine at a time.
type Job struct {
	ncp.Job
	queue   *Queue
	ctx     context.Context
	offset  int64
	unread  []byte
	readErr error
}

// Service takes the first ready job of a type, which may be [ncp.AnyJobType].
// It gives [ncp.ErrNoJob] if there is none.
//
// Giving up would lose a job that lacks [ncp.JobRestart]. So once Service has asked, it
// returns the job even if ctx ends, and ctx bounds reading only a job that has that flag.
func (q *Queue) Service(ctx context.Context, jobType uint16) (*Job, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	j := &Job{queue: q, ctx: context.WithoutCancel(ctx)}
	err := q.do(j.ctx, 113, 124, func(w *ncp.Writer) { w.U16BE(jobType) }, func(r *ncp.Reader) { j.Job = r.JobHead(q.conn.Form) })
	if errors.Is(err, ncp.ErrFailure) {
		err = ncp.ErrNoJob // as some servers spell it
	}
	if err != nil {
		return nil, err
	}
	// That reply stops short of the description and the client area.
	whole, err := q.Job(j.ctx, j.Number)
	if err != nil {
		return nil, errors.Join(err, j.Abort(ctx))
	}
	j.Ticket = whole.Ticket
	if j.Flags&ncp.JobRestart != 0 {
		j.ctx = ctx
	}
	return j, nil
}

// Conn returns the connection that services the job.
func (j *Job) Conn() *Conn { return j.queue.conn }

// Read reads the job's bytes. It gives [ncp.ErrBadFileHandle] if the job was removed.
func (j *Job) Read(p []byte) (int, error) {
	if len(j.unread) == 0 && j.readErr == nil {
		c := j.queue.conn
		j.unread, j.readErr = c.readPiece(j.ctx, j.Handle, j.offset, c.bufferSize)
		j.offset += int64(len(j.unread))
		if j.readErr == nil && len(j.unread) < c.bufferSize {
			j.readErr = io.EOF
		}
	}
	if len(j.unread) == 0 {
		return 0, j.readErr
	}
	n := copy(p, j.unread)
	j.unread = j.unread[n:]
	return n, nil
}

// Finish removes the job from its queue, as done. It does so even if ctx has ended, or the job would be done again.
func (j *Job) Finish(ctx context.Context) error {
	const charge = 0
	ctx, cancel := tidying(ctx)
	defer cancel()
	return j.queue.do(ctx, 114, 131, func(w *ncp.Writer) { j.queue.number(j.Number)(w); w.U32BE(charge) }, nil)
}

// Abort gives the job up, even if ctx has ended. It stays in its place if it has
// [ncp.JobRestart], and is removed if not.
func (j *Job) Abort(ctx context.Context) error {
	ctx, cancel := tidying(ctx)
	defer cancel()
	return j.queue.do(ctx, 115, 132, j.queue.number(j.Number), nil)
}
