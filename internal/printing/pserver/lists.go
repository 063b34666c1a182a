package pserver

import (
	"ncpd/bindery"
	"ncpd/internal/printing/printers"
	"ncpd/ncp"
)

// The commands on a printer's two lists: its queues, and whom it tells.

// jobOwnerName is for lists only. A request names the job's owner by its type.
const jobOwnerName = "(Job owner)"

// next starts the reply with the entry of a list that the cursor asks for.
func next[E any](c *call, list []E) (entry E, err error) {
	at := c.number("cursor")
	if at >= len(list) {
		return entry, printers.ErrNotListed
	}
	c.out.U16LE(uint16(at + 1))
	c.putName(c.Bindery.Server().Name)
	return list[at], nil
}

func listQueues(c *call) error {
	feed, err := next(c, c.printer.Feeds)
	c.putName(c.object(feed.Queue).Name)
	c.out.U8(feed.Priority)
	return err
}

// queue returns the queue that a request names, or 0. One that the printer serves may be of any type.
func (c *call) queue() ncp.ObjectID {
	for _, feed := range c.printer.Feeds {
		if bindery.NameOf(c.object(feed.Queue).Name) == c.name("queue_name") {
			return feed.Queue
		}
	}
	o, _ := c.Bindery.As(ncp.Supervisor).Find(bindery.Ref{Type: ncp.TypePrintQueue, Name: c.name("queue_name")})
	return o.ID
}

// An edit says whether a command adds an entry to a list, or changes one.
type edit uint8

const (
	adding edit = iota
	changing
)

// check refuses the addition of what is on the list, and a change of what is not.
func (e edit) check(isListed bool) error {
	switch {
	case e == adding && isListed:
		return printers.ErrListed
	case e == changing && !isListed:
		return printers.ErrNotListed
	}
	return nil
}

func (c *call) setFeed(queue ncp.ObjectID, e edit) error {
	return c.change(func(p *printers.Printer) error {
		err := e.check(p.Serves(queue))
		p.SetFeed(printers.Feed{Queue: queue, Priority: uint8(c.number("priority"))})
		return err
	})
}

func changePriority(c *call) error { return c.setFeed(c.queue(), changing) }

func addQueue(c *call) error {
	queue := c.queue()
	switch {
	case queue == 0:
		return printers.ErrBadParameter
	case !c.printer.MayServe(queue, c.Bindery, c.user()):
		return printers.ErrNotQueueServer
	}
	return c.setFeed(queue, adding)
}

func removeQueue(c *call) error {
	outcome, err := c.outcome()
	if err != nil {
		return err
	}
	return c.Scheduler.RemoveQueue(c.printer, c.queue(), outcome)
}

func listNotices(c *call) error {
	notice, err := next(c, c.printer.Notices)
	o := c.object(notice.Object)
	if notice.Object == printers.JobOwner {
		o.Name, o.Type = jobOwnerName, ncp.AnyType
	}
	c.putName(o.Name)
	c.out.U16LE(uint16(o.Type))
	c.out.U16LE(notice.First)
	c.out.U16LE(notice.Next)
	return err
}

// notified returns the user or group that a request names, or 0.
func (c *call) notified() ncp.ObjectID {
	ref := bindery.Ref{Type: ncp.ObjectType(c.number("type")), Name: c.name("name")}
	switch {
	case ref.Type == ncp.AnyType || ref.Name.String() == "":
		return printers.JobOwner
	case ref.Type != ncp.TypeUser && ref.Type != ncp.TypeGroup:
		return 0
	}
	o, _ := c.Bindery.As(ncp.Supervisor).Find(ref)
	return o.ID
}

func (c *call) setNotice(object ncp.ObjectID, e edit) error {
	return c.change(func(p *printers.Printer) error {
		err := e.check(p.Tells(object))
		p.SetNotice(printers.Notice{Object: object, First: uint16(c.number("first")), Next: uint16(c.number("next"))})
		return err
	})
}

func changeNotice(c *call) error { return c.setNotice(c.notified(), changing) }

func addNotice(c *call) error {
	if c.notified() == 0 {
		return printers.ErrBadParameter
	}
	return c.setNotice(c.notified(), adding)
}

func removeNotice(c *call) error {
	object := c.notified()
	return c.change(func(p *printers.Printer) error { return p.RemoveNotice(object) })
}
