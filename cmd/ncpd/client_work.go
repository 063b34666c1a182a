package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"strings"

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
	worker.Handle = func(_ context.Context, job *client.Job) error {
		err := c.runCommand(a, job)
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

// runCommand fetches the whole job first, so that no command takes one that was
// cut short for a whole one. Once begun, the command runs to its end.
func (c *clientWork) runCommand(a *app, job *client.Job) error {
	content, err := os.CreateTemp("", "ncpd-job")
	if err != nil {
		return err
	}
	defer os.Remove(content.Name())
	defer content.Close()
	if _, err := io.Copy(content, job); err != nil {
		return err
	}
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return err
	}
	command := exec.Command(c.Command[0], c.Command[1:]...)
	command.Env = append(slices.DeleteFunc(os.Environ(), isPassword),
		"NCPD_QUEUE="+c.CodePage.Upper(c.Queue),
		fmt.Sprint("NCPD_JOB_NUMBER=", job.Number),
		fmt.Sprint("NCPD_JOB_TYPE=", job.Type),
		"NCPD_JOB_USER="+codepage.Printable(c.ownerOf(context.WithoutCancel(a.ctx), job.Conn(), job.Job)),
		"NCPD_JOB_DESCRIPTION="+codepage.Printable(c.descriptionOf(job.Job)),
	)
	command.Stdin, command.Stdout, command.Stderr = content, a.stdout, a.stderr
	command.SysProcAttr = apartFromCtrlC()
	return command.Run()
}

func isPassword(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return name == clientPasswordVariable || name == supervisorPasswordVariable
}
