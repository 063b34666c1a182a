package queuecalls

import (
	"ncpd/ncp"
	"ncpd/ncp/server/internal/station"
	"ncpd/qms"
)

// The calls of a job server.

func attachServer(c *station.Call) error { return c.Queues.Attach(c.In.ID()) }

func detachServer(c *station.Call) error {
	defer c.Files.DropRevokedJobs()
	return c.Queues.Detach(c.In.ID())
}

func setServerStatus(c *station.Call) error {
	queue := c.In.ID()
	var status [64]byte
	c.In.Fill(status[:])
	return c.Queues.SetStatus(queue, status)
}

func readServerStatus(c *station.Call, form ncp.JobForm) error {
	q, err := c.Queues.Queue(c.In.ID())
	if err != nil {
		return err
	}
	object, station := c.In.ID(), c.In.Count(form)
	for _, server := range q.Servers {
		// The old status call reports every station past 255 as 255.
		if server.Object == object && (server.Connection == station || form == ncp.OldJobForm && station == 255 && server.Connection > 255) {
			c.Out.Bytes(server.Status[:])
			return nil
		}
	}
	return ncp.ErrNoQueueServer
}

func serviceJob(c *station.Call, form ncp.JobForm) error {
	queue := c.In.ID()
	c.JobTypes = append(c.JobTypes[:0], c.In.U16BE())
	return takeJob(c, form, queue, qms.Want{Types: c.JobTypes})
}

// serviceJobByForm takes the call with and without a start position, since
// Novell's and Wireshark's descriptions differ. Only the length tells them apart.
func serviceJobByForm(c *station.Call) error {
	queue := c.In.ID()
	var want qms.Want
	endsWithForms := func(r ncp.Reader) bool { return uint64(r.U32LE())*2 == uint64(r.Len()) && r.Err() == nil }
	rest := c.In
	rest.U32LE()
	if endsWithForms(rest) || !endsWithForms(c.In) {
		want.Skip = skipped(c)
	}
	var err error
	if want.Types, err = readForms(c); err != nil {
		return err
	}
	return takeJob(c, ncp.NewJobForm, queue, want)
}

// takeJob answers an empty poll without allocating.
func takeJob(c *station.Call, form ncp.JobForm, queue ncp.ObjectID, want qms.Want) error {
	if _, _, err := c.Queues.Poll(queue, want); err != nil {
		return err
	}
	return putOpenedJob(c, form, func() (qms.Entry, *qms.File, error) { return c.Queues.Service(queue, c.Task, want) })
}

// takeClientRights is not for an account that any station could be using.
func takeClientRights(c *station.Call, form ncp.JobForm) error {
	creator, job, err := c.Queues.Serviced(jobRef(c, form))
	if err != nil {
		return err
	}
	login := c.Login()
	if !c.Bindery().Vouches(login.Object, login.Proof) {
		o, _ := c.Bindery().Get(login.Object) // one that was just deleted has no name
		c.Server.Log.Warn("a job server may not take its client's rights: set a password for it with `ncpd printserver reset-password` or `ncpd user passwd`, and have it log in with that",
			"name", o.Name, "connection", c.Number)
		return ncp.ErrNoJobRights
	}
	c.Borrowed = station.BorrowedRights{Creator: creator, Job: job}
	return nil
}

func restoreRights(c *station.Call) error {
	c.Borrowed = station.BorrowedRights{}
	return nil
}
