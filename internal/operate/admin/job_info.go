package admin

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"ncpd/internal/cure"
	"ncpd/internal/printing"
	"ncpd/ncp"
	"ncpd/qms"
)

// The actions that describe jobs. The lists take a queue's name, or "" for all.
var (
	ListJobs    = action("job/list", reads, hostOnly, (*Admin).listJobs)
	ListHistory = action("job/history", reads, hostOnly, (*Admin).listHistory)
	ShowJob     = action("job/show", reads, hostOnly, (*Admin).showJob)
)

// JobInfo describes a job. Its JSON is the command line's.
type JobInfo struct {
	ID          qms.JobID `json:"id"`
	Queue       string    `json:"queue"`
	Number      uint16    `json:"number"`             // what stations know it by
	Position    int       `json:"position,omitempty"` // absent once it has left
	State       string    `json:"state"`
	Why         string    `json:"why,omitempty"`
	Owner       string    `json:"owner"`
	Description string    `json:"description"`
	Size        int64     `json:"size"`
	Type        uint16    `json:"type"`
	Entered     time.Time `json:"entered"`
	Left        time.Time `json:"left,omitzero"`
	Reprintable bool      `json:"reprintable,omitempty"`
	File        string    `json:"file,omitempty"` // the name that it was uploaded under

	// These are for a job of a print queue, whose Type is its form's number.
	Copies   int    `json:"copies,omitempty"`
	FormName string `json:"form_name,omitempty"`

	Effect
}

var outcomes = map[qms.Outcome]string{
	qms.Finished: "finished", qms.Aborted: "aborted", qms.Removed: "removed", qms.Abandoned: "abandoned", qms.QueueDeleted: "queue deleted",
}

func (a *Admin) describeJob(entry qms.Entry) JobInfo {
	info := JobInfo{
		ID: entry.ID, Queue: a.CodePage.Decode(entry.QueueName), Number: entry.Number, Position: entry.Position, State: stateOf(entry.Job),
		Owner: a.CodePage.Decode(entry.Owner), Description: a.CodePage.Decode(string(ncp.BeforeNUL(entry.Description[:]))),
		Size: entry.Size(), Type: entry.Type, Entered: entry.Entered, Left: entry.Left, Reprintable: entry.Kept, File: entry.Source.File,
	}
	if a.isPrintQueue(entry.Queue) {
		record := entry.PrintRecord()
		info.Copies, info.FormName = max(int(record.Copies), 1), a.CodePage.Decode(record.FormName)
		if entry.In != nil {
			info.Copies = a.printSettings(entry.Queue).CopiesOf(record)
		}
	}
	if entry.In != nil {
		info.Queue = a.nameOf(entry.Queue)
		info.Why = a.explainState(entry, info.State)
	}
	if entry.Outcome == qms.Finished {
		info.Why = entry.Note
	}
	return info
}

func (a *Admin) isPrintQueue(id ncp.ObjectID) bool {
	queue, err := a.view().Get(id)
	return err == nil && queue.Type == ncp.TypePrintQueue
}

// printSettings returns how the first printer that serves a queue prints its jobs.
func (a *Admin) printSettings(queue ncp.ObjectID) printing.Settings {
	if serving := a.Printers.Serving(queue); len(serving) > 0 && serving[0].Home != queue {
		return a.printSettingsOf(serving[0].Home).OverriddenBy(a.printSettingsOf(queue))
	}
	return a.printSettingsOf(queue)
}

// printSettingsOf returns a queue's own.
func (a *Admin) printSettingsOf(queue ncp.ObjectID) (settings printing.Settings) {
	if q, err := a.Queues.Host().Queue(queue); err == nil {
		settings, _ = printing.DecodeSettings(q.Printing) // the queue's state says if they are damaged
	}
	return settings
}

func stateOf(j *qms.Job) string {
	switch {
	case j.Outcome != 0:
		return outcomes[j.Outcome]
	case j.InService():
		return "active"
	case j.Flags&ncp.JobOpen != 0:
		return "open"
	case j.Flags&bothHolds != 0:
		return "held"
	case j.Due.After(time.Now()):
		return "deferred"
	}
	return "ready"
}

