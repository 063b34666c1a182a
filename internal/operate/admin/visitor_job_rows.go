package admin

import (
	"slices"
	"strings"

	"ncpd/ncp"
	"ncpd/qms"
)

// A JobRow has what a list is counted and filtered by. It costs far less than
// a JobView, which is made only for the rows that a page shows.
type JobRow struct {
	ID                           qms.JobID
	Owner, State, Queue, QueueID string

	entry qms.Entry
}

// Row returns the job as a list has it.
func (j JobView) Row() JobRow { return JobRow{j.ID, j.Owner, j.State, j.Queue, j.QueueID, j.entry} }

// View describes the job of a row.
func (v *Visitor) View(r JobRow) JobView { return v.viewJob(r.entry) }

// Words returns the text in which a search looks.
func (v *Visitor) Words(r JobRow) string {
	a, j := v.admin, r.entry
	words := []string{a.CodePage.Decode(string(ncp.BeforeNUL(j.Description[:]))), j.Source.File, r.Owner}
	if a.isPrintQueue(j.Queue) {
		words = append(words, a.CodePage.Decode(j.PrintRecord().FormName))
	}
	return strings.Join(words, " ")
}

// Jobs lists those of the queue with an ID, or of all.
func (v *Visitor) Jobs(queueID string) []JobRow {
	list := v.newJobRows(queueID)
	for _, q := range v.admin.Queues.Queues() {
		name := v.admin.nameOf(q.ID)
		for at := range q.Jobs {
			list.add(q.Entry(at), name)
		}
	}
	return list.rows
}

// History is Jobs for those that have left, the latest first.
func (v *Visitor) History(queueID string) []JobRow {
	list := v.newJobRows(queueID)
	for _, j := range slices.Backward(v.admin.Queues.History()) {
		list.add(qms.Entry{Job: j}, list.decode(j.QueueName))
	}
	return list.rows
}

// A jobRows looks up each name and each queue once, however many jobs have it.
type jobRows struct {
	rows []JobRow

	visitor  *Visitor
	only     string // a queue's ID, or empty for all
	decode   func(string) string
	idOf     func(ncp.ObjectID) string
	operates func(ncp.ObjectID) bool
}

func (v *Visitor) newJobRows(only string) *jobRows {
	return &jobRows{visitor: v, only: only, decode: remembered(v.admin.CodePage.Decode), idOf: remembered(ncp.ObjectID.String), operates: remembered(v.operates)}
}

func (l *jobRows) add(e qms.Entry, queue string) {
	id := l.idOf(e.Queue)
	if (l.only == "" || l.only == id) && l.visitor.sees(e.Job, l.operates) {
		l.rows = append(l.rows, JobRow{e.ID, l.decode(e.Owner), stateOf(e.Job), queue, id, e})
	}
}

func remembered[K comparable, V any](find func(K) V) func(K) V {
	found := map[K]V{}
	return func(key K) V {
		value, ok := found[key]
		if !ok {
			value = find(key)
			found[key] = value
		}
		return value
	}
}
