package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"ncpd/internal/codepage"
	"ncpd/ncp/client"
)

type clientWork struct {
	queueLogin
	Command []string `arg:"" help:"After --, the program to run for each job. It gets the job on standard input; exit status 0 finishes the job, and any other aborts it."`
	Form    *uint16  `placeholder:"N" help:"Take only jobs of this type."`
}

func (c *clientWork) Run(a *app) error {
	if _, err := exec.LookPath(c.Command[0]); err != nil {
		return fmt.Errorf("%w: give a program, then its arguments; for a shell line, use sh -c", err)
	}
	worker, err := c.identity()
	if err != nil {
		return err
	}
	log := a.logger(slog.LevelInfo)
	worker.JobType = c.Form
	worker.OnError = func(err error) { log.Warn(err.Error()) }
	worker.Handle = func(ctx context.Context, job *client.Job) error {
		err := c.runCommand(ctx, a, job)
		if err == nil {
			log.Info("job done", "number", job.Number, "description", c.descriptionOf(job.Job))
		}
		return err
	}
	return c.station(a, func(w *client.Workstation) error {
		if err := w.Serve(a.ctx, worker); a.ctx.Err() == nil {
			return c.explain(err)
		}
		return nil
	})
}

func (c *clientWork) runCommand(ctx context.Context, a *app, job *client.Job) error {
	command := exec.CommandContext(ctx, c.Command[0], c.Command[1:]...)
	command.Env = append(slices.DeleteFunc(os.Environ(), isPassword),
		"NCPD_QUEUE="+c.CodePage.Upper(c.Queue),
		fmt.Sprint("NCPD_JOB_NUMBER=", job.Number),
		fmt.Sprint("NCPD_JOB_TYPE=", job.Type),
		"NCPD_JOB_USER="+codepage.Printable(c.ownerOf(a, job.Conn(), job.Job)),
		"NCPD_JOB_DESCRIPTION="+codepage.Printable(c.descriptionOf(job.Job)),
	)
	command.Stdin = killOnFailure{job, command}
	command.Stdout, command.Stderr = a.stdout, a.stderr
	command.WaitDelay = 5 * time.Second // for children that keep its pipes open
	if err := command.Run(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}

func isPassword(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return name == clientPasswordVariable || name == supervisorPasswordVariable
}

// killOnFailure keeps a command from taking a job that was cut short for a whole one.
type killOnFailure struct {
	job     io.Reader
	command *exec.Cmd
}

func (k killOnFailure) Read(p []byte) (int, error) {
	n, err := k.job.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = errors.Join(err, k.command.Process.Kill())
	}
	return n, err
}