// explainState is for a job that is in its queue.
func (a *Admin) explainState(j qms.Entry, state string) string {
	switch {
	case state == "active" && j.Server.Object == a.Bindery.Server().ID:
		return "the built-in print server has it"
	case state == "active":
		return fmt.Sprintf("job server %s has it", a.nameOf(j.Server.Object))
	case state == "open":
		return fmt.Sprintf("connection %d is still writing it", j.Client.Connection)
	case j.Flags&ncp.JobOperatorHold != 0 && j.Note != "":
		return "operator hold: " + j.Note
	case j.Flags&ncp.JobOperatorHold != 0:
		return "operator hold"
	case state == "held":
		return "user hold"
	case state == "deferred":
		return "until " + j.Due.Format(time.DateTime)
	}
	return a.whyWaiting(j)
}

func (a *Admin) whyWaiting(j qms.Entry) string {
	q, serving := j.In, a.Printers.Serving(j.Queue)
	forBuiltIn := len(serving) > 0 && a.Queues.Host().IsFor(j.Job)
	forAttached := slices.ContainsFunc(q.Servers, func(s qms.Attachment) bool {
		return j.TargetServer == ncp.AnyObject || j.TargetServer == s.Object
	})
	switch {
	case q.Flags&ncp.QueueNoService != 0 && q.Reason != "":
		return "the queue is stopped: " + q.Reason
	case q.Flags&ncp.QueueNoService != 0:
		return "the queue is stopped"
	case a.Printer == nil:
		return "the server is not running"
	}
	switch unprinted := a.whyUnprinted(j, serving); {
	case forBuiltIn && unprinted != "":
		return unprinted
	case !forBuiltIn && !forAttached && j.TargetServer != ncp.AnyObject:
		return fmt.Sprintf("it is for job server %s, which is not attached", a.nameOf(j.TargetServer))
	case !forBuiltIn && !forAttached && q.HasOutput:
		return "no job server is attached, and no printer serves the queue"
	case !forBuiltIn && !forAttached:
		return "no job server is attached, and the queue has no output"
	case slices.ContainsFunc(q.Jobs[:j.Position-1], func(ahead *qms.Job) bool { return ahead.Ready(time.Now()) || ahead.InService() }):
		return "other jobs are ahead of it"
	case forBuiltIn:
		return "it is next"
	}
	return fmt.Sprintf("no job server has yet asked for a job of type %d", j.Type)
}

func (a *Admin) track(id qms.JobID) (qms.Entry, error) {
	entry, err := a.Queues.Track(id)
	if errors.Is(err, ncp.ErrNoJob) {
		err = fmt.Errorf("no job has the ID %d, or it has aged out of the history: %w", id,
			cure.Either("`ncpd job list` and `ncpd job history` show the IDs", "look for it on the Queues and History pages"))
	}
	return entry, err
}

func (a *Admin) showJob(id qms.JobID) (JobInfo, error) {
	entry, err := a.track(id)
	if err != nil {
		return JobInfo{}, err
	}
	return a.describeJob(entry), nil
}

func (a *Admin) listJobs(name string) ([]JobInfo, error) {
	queues := a.Queues.Queues()
	if name != "" {
		q, _, err := a.findQueue(name)
		if err != nil {
			return nil, err
		}
		queues = []*qms.Queue{q}
	}
	list := []JobInfo{}
	for _, q := range queues {
		for at := range q.Jobs {
			list = append(list, a.describeJob(q.Entry(at)))
		}
	}
	return list, nil
}

// listHistory also takes the name of a queue that is gone.
func (a *Admin) listHistory(name string) ([]JobInfo, error) {
	q, _, unknown := a.findQueue(name)
	ref, _ := a.ref(0, name)
	list := []JobInfo{}
	for _, j := range a.Queues.History() {
		if name == "" || q != nil && j.Queue == q.ID || j.QueueName == ref.Name.String() {
			list = append(list, a.describeJob(qms.Entry{Job: j}))
		}
	}
	if name != "" && len(list) == 0 && unknown != nil {
		return nil, unknown
	}
	return list, nil
}
