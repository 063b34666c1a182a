package web

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"ncpd/internal/operate/admin"
	"ncpd/qms"
)

// jobID returns 0, which no job has, for what is no number.
func jobID(text string) qms.JobID {
	id, _ := strconv.ParseUint(text, 10, 64)
	return qms.JobID(id)
}

func control(action admin.Action[qms.JobID, admin.JobInfo], result string) command {
	return func(v *visit) (string, error) {
		id := jobID(v.field("job"))
		effect, err := v.Control(action, id)
		return effect.Or(fmt.Sprintf("Job %d %s.", id, result)), err
	}
}

// queueOfJob returns the address of the page that lists a job.
func (v *visit) queueOfJob(id qms.JobID) string {
	job, _ := v.Job(id) // without it, no queue is found
	if _, err := v.Queue(job.QueueID); err != nil {
		return "/queues"
	}
	return "/queue?id=" + job.QueueID
}

// orToItsQueue leaves a job's page for its queue's if the command puts the job out of the visitor's sight.
func orToItsQueue(run command) command {
	return func(v *visit) (string, error) {
		id := jobID(v.field("job"))
		queue := v.queueOfJob(id)
		notice, err := run(v)
		if _, unseen := v.Job(id); unseen != nil && v.r.URL.Path == "/job" {
			v.next = queue
		}
		return notice, err
	}
}

func removeJob(v *visit) (string, error) {
	id := jobID(v.field("job"))
	return fmt.Sprintf("Job %d is removed.", id), v.removeJob(id)
}

func putBackJob(v *visit) (string, error) {
	id := jobID(v.field("job"))
	back, err := v.PutBack(id)
	return fmt.Sprintf("Job %d is back in its queue, as job %d.", id, back), err
}

// releaseJob lifts only the hold that its page showed. A later one may say that the job is incomplete.
func releaseJob(v *visit) (string, error) {
	job, err := v.Job(jobID(v.field("job")))
	if err == nil && job.MayRelease {
		err = v.checkVersion(versionOf(job.Why), fmt.Sprintf("the hold of job %d", job.ID))
	}
	if err != nil {
		return "", err
	}
	if job.Operates || !job.HeldByOperator {
		return control(admin.ReleaseJob, "is released")(v)
	}
	return control(admin.ReleaseJob, "is free of your hold, but still on operator hold")(v)
}

func (v *visit) destination() admin.Transfer {
	return admin.Transfer{Job: jobID(v.field("job")), Queue: v.field("queue")}
}

func moveJob(v *visit) (string, error) {
	t := v.destination()
	effect, err := v.Move(t)
	to, _ := v.Queue(t.Queue) // the move has failed too
	return effect.Or(fmt.Sprintf("Job %d is moved to %s.", t.Job, to.Name)), err
}

func reprintJob(v *visit) (string, error) {
	t := v.destination()
	id, err := v.Reprint(t)
	return fmt.Sprintf("Job %d is queued again, as job %d.", t.Job, id), err
}

func printFile(v *visit) (notice string, err error) {
	copies, err := number[uint16](v, "copies", "copies")
	switch {
	case err != nil:
		return "", err
	case *copies == 0 && v.field("copies") != "":
		return "", errors.New("a job cannot have 0 copies: give 1 or more")
	case v.upload == nil:
		return "", errNoFile
	case v.r.ContentLength > maxUpload:
		err = &http.MaxBytesError{Limit: maxUpload}
	default:
		err = v.transfer(v.console.uploads, func() error {
			name, content := fmt.Sprintf("%.255s", v.upload.FileName()), &paced{Reader: v.upload, v: v}
			id, err := v.Submit(admin.Upload{Queue: v.field("queue"), File: name, Copies: max(*copies, 1), Encoding: v.field("encoding")}, content)
			v.allowTime(pageTime)
			notice = fmt.Sprintf("%s is queued as job %d.", name, id)
			return err
		})
	}
	if statusOf(err, 0) == http.StatusRequestEntityTooLarge {
		err = fmt.Errorf("%w: the console takes up to %d MiB; `ncpd client print` takes more", err, maxUpload>>20)
	}
	return notice, err
}
