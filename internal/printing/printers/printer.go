// Package printers keeps the built-in print server's printers: their numbers, their
// forms, the queues that they serve and whom they call for help. It prints nothing.
package printers

import (
	"slices"

	"ncpd/bindery"
	"ncpd/internal/store"
	"ncpd/ncp"
	"ncpd/qms"
)

// A Printer is a queue's output. It never changes, and must not be altered.
type Printer struct {
	Number   int
	Home     ncp.ObjectID // the queue whose output it is, and whose name it has
	Stopped  bool
	Mode     Mode
	Form     uint16 // the mounted one
	FormName string // in the stations' code page; may be empty
	Feeds    []Feed
	Notices  []Notice
	Begun    Begun
}

// Begun is the job that a station has had a part of, so that it can go on after a restart of the server.
type Begun struct {
	Job      qms.JobID // 0 if there is none
	Recipe   uint64    // a digest of the ticket and the settings, which decide the job's documents
	Nonce    uint32    // is new each time that the job starts afresh
	Document int       // how many are printed whole
	MidPage  bool      // cutting the job off leaves a page to eject
}

// A Mode says how a printer chooses among jobs for different forms.
type Mode uint8

// The modes. All but the last have NetWare's numbers.
const (
	ChangeAsNeeded     Mode = iota // it takes jobs in order, and waits for each one's form
	FewestWithinQueue              // it takes a queue's jobs for the mounted form first
	MountedOnly                    // it never asks for another form
	FewestAcrossQueues             // it takes all queues' jobs for the mounted form first
	AnyForm                        // it pays no heed to forms
)

// A Feed is a queue that a printer serves.
type Feed struct {
	Queue    ncp.ObjectID
	Priority uint8 // 1 is served first
}

// A Notice says who is told when a printer needs attention.
type Notice struct {
	Object ncp.ObjectID // a user, a group or JobOwner
	First  uint16       // seconds until the first message
	Next   uint16       // seconds between later ones; 0 for none
}

// JobOwner stands for whoever sent the job that is held up.
const JobOwner = ncp.AnyObject

func (p *Printer) fields(c *store.Codec) {
	store.Number(c, &p.Number)
	store.Number(c, &p.Home)
	c.Bool(&p.Stopped)
	store.Number(c, &p.Mode)
	store.Number(c, &p.Form)
	c.String(&p.FormName)
	store.List(c, &p.Feeds, func(f *Feed, c *store.Codec) {
		store.Number(c, &f.Queue)
		store.Number(c, &f.Priority)
	})
	store.List(c, &p.Notices, func(n *Notice, c *store.Codec) {
		store.Number(c, &n.Object)
		store.Number(c, &n.First)
		store.Number(c, &n.Next)
	})
	store.Number(c, &p.Begun.Job)
	store.Number(c, &p.Begun.Recipe)
	store.Number(c, &p.Begun.Nonce)
	store.Number(c, &p.Begun.Document)
	c.Bool(&p.Begun.MidPage)
}

func (p *Printer) clone() *Printer {
	c := *p
	c.Feeds, c.Notices = slices.Clone(p.Feeds), slices.Clone(p.Notices)
	return &c
}

// objects returns the bindery objects that the printer names.
func (p *Printer) objects() []ncp.ObjectID {
	ids := []ncp.ObjectID{p.Home}
	for _, f := range p.Feeds {
		ids = append(ids, f.Queue)
	}
	for _, n := range p.Notices {
		ids = append(ids, n.Object)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Serves reports whether the printer takes a queue's jobs.
func (p *Printer) Serves(queue ncp.ObjectID) bool { return p.feed(queue) >= 0 }

// MayServe reports whether an operator of the print server may have the printer serve a queue.
// Otherwise, whoever stands at a printer could read any queue's jobs.
func (p *Printer) MayServe(queue ncp.ObjectID, b *bindery.Bindery, operator ncp.ObjectID) bool {
	return queue == p.Home || p.Serves(queue) || b.As(operator).IsSupervisor() || b.As(operator).BelongsTo(queue, qms.Operators) ||
		b.As(b.PrintServer().ID).BelongsTo(queue, qms.Servers)
}

// Tells reports whether an object is on the printer's list of notices.
func (p *Printer) Tells(object ncp.ObjectID) bool { return p.notice(object) >= 0 }

func (p *Printer) feed(queue ncp.ObjectID) int {
	return slices.IndexFunc(p.Feeds, func(f Feed) bool { return f.Queue == queue })
}

func (p *Printer) notice(object ncp.ObjectID) int {
	return slices.IndexFunc(p.Notices, func(n Notice) bool { return n.Object == object })
}

// The methods below are for the copy that [Table.Change] hands out.

// Mount notes that a form is in the printer. From then on, forms count.
func (p *Printer) Mount(form uint16, name string) {
	if form != p.Form || name != "" {
		p.Form, p.FormName = form, name
	}
	if p.Mode == AnyForm {
		p.Mode = ChangeAsNeeded
	}
}

// SetFeed adds a queue, or changes its priority.
func (p *Printer) SetFeed(f Feed) {
	if at := p.feed(f.Queue); at >= 0 {
		p.Feeds[at] = f
	} else {
		p.Feeds = append(p.Feeds, f)
	}
}

// RemoveFeed fails if the printer does not serve the queue.
func (p *Printer) RemoveFeed(queue ncp.ObjectID) error {
	at := p.feed(queue)
	if at < 0 {
		return ErrNotListed
	}
	p.Feeds = slices.Delete(p.Feeds, at, at+1)
	return nil
}

// SetNotice adds an object to those who are told, or changes its times.
func (p *Printer) SetNotice(n Notice) {
	if at := p.notice(n.Object); at >= 0 {
		p.Notices[at] = n
	} else {
		p.Notices = append(p.Notices, n)
	}
}

// RemoveNotice fails if the object is not told.
func (p *Printer) RemoveNotice(object ncp.ObjectID) error {
	at := p.notice(object)
	if at < 0 {
		return ErrNotListed
	}
	p.Notices = slices.Delete(p.Notices, at, at+1)
	return nil
}
