package web

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ncpd/internal/operate/admin"
	"ncpd/qms"
)

// maxAtOnce is the most jobs of one action. It is more than a queue holds.
const maxAtOnce = 1000

// tickOf is what a job's check box sends: its ID and, if it is held, what stands for the hold that the page showed.
func tickOf(j admin.JobView) string {
	if j.State != "held" {
		return fmt.Sprint(j.ID)
	}
	return fmt.Sprintf("%d.%.8s", j.ID, versionOf(j.Why))
}

// tickOfRow describes the job only if its tick needs that.
func (v *visit) tickOfRow(j admin.JobRow) string {
	if j.State != "held" {
		return strconv.FormatUint(uint64(j.ID), 10)
	}
	return tickOf(v.View(j))
}

// ticks returns those of the form, each job once.
func (v *visit) ticks() (ticks []string) {
	seen := map[qms.JobID]bool{}
	for tick := range strings.FieldsFuncSeq(strings.Join(v.form["jobs"], ","), func(r rune) bool { return r == ',' }) {
		if id := tickedJob(tick); !seen[id] {
			ticks, seen[id] = append(ticks, tick), true
		}
	}
	return ticks
}

func tickedJob(tick string) qms.JobID {
	id, _, _ := strings.Cut(tick, ".")
	return jobID(id)
}

// A batch is an action on each of the ticked jobs.
type batch struct {
	done    string // follows "3 jobs are"
	already string // the same, for those that needed nothing
	do      func(v *visit, job admin.JobView, tick string) (admin.Effect, error)

	backwards bool // since the history lists the latest first
	unlisted  bool // the jobs are not those of the page's list
}

var (
	holdJobs = batch{done: "held", already: "held already", do: func(v *visit, j admin.JobView, _ string) (admin.Effect, error) {
		return v.Control(admin.HoldJob, j.ID)
	}}
	releaseJobs = batch{done: "released", already: "not on hold", do: func(v *visit, j admin.JobView, tick string) (admin.Effect, error) {
		switch {
		case j.MayRelease && tick != tickOf(j):
			return admin.Effect{}, fmt.Errorf("somebody has changed the hold of job %d since the page was shown: look at it again", j.ID)
		case j.HeldByOperator && !j.Operates:
			return admin.Effect{}, fmt.Errorf("job %d is on operator hold, which only an operator lifts: ask one", j.ID)
		}
		return v.Control(admin.ReleaseJob, j.ID)
	}}
	removeJobs = batch{done: "removed", do: func(v *visit, j admin.JobView, _ string) (admin.Effect, error) {
		return admin.Effect{}, v.removeJob(j.ID)
	}}
	moveJobs = batch{done: "moved", already: "in that queue already", do: func(v *visit, j admin.JobView, _ string) (admin.Effect, error) {
		if v.field("queue") == "" {
			return admin.Effect{}, errors.New("no queue was chosen: choose the one to move the jobs to")
		}
		return v.Move(admin.Transfer{Job: j.ID, Queue: v.field("queue")})
	}}
	reprintJobs = batch{done: "queued again", backwards: true, do: func(v *visit, j admin.JobView, _ string) (admin.Effect, error) {
		_, err := v.Reprint(admin.Transfer{Job: j.ID, Queue: v.field("queue")})
		return admin.Effect{}, err
	}}
	putBackJobs = batch{done: "put back", backwards: true, do: func(v *visit, j admin.JobView, _ string) (admin.Effect, error) {
		_, err := v.PutBack(j.ID)
		return admin.Effect{}, err
	}}
)

// run goes on past a job that fails. It leaves alone one that the page would no longer list.
func (b batch) run(v *visit) (string, error) {
	ticks := v.ticks()
	switch {
	case len(ticks) == 0:
		return "", errors.New("no job was ticked, so nothing was changed: tick some, or all")
	case len(ticks) > maxAtOnce:
		return "", fmt.Errorf("%d jobs were ticked, so nothing was changed: tick up to %d", len(ticks), maxAtOnce)
	case b.backwards:
		slices.Reverse(ticks)
	}
	listed, err := v.lister()
	if err != nil {
		return "", err
	}
	v.allowTime(transferTime)
	var done, already int
	var failures []error
	for _, tick := range ticks {
		var effect admin.Effect
		job, err := v.Job(tickedJob(tick))
		if err == nil && !b.unlisted && !listed(job.Row()) {
			err = fmt.Errorf("job %d has changed since the page was shown, and is now %s in %s", job.ID, job.State, job.Queue)
		}
		if err == nil {
			effect, err = b.do(v, job, tick)
		}
		switch {
		case err != nil:
			failures = append(failures, err)
		case effect.Unchanged != "":
			already++
		default:
			done++
		}
	}
	return b.report(done, already, failures)
}

// lister returns whether a job belongs in the list of the visit's page.
func (v *visit) lister() (func(admin.JobRow) bool, error) {
	fits := v.finder()
	if v.r.URL.Path != "/queue" {
		return fits, nil
	}
	q, err := v.Queue(v.Query("id"))
	return func(j admin.JobRow) bool { return j.QueueID == q.ID && fits(j) }, err
}

func (b batch) report(done, already int, failures []error) (string, error) {
	switch {
	case done+already == 0:
		return "", fmt.Errorf("no job is %s: %w", b.done, failures[0])
	case done == 0 && len(failures) > 0:
		return "", fmt.Errorf("nothing changed: %s %s, and %s not %s: %w", jobsAre(already), b.already, jobsAre(len(failures)), b.done, failures[0])
	case done == 0:
		return admin.Effect{Unchanged: jobsAre(already) + " " + b.already}.Or(""), nil
	}
	notice := fmt.Sprintf("%s %s.", jobsAre(done), b.done)
	if already > 0 {
		notice += fmt.Sprintf(" Of the others, %s %s.", jobsAre(already), b.already)
	}
	if len(failures) > 0 {
		notice += fmt.Sprintf(" %s not %s. %s", jobsAre(len(failures)), b.done, sentence(failures[0]))
	}
	return notice, nil
}

func jobsAre(count int) string {
	if count == 1 {
		return "1 job is"
	}
	return fmt.Sprintf("%d jobs are", count)
}

// removeJob notes the job for offerUndo.
func (v *visit) removeJob(id qms.JobID) error {
	_, err := v.Control(admin.RemoveJob, id)
	if err == nil {
		v.removed = append(v.removed, id)
	}
	return err
}

// offerUndo gives Undo the removed jobs that can come back, and says how many cannot.
// It must follow the last removal, which may have pushed the first out of the history.
func (v *visit) offerUndo(result *outcome) {
	var undo []string
	lost := 0
	for _, id := range v.removed {
		switch job, err := v.Job(id); {
		case err != nil || !job.HasBytes:
			lost++
		case job.MayPutBack:
			undo = append(undo, fmt.Sprint(id))
		}
	}
	result.undo = strings.Join(undo, ",")
	if lost > 0 {
		result.notice += " " + jobsAre(lost) + " gone for good: the history does not keep what is unfinished or has no room."
	}
}

// undoRemoval is putBackJobs without the page's search, which the jobs no longer fit.
func undoRemoval(v *visit) (string, error) {
	undo := putBackJobs
	undo.unlisted, undo.backwards = true, false
	if v.r.URL.Path == "/job" { // whose job is about to leave the history
		v.next = v.queueOfJob(jobID(v.Query("id")))
	}
	return undo.run(v)
}
