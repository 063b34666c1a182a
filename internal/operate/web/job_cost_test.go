package web_test

import (
	"strings"
	"sync"
	"testing"

	"ncpd/internal/operate/admin"
	"ncpd/ncp"
	"ncpd/qms"
)

// fill adds jobs to LASER, and as many to the history. They come at once, so that they share their syncs.
func (o *office) fill(jobs int) {
	var queue ncp.ObjectID
	for _, q := range o.Admin.Queues.Queues() {
		if q.ID.String() == act(o, admin.ShowQueue, "LASER").ID {
			queue = q.ID
		}
	}
	var all sync.WaitGroup
	for i := range 2 * jobs {
		all.Go(func() {
			session := o.Admin.Queues.Session(ncp.Supervisor, 0)
			id, err := session.Submit(queue, 0, ncp.NewTicket("a report"), strings.NewReader("x"))
			if err == nil && i < jobs {
				err = session.Remove(qms.Ref{ID: id})
			}
			if err != nil {
				o.Error(err)
			}
		})
	}
	all.Wait()
}

func TestAPageDescribesOnlyTheJobsThatItShows(t *testing.T) {
	const few, further = 50, 300
	o := newOffice(t)
	act(o, admin.SetQueue, admin.QueueChange{Queue: "LASER", Limit: new(999)})
	g := o.as("SUPERVISOR")
	cost := func(page string) float64 { return testing.AllocsPerRun(5, func() { g.get(page).has(200) }) }
	o.fill(few)
	before := map[string]float64{"/": cost("/"), "/history": cost("/history"), "/queues": cost("/queues")}
	o.fill(further)
	for page, was := range before {
		if each := (cost(page) - was) / further; each > 4 {
			t.Errorf("%s allocates %.1f times for each job that it does not show", page, each)
		}
	}
}
