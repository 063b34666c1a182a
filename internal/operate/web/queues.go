package web

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"ncpd/internal/operate/admin"
)

const maxRecent = 10

func loadQueues(v *visit) (any, error) {
	var page struct {
		Queues, Usable []admin.QueueView
		Waiting        jobList
	}
	var err error
	page.Queues, err = v.Queues()
	page.Usable = usable(page.Queues)
	page.Waiting = v.search(jobList{}, v.Jobs(""), page.Queues)
	return page, err
}

func usable(queues []admin.QueueView) []admin.QueueView {
	return slices.DeleteFunc(slices.Clone(queues), func(q admin.QueueView) bool { return !q.Uses })
}

type role struct {
	Name, Title string
	Members     []string
}

func loadQueue(v *visit) (any, error) {
	q, err := v.Queue(v.Query("id"))
	if err != nil {
		return nil, err
	}
	queues, err := v.Queues()
	recent := someRows(v.History(q.ID), maxRecent)
	return struct {
		admin.QueueView
		Waiting, Recent jobList
		Older           int
		Roles           []role
	}{
		q, v.search(jobList{OneQueue: true}, v.Jobs(q.ID), queues), jobList{Jobs: v.views(recent.Rows), OneQueue: true, IsHistory: true}, recent.More,
		[]role{{"user", "Users", q.Users}, {"operator", "Operators", q.Operators}, {"server", "Job servers", q.Servers}},
	}, err
}

func loadHistory(v *visit) (any, error) {
	queues, err := v.Queues()
	return v.search(jobList{IsHistory: true}, v.History(""), queues), err
}

func addQueue(v *visit) (string, error) {
	q, err := admin.AddQueue.Call(v.Visitor, admin.NewQueue{QueueChange: admin.QueueChange{Queue: v.field("name")}})
	v.next = "/queue?id=" + url.QueryEscape(q.ID)
	return "Queue " + q.Name + " is made.", err
}

// setQueue changes the one thing whose button was pressed, so that a stale page undoes nothing else.
func setQueue(v *visit) (string, error) {
	change := admin.QueueChange{Queue: v.Query("id"), Reason: v.field("reason")}
	for name, setting := range map[string]**bool{"started": &change.Started, "accepting": &change.Accepting, "hold-new": &change.HoldNew} {
		if v.form.Has(name) {
			*setting = new(v.field(name) == "true")
		}
	}
	q, err := v.Queue(change.Queue)
	if err == nil && q.Operates && change.Started != nil && !q.Started {
		// Somebody may have stopped it since, for a reason that the page did not show.
		err = v.checkVersion(versionOf(q.Started, q.Reason), "the state of "+q.Name)
	}
	if err != nil {
		return "", err
	}
	effect, err := v.Operate(change)
	return effect.Or(q.Name + " " + changeInWords(change) + "."), err
}

func changeInWords(c admin.QueueChange) string {
	var words []string
	note := func(setting *bool, on, off string) {
		if setting != nil && *setting {
			words = append(words, on)
		} else if setting != nil {
			words = append(words, off)
		}
	}
	note(c.Started, "is started", "is stopped")
	note(c.Accepting, "accepts new jobs", "rejects new jobs")
	note(c.HoldNew, "holds new jobs", "no longer holds new jobs")
	return strings.Join(words, " and ")
}

func removeQueue(v *visit) (string, error) {
	_, err := admin.RemoveQueue.Call(v.Visitor, admin.Removal{Queue: v.Query("id"), Force: true})
	v.next = "/queues"
	return "The queue is removed.", err
}

func setMember(revoke bool) command {
	return func(v *visit) (string, error) {
		m := admin.Membership{Queue: v.Query("id"), Role: cmp.Or(v.field("role"), "user"), Name: v.field("name"), Revoke: revoke}
		effect, err := admin.SetMember.Call(v.Visitor, m)
		return effect.Or(membershipInWords(m, "the queue's")), err
	}
}

func membershipInWords(m admin.Membership, whose string) string {
	now := "now"
	if m.Revoke {
		now = "no longer"
	}
	return fmt.Sprintf("%s is %s among %s %ss.", strings.ToUpper(m.Name), now, whose, m.Role)
}
