package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"ncpd/ncp"
)

// A Queue is a queue as one connection uses it. Jobs are known by their numbers.
type Queue struct {
	Object
	conn *Conn
}

// Queue finds a queue.
func (c *Conn) Queue(ctx context.Context, name Name) (*Queue, error) {
	o, err := c.Find(ctx, name)
	if err != nil {
		return nil, err
	}
	return &Queue{o, c}, nil
}

// CreateQueue makes a queue as NOVLIB does: its directory is under parent, or
// SYS:SYSTEM if that is empty, EVERYONE is a user and SUPERVISOR an operator.
// It has no job server until one is added to [QueueServers].
func (c *Conn) CreateQueue(ctx context.Context, name Name, parent string) (*Queue, error) {
	parent = cmp.Or(parent, "SYS:SYSTEM")
	q := &Queue{Object{Type: name.Type, Name: upper(c.page, name.Name)}, c}
	err := seeThrough(ctx, func(ctx context.Context) error {
		return c.do(ctx, 23, 100, func(w *ncp.Writer) { c.putName(w, name); w.U8(0); w.Counted(parent) }, func(r *ncp.Reader) { q.ID = r.ID() })
	})
	if err != nil {
		return nil, fmt.Errorf("creating queue %q: %w", c.page.Decode(name.Name), err)
	}
	err = errors.Join(
		c.AddMember(ctx, name, QueueOperators, User("SUPERVISOR")),
		c.AddMember(ctx, name, QueueUsers, Group("EVERYONE")),
	)
	if err != nil {
		ctx, cancel := tidying(ctx)
		defer cancel()
		return nil, errors.Join(fmt.Errorf("giving queue %q its users: %w", c.page.Decode(name.Name), err), q.Destroy(ctx))
	}
	return q, nil
}

func (q *Queue) shownName() string { return q.conn.page.Decode(q.Name) }

// do makes the old or the new form of a call that begins with the queue's ID.
func (q *Queue) do(ctx context.Context, old, modern uint8, encode func(*ncp.Writer), decode func(*ncp.Reader)) error {
	if q.conn.Form == ncp.OldJobForm {
		modern = old
	}
	return q.conn.do(ctx, 23, modern, func(w *ncp.Writer) {
		w.ID(q.ID)
		if encode != nil {
			encode(w)
		}
	}, decode)
}

func (q *Queue) number(job uint16) func(*ncp.Writer) {
	return func(w *ncp.Writer) { w.JobNumber(q.conn.Form, job) }
}

// Destroy deletes the queue and its jobs.
func (q *Queue) Destroy(ctx context.Context) error { return q.do(ctx, 101, 101, nil, nil) }

// Status is a queue's state.
type Status struct {
	Flags   ncp.QueueFlags
	Jobs    int
	Servers []ncp.JobStation // those attached; Task is not known
}

// Status returns the queue's state.
func (q *Queue) Status(ctx context.Context) (s Status, err error) {
	form := q.conn.Form
	err = q.do(ctx, 102, 125, nil, func(r *ncp.Reader) {
		r.ID()
		s.Flags, s.Jobs = ncp.QueueFlags(r.Count(form)), int(r.Count(form))
		s.Servers = make([]ncp.JobStation, min(r.Count(form), 255))
		for i := range s.Servers {
			s.Servers[i].Object = r.ID()
		}
		for i := range s.Servers {
			s.Servers[i].Connection = r.Count(form)
		}
	})
	return s, err
}

// SetFlags sets the queue's status bits, as an operator.
func (q *Queue) SetFlags(ctx context.Context, flags ncp.QueueFlags) error {
	return q.do(ctx, 103, 126, func(w *ncp.Writer) { w.Count(q.conn.Form, uint32(flags)) }, nil)
}

// Jobs returns the jobs' numbers in queue order. The old form lists at most 250.
func (q *Queue) Jobs(ctx context.Context) (numbers []uint16, err error) {
	form := q.conn.Form
	readNumbers := func(r *ncp.Reader, count uint32) {
		for ; count > 0 && r.Err() == nil; count-- {
			numbers = append(numbers, r.JobNumber(form))
		}
	}
	if form == ncp.OldJobForm {
		err = q.do(ctx, 107, 107, nil, func(r *ncp.Reader) { readNumbers(r, uint32(r.U16BE())) })
		return numbers, err
	}
	for more := true; more && err == nil; {
		err = q.do(ctx, 129, 129, func(w *ncp.Writer) { w.U32LE(uint32(len(numbers) + 1)) }, func(r *ncp.Reader) {
			total, count := r.U32LE(), r.U32LE()
			readNumbers(r, count)
			more = count > 0 && uint32(len(numbers)) < min(total, 0xFFFF)
		})
	}
	return numbers, err
}

// Job returns a job.
func (q *Queue) Job(ctx context.Context, number uint16) (job ncp.Job, err error) {
	err = q.do(ctx, 108, 122, q.number(number), func(r *ncp.Reader) { job = r.Job(q.conn.Form) })
	return job, err
}

// Size returns the length of a job's file.
func (q *Queue) Size(ctx context.Context, number uint16) (size int64, err error) {
	err = q.do(ctx, 120, 135, q.number(number), func(r *ncp.Reader) {
		r.ID()
		r.JobNumber(q.conn.Form)
		size = int64(r.U32BE())
	})
	return size, err
}

// Change reads a job's ticket, lets the function alter it, and writes it back.
func (q *Queue) Change(ctx context.Context, number uint16, change func(*ncp.Ticket)) error {
	job, err := q.Job(ctx, number)
	if err != nil {
		return err
	}
	change(&job.Ticket)
	return q.do(ctx, 109, 123, func(w *ncp.Writer) { w.Job(q.conn.Form, &job) }, nil)
}

// SetPosition moves a job, as an operator. 1 is first; past the end is last.
func (q *Queue) SetPosition(ctx context.Context, number, position uint16) error {
	return q.do(ctx, 110, 130, func(w *ncp.Writer) {
		w.JobNumber(q.conn.Form, number)
		w.Count(q.conn.Form, uint32(position))
	}, nil)
}

// Remove takes a job out of the queue.
func (q *Queue) Remove(ctx context.Context, number uint16) error {
	return q.do(ctx, 106, 128, q.number(number), nil)
}
